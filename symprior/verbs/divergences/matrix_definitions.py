"""What a divergence or an entropy with matrices means. SciPy's densities are the judge.

Within an exponential family, p^(1 + t) q^(-t) is a multiple Z(t) of another member, and the mean of
log p - log q is the slope of log Z at t = 0. With q = 1, that is minus the entropy.
"""

from typing import Any

import numpy as np
import sympy as sp

from symprior.checking.matrices.claims import (
    EXACT_DIGITS,
    Sides,
    as_argument,
    at_each_point,
    check_floats,
    check_law,
    peer_at,
)
from symprior.checking.matrices.peers import log_density, peer
from symprior.checking.matrices.points import Points
from symprior.checking.report import Finding
from symprior.evaluation.precise.matrices import SmallMatrices
from symprior.results.matrices.derivation import MatrixDerivation
from symprior.results.matrices.links import MatrixLink
from symprior.verbs.divergences.matrices import ByEntries, ByFamily
from symprior.verbs.matrices.definitions import cubature

_DIGITS = 6  # of a slope, by differences in floats
_STEP = 2.0**-14
_DIFFERENCES = {-2: 1 / 12, -1: -8 / 12, 1: 8 / 12, 2: -1 / 12}


def of_entries(result: ByEntries, derivation: MatrixDerivation, points: Points) -> list[Finding]:
    index = result.model.factors[0].index

    def sides(point: SmallMatrices) -> Sides:
        places = [point]
        if index:
            count = point.size(result.model.space.domain[index].upper)
            places = [point.at({index: sp.Integer(i + 1)}) for i in range(count)]
        yield point.number(derivation.value), sum(place.number(result.single) for place in places)

    finding = at_each_point("the sum over the entries", points, sides, EXACT_DIGITS)
    return [finding, check_floats([derivation.value], points)]


def of_family(result: ByFamily, derivation: MatrixDerivation, points: Points) -> list[Finding]:
    def sides(point: SmallMatrices) -> Sides:
        mean = _mean_log_ratio(point, *result.laws) * float(point.number(result.count))
        meaning = mean if len(result.laws) > 1 else -mean
        yield [point.number(derivation.value), 1], [meaning, 1]  # so that 0 has digits to compare

    laws = [
        check_law(law.member.name, law.member.arguments, law.letter, law.density, points)
        for law in result.laws
    ]
    finding = at_each_point("the result, by SciPy's densities", points, sides, _DIGITS)
    return [finding, check_floats([derivation.value], points), *laws]


def _mean_log_ratio(point: SmallMatrices, p: MatrixLink, q: MatrixLink | None = None) -> float:
    if not p.member.is_elliptical:
        return _slope_of_log_mass(point, p, q)
    own = -float(peer_at(p.member.name, p.member.arguments, point).entropy())
    if q is None:
        return own
    theirs = peer_at(q.member.name, q.member.arguments, point)
    nodes = cubature(p, point, 2)
    return own - sum(w * log_density(theirs, place.values[p.x][:, 0]) for w, place in nodes)


def _slope_of_log_mass(point: SmallMatrices, p: MatrixLink, q: MatrixLink | None) -> float:
    name = p.member.name
    x = point.values[p.x] if "Wishart" in name else point.values[p.x][:, 0]
    own = _arguments(p, point)
    log_ratio = log_density(peer(name, own), x)
    start = _natural(name, own, len(x))
    direction = start
    if q is not None:
        theirs = _arguments(q, point)
        log_ratio -= log_density(peer(name, theirs), x)
        direction = [a - b for a, b in zip(start, _natural(name, theirs, len(x)), strict=True)]

    def log_member(t: float) -> float:
        moved = [a + t * step for a, step in zip(start, direction, strict=True)]
        return log_density(peer(name, _usual(name, moved, own)), x)

    return log_ratio - sum(w * log_member(k * _STEP) for k, w in _DIFFERENCES.items()) / _STEP


def _arguments(law: MatrixLink, point: SmallMatrices) -> list[Any]:
    return [as_argument(value, point.number, point.floats) for value in law.member.arguments]


def _natural(name: str, arguments: list[Any], k: int) -> list[Any]:
    """The parameters in which the log-density is linear, and which are 0 for a flat one."""
    first, last = arguments[0], arguments[-1]
    if name == "Wishart":
        return [first - k - 1, np.linalg.inv(np.reshape(last, (k, k)))]
    if name == "InverseWishart":
        return [first + k + 1, np.reshape(last, (k, k))]
    return [first - 1] if name == "Dirichlet" else [np.log(last)]


def _usual(name: str, natural: list[Any], like: list[Any]) -> list[Any]:
    first, last = natural[0], natural[-1]
    if name == "Wishart":
        return [first + len(last) + 1, np.linalg.inv(last)]
    if name == "InverseWishart":
        return [first - len(last) - 1, last]
    return [first + 1] if name == "Dirichlet" else [like[0], np.exp(last) / np.exp(last).sum()]
