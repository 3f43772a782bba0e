"""The density of one observation as r^power g(z), for a z that is linear in some coordinates.

    z = Σ slope · location + offset                 a regression
    z = r (Σ slope · location + offset)             with a scale, such as r = 1/σ
    z = Σ slope · location + r · offset             a Weibull's log rate and its shape

Each argument in the formula is tried for z. It serves if nothing else of the unknowns is left once
z has taken the place of one location. A positive parameter counts as a location by its logarithm.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import cases
from symprior.calculus.algebra.continuity import is_continuous
from symprior.calculus.algebra.decisions import decide
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import flat, normal, powers
from symprior.calculus.algebra.products import separate
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.asymptotics.limits import ends, order_of
from symprior.calculus.asymptotics.orders import Scale, by_scale, direction, level
from symprior.calculus.integrals.convergence import in_the_variable
from symprior.calculus.propriety.inner import with_chosen_cases
from symprior.calculus.propriety.kernels import Fall, Kernel, Predictor, Tail
from symprior.core.building import power, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import linear, split, subexpressions
from symprior.core.ranges import POSITIVE_REALS, Approach, Range
from symprior.core.records import record
from symprior.core.symbols import fresh, is_indexed
from symprior.core.typed_form import typed

_POWERS_OF_A_SCALE = (S.Zero, S.NegativeOne, -S.Half, S.Half, S.One)
_BEYOND_ANY_POWER = 10**6


@record
class Linearised:
    """The kernel in the locations, which run over the whole line, and in r."""

    predictor: Predictor
    r: Symbol | None
    prior: Expr
    domain: Domain


def fall_of(order: Expr | None, domain: Domain) -> Fall:
    if order is not None and direction(order, domain) == 0:
        return Fall.NONE
    weights = {} if order is None else by_scale(order)
    scales = sp.Add(*(c * scale for scale, c in weights.items() if isinstance(scale, Scale)))
    if direction(scales + _BEYOND_ANY_POWER * level(1), domain) < 0:
        return Fall.FAST
    if set(weights) == {level(1)} and decide(weights[level(1)], domain) < 0:
        return Fall.POWER
    raise UndecidedError("A tail neither settles nor falls as a power or faster.")


def linearised(kernel: Kernel) -> Iterator[Linearised]:
    domain = kernel.domain
    positives = [x for x in kernel.unknowns if domain[x] == POSITIVE_REALS]
    if any(not domain[x].is_line for x in kernel.unknowns if x not in positives):
        return
    for scale in [None, *positives]:
        locations = tuple(x for x in kernel.unknowns if x != scale)
        logarithms = {x: sp.exp(x) for x in positives if x != scale}
        if not locations or len(logarithms) > 1:
            continue
        lines = domain.with_ranges(dict.fromkeys(locations, Range()))
        density = substitute(kernel.density, logarithms)
        prior = substitute(kernel.prior, logarithms) * sp.Mul(*logarithms.values())
        for formula in _candidates(density, locations, scale, lines):
            try:
                found = _with_predictor(formula, density, prior, locations, scale, lines)
            except UndecidedError:
                continue
            logs = {x: sp.log(x) for x in logarithms}
            predictor = found.predictor
            shown = tidy(substitute(predictor.formula, logs), domain)
            places = tuple(logs.get(x, x) for x in locations)
            yield replace(found, predictor=replace(predictor, formula=shown, locations=places))
            break


def _candidates(
    density: Expr, locations: tuple[Symbol, ...], scale: Symbol | None, domain: Domain
) -> Iterator[Expr]:
    arguments = [part for call in subexpressions(density, sp.Function) for part in call.args]
    for node in subexpressions(density, sp.Pow):
        is_varying = scale in free(node.exp) and domain.positive(node.base)
        arguments += [node.base, node.exp * sp.log(node.base) if is_varying else node.exp]
    held = [a for a in arguments if isinstance(a, Expr) and free(a).issuperset(locations)]
    flattened = dict.fromkeys(flat(argument, domain) for argument in held)
    for exponent, formula in product(_POWERS_OF_A_SCALE if scale else [0], flattened):
        if all(linear(formula, x) for x in locations):
            yield flat(formula * power(scale, exponent), domain) if scale else formula


def _with_predictor(
    formula: Expr,
    density: Expr,
    prior: Expr,
    locations: tuple[Symbol, ...],
    scale: Symbol | None,
    domain: Domain,
) -> Linearised:
    slopes = [derivative(formula, x) for x in locations]
    if any(free(slope).intersection(locations) for slope in slopes):
        raise UndecidedError("It is not linear.")
    if slopes[0].could_extract_minus_sign() and not any(scale in free(s) for s in slopes):
        formula, slopes = -formula, [-slope for slope in slopes]
    z, r = (fresh(names, domain.ranges) for names in ("zvw", "rqt"))
    domain = domain.with_ranges({z: Range()})
    k = min(range(len(slopes)), key=lambda k: any(map(is_indexed, free(slopes[k]))))
    rest = substitute(formula, {locations[k]: S.Zero})
    in_z = substitute(density, {locations[k]: (z - rest) / slopes[k]})
    meaning, is_scaled = S.One, False
    if scale is not None:
        degree, slopes, is_scaled = _in_the_scale(formula, slopes, locations, scale)
        domain = domain.with_ranges({r: POSITIVE_REALS})
        back = power(r, 1 / degree)
        in_z = substitute(in_z, {scale: back})
        prior = substitute(prior, {scale: back}) * power(r, 1 / degree - 1)
        meaning = power(scale, degree)
    options = cases(partial(_factored, in_z, z, r, locations), domain)
    branches = tuple((case, *parts) for case, parts in options)
    tails = tuple(tail for case, _, g in branches for tail in _tails(g, z, case, domain))
    predictor = Predictor(
        z, formula, locations, tuple(slopes), scale, meaning, is_scaled, branches, tails
    )
    return Linearised(predictor, r if scale else None, normal(prior, domain), domain)


def _in_the_scale(
    formula: Expr, slopes: list[Expr], locations: tuple[Symbol, ...], scale: Symbol
) -> tuple[Expr, list[Expr], bool]:
    """The degree of r in the scale, the slopes with that of r last, and whether r scales them."""
    offset = substitute(formula, dict.fromkeys(locations, S.Zero))
    own = [split(term, scale) for term in sp.Add.make_args(offset) if scale in free(term)]
    parts = [split(sp.factor_terms(slope), scale) for slope in slopes]
    of_slopes = {varying for _, varying in parts}
    every = (of_slopes | {varying for _, varying in own}) - {S.One}
    base, degree = next(iter(every), S.One).as_base_exp()
    if len(of_slopes) > 1 or len(every) != 1 or base != scale or not degree.is_Rational:
        raise UndecidedError("It is not linear in a power of the scale.")
    of_r = sp.Add(*(constant for constant, _ in own))
    return degree, [*(constant for constant, _ in parts), of_r], of_slopes != {S.One}


def _factored(
    density: Expr, z: Symbol, r: Symbol, locations: tuple[Symbol, ...], domain: Domain
) -> tuple[Expr, Expr]:
    """The power of r, and g."""
    chosen = with_chosen_cases(domain.resolve(density), {z, r, *locations}, domain)
    _, varying = separate(powers(chosen, domain), [z, r, *locations])
    exponent = varying.exponents.get(r, S.Zero)
    g = replace(varying, exponents={b: e for b, e in varying.exponents.items() if b != r}).expr
    if not free(sp.Tuple(g, exponent)).isdisjoint([r, *locations]) or z in free(exponent):
        raise UndecidedError("The density is no function of one linear form.")
    if not (domain.positive(g) and is_continuous(g, z, domain)):
        raise UndecidedError(f"{typed(g)} may have a zero or a pole.")
    return exponent, g


def _tails(g: Expr, z: Symbol, case: sp.Basic, domain: Domain) -> Iterator[Tail]:
    def tail(approach: Approach, inner: Domain) -> tuple[Expr, Fall]:
        order = order_of(g, approach, inner)
        return in_the_variable(order, approach), fall_of(order, inner)

    for approach in ends(z, Range()):
        for own, (order, fall) in cases(partial(tail, approach), domain.assuming(case)):
            yield Tail(approach, case & own, g, order, fall)
