"""What each result with matrices means, from the model as it was read. No calculus is used here."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S

from symprior.checking.matrices.claims import (
    EXACT_DIGITS,
    FLOAT_DIGITS,
    Sides,
    at_each_point,
    check_floats,
    check_law,
    peer_at,
    ratios,
)
from symprior.checking.matrices.points import Points
from symprior.checking.report import Finding
from symprior.evaluation.precise.matrices import SmallMatrices
from symprior.families.matrices.table import Slot
from symprior.results.matrices.derivation import MatrixDerivation
from symprior.results.matrices.distribution import MatrixDistribution
from symprior.results.matrices.links import MatrixLink
from symprior.special.certified import NoValueError
from symprior.verbs.matrices.averages import Average
from symprior.verbs.matrices.conditioning import Conditioning

_MOST_NODES = 3000
Weighted = Iterator[tuple[float, SmallMatrices]]


def of_conditional(
    result: Conditioning, derivation: MatrixDerivation, points: Points
) -> list[Finding]:
    law = derivation.law
    assert isinstance(law, MatrixDistribution)
    return of_law(result, law, derivation.value, points)


def of_law(
    result: Conditioning, law: MatrixDistribution, density: Expr, points: Points
) -> list[Finding]:
    """The joint density is the result times each latent's law, and each of those has mass 1."""
    latents = [step.link for step in result.eliminations if step.x in result.latents]
    whole = sp.Mul(density, *(link.density for link in latents))
    unknowns = [*result.targets, *result.latents]

    def sides(point: SmallMatrices) -> Sides:
        if result.is_closed:
            yield point.number(result.joint), point.number(whole) * point.number(result.evidence)
            yield point.number(density), point.number(sp.Mul(*(link.density for link in law.links)))
        yield from ratios(result.joint, whole, unknowns, points, point)

    findings = [at_each_point("the result, against the joint density", points, sides, EXACT_DIGITS)]
    formulas = [density]
    for link in (*latents, *law.links):
        if isinstance(link, MatrixLink):
            member = link.member
            findings.append(
                check_law(member.name, member.arguments, link.letter, link.density, points)
            )
            formulas += member.arguments if link in law.links else ()
    return [*findings, check_floats(formulas, points)]


def of_evidence(
    result: Conditioning, derivation: MatrixDerivation, points: Points
) -> list[Finding]:
    return [check_floats([result.evidence], points)]


def of_each_conditional(
    results: list[Conditioning], derivation: MatrixDerivation, points: Points
) -> list[Finding]:
    laws = derivation.extras.values()
    return [
        finding
        for result, law in zip(results, laws, strict=True)
        for finding in of_law(result, law, law.model.density, points)
    ]


def of_joint_mass(
    result: Conditioning, law: MatrixDistribution, _: MatrixDerivation, points: Points
) -> list[Finding]:
    return of_law(result, law, result.density, points)


def cubature(link: MatrixLink, point: SmallMatrices, degree: int) -> Weighted:
    """A rule that is exact for polynomials of this degree, from SciPy's moments of the family."""
    member = link.member
    law = peer_at(member.name, member.arguments, point)
    if member.is_normal:
        mean, covariance = law.mean, law.cov
    elif member.is_elliptical:
        mean, covariance = law.loc, law.shape * (law.df / (law.df - 2) if degree > 1 else 0)
    else:
        mean = np.asarray(law.mean())
        covariance = law.cov() if hasattr(law, "cov") else None
    if covariance is None or degree < 2:
        yield 1.0, point.at({link.x: np.reshape(mean, point.values[link.x].shape)})
        return
    sizes, axes = np.linalg.eigh(np.atleast_2d(covariance))
    root = axes * np.sqrt(np.maximum(sizes, 0))
    if member.slot is Slot.SIMPLEX:
        for weight, chances in _within_the_simplex(mean, root):
            yield weight, point.at({link.x: chances[:, None] / chances.sum()})
        return
    for weight, standard in _standard_nodes(len(root), degree):
        yield weight, point.at({link.x: (np.ravel(mean) + root @ standard)[:, None]})


def _within_the_simplex(mean: np.ndarray, root: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """Short steps keep the chances positive, and a weight on the mean makes up for them."""
    root = root - root.mean(axis=0)
    step = mean.min() / np.abs(root).max() / 2
    around = [(0.5 / step**2, mean + sign * step * axis) for axis in root.T for sign in (1, -1)]
    return [(1 - len(mean) / step**2, mean), *around]


def _standard_nodes(size: int, degree: int) -> list[tuple[float, np.ndarray]]:
    if degree <= 3:
        return [
            (0.5 / size, sign * np.sqrt(size) * axis) for axis in np.eye(size) for sign in (1, -1)
        ]
    places, weights = np.polynomial.hermite_e.hermegauss(degree // 2 + 1)
    if len(places) ** size > _MOST_NODES:
        raise NoValueError("the polynomial has too high a degree for so many entries")
    choices = map(list, product(range(len(places)), repeat=size))
    return [(np.prod(weights[each] / weights.sum()), places[each]) for each in choices]


def _nested_nodes(links: list[MatrixLink], point: SmallMatrices, degree: int) -> Weighted:
    if not links:
        yield 1.0, point
        return
    for weight, place in cubature(links[0], point, degree):
        for inner, node in _nested_nodes(links[1:], place, degree):
            yield weight * inner, node


def _moment(
    formulas: list[Expr], links: list[MatrixLink], point: SmallMatrices, degree: int
) -> Any:
    """The mean of one formula, or the covariance of two."""
    nodes = list(_nested_nodes(links, point, degree))
    weights = np.array([weight for weight, _ in nodes])
    values = [np.array([place.floats(formula) for _, place in nodes]) for formula in formulas]
    means = [np.tensordot(weights, each, 1) for each in values]
    if len(formulas) == 1:
        return means[0]
    first, second = (each[:, :, 0] - mean[:, 0] for each, mean in zip(values, means, strict=True))
    return first.T @ (weights[:, None] * second)


def of_average(result: Average, derivation: MatrixDerivation, points: Points) -> list[Finding]:
    def sides(point: SmallMatrices) -> Sides:
        found = _moment(result.formulas, result.links, point, result.degree)
        if result.is_root:
            found = np.sqrt(found)
        # Beside 1, so that a moment of 0 has digits to compare.
        return [(np.append(point.floats(derivation.value), 1), np.append(found, 1))]

    finding = at_each_point("the result, by an exact cubature", points, sides, FLOAT_DIGITS)
    return [finding, check_floats([derivation.value], points), *_of_links(result.links, points)]


def _of_links(links: list[MatrixLink], points: Points) -> list[Finding]:
    return [
        check_law(k.member.name, k.member.arguments, k.letter, k.density, points) for k in links
    ]


def of_image(
    formula: Expr,
    links: list[MatrixLink],
    location: Expr,
    scale: Expr,
    _: MatrixDerivation,
    points: Points,
) -> list[Finding]:
    """An affine map moves a location and a scale as it moves a normal's mean and covariance."""
    normals = [
        MatrixLink(
            k.letter,
            type(k.member)("MultivariateNormal", k.member.arguments[-2:], k.member.index),
            S.One,
        )
        for k in links
    ]

    def sides(point: SmallMatrices) -> Sides:
        yield (
            np.append(point.floats(location), 1),
            np.append(_moment([formula], normals, point, 2), 1),
        )
        yield point.floats(scale), _moment([formula, formula], normals, point, 2)

    return [
        at_each_point("the map's moments", points, sides, FLOAT_DIGITS),
        *_of_links(links, points),
    ]
