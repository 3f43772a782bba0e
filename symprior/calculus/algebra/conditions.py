"""Case analysis, and conditions in their simplest form on a domain.

Code that needs a sign is written as if it knew it, and raises UnknownSignError where the domain
leaves it open. It is then run again on each part of the domain where that expression is positive,
zero or negative. This grows a tree, from which `elimination` prunes the empty branches. Each leaf
is a cube of signs with a result, and the leaves partition the domain.

The leaves that share a result are then described by a short condition, as in minimising a Boolean
function. Each cube is widened for as long as it meets no leaf with another result, and a cube is
dropped if the others cover its leaves. Only a proof of emptiness allows either step, so the
condition is exact on the domain.

    each_case   the leaves, each with its own condition
    cases       a condition for each distinct result
    when        the condition under which a test is true
    simplest    a given condition, in that form
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.decisions import holds
from symprior.calculus.algebra.elimination import Cube, feasible
from symprior.core.domain import RELATIONS, Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.nodes import Over, free
from symprior.core.parts import linear, multiply_out, size
from symprior.core.sign_rules import of_argument
from symprior.core.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    SINGLE,
    ZERO,
    negated,
)
from symprior.core.typed_form import typed
from symprior.special.table import kinds

T = TypeVar("T")

_DEEPEST = 14  # forks on the way to one leaf
_OPAQUE = kinds(lambda record: record.is_opaque)
_LONGEST_OPAQUE = 25  # the size of a formula in those whose sign is still of use as a condition


def each_case(work: Callable[[Domain], T], domain: Domain) -> list[tuple[Boolean, T]]:
    """As `cases`, with no merging: each condition is the conjunction that `work` ran under."""
    return [(_as_condition(cube, domain), result) for cube, result in leaves_of(work, domain)]


def cases(work: Callable[[Domain], T], domain: Domain) -> list[tuple[Boolean, T]]:
    """Run `work`, forking on each sign that it needs: a condition for each distinct result."""
    leaves = list(leaves_of(work, domain))
    merged: list[tuple[Boolean, T]] = []
    for _, result in leaves:
        if result not in (earlier for _, earlier in merged):
            wanted = [cube for cube, other in leaves if other == result]
            others = [cube for cube, other in leaves if other != result]
            merged.append((cover(wanted, others, domain), result))
    return merged


def when(test: Callable[[Domain], bool], domain: Domain) -> Boolean:
    """The exact condition under which `test` is true."""
    return next((condition for condition, is_true in cases(test, domain) if is_true), S.false)


def simplest(condition: Boolean, domain: Domain) -> Boolean:
    return when(lambda inner: holds(condition, inner), domain)


def negation(condition: Boolean) -> Boolean:
    """With the negation taken down to the comparisons, where a domain can use it."""
    return sp.to_nnf(~condition, simplify=False)


# The tree of cases.


def leaves_of(
    work: Callable[[Domain], T], domain: Domain, cube: Cube = ()
) -> Iterator[tuple[Cube, T]]:
    try:
        yield cube, work(domain)
        return
    except UnknownSignError as error:
        question = error
    expr = monotone_core(question.expr, domain)
    if not _is_worth_a_fork(expr, cube):
        raise UndecidedError(f"The sign of {typed(question.expr)} could not be settled.")
    ways = question.ways
    if expr != question.expr or any(expr == earlier for earlier, _ in cube):
        ways = (POSITIVE, ZERO, NEGATIVE)
    for signs in ways:
        narrower = (*cube, (expr, signs))
        if signs & domain.signs(expr) and feasible(narrower, domain):
            yield from leaves_of(work, domain.restricted(expr, signs), narrower)


def _is_worth_a_fork(expr: Expr, cube: Cube) -> bool:
    if not free(expr) or len(cube) >= _DEEPEST or expr.has(Over):
        return False
    is_opaque = size(expr) > _LONGEST_OPAQUE and expr.has(*_OPAQUE)
    was_answered = any(expr == earlier and signs in SINGLE for earlier, signs in cube)
    return not is_opaque and not was_answered


def monotone_core(expr: Expr, domain: Domain) -> Expr:
    """A simpler expression whose sign settles that of expr, or brings that nearer."""
    if isinstance(expr, sp.log):
        return sp.numer(sp.together(expr.args[0] - 1))
    plainer = of_argument(expr, domain)
    if plainer is not None and free(plainer):
        return plainer
    if extremes := expr.atoms(sp.Max, sp.Min):
        first, second, *_ = min(extremes, key=sp.default_sort_key).args
        return first - second
    if expr.is_Add and len(expr.args) == 2:  # c(e^z - 1) changes its sign with z
        _, varying = expr.as_coeff_Add()
        _, call = varying.as_coeff_Mul()
        if isinstance(call, sp.exp) and expr.xreplace({call: 1}) == 0:
            return call.exp
    return expr


# A short condition for some of the leaves.


def cover(wanted: list[Cube], others: list[Cube], domain: Domain) -> Boolean:
    """A short condition that is true on the wanted cubes and false on the others."""
    covered: dict[Cube, list[Cube]] = {}
    for leaf in wanted:
        if not any(_is_inside(leaf, cube, domain) for cube in covered):
            covered[_widest(leaf, others, domain)] = [leaf]
    for cube, leaves in covered.items():
        leaves += [leaf for leaf in wanted if leaf not in leaves and _is_inside(leaf, cube, domain)]
    cubes = _with_plain_boundaries(_irredundant(covered), domain)
    return sp.Or(*(_as_condition(cube, domain) for cube in cubes))


def _is_inside(cube: Cube, outer: Cube, domain: Domain) -> bool:
    return not any(feasible((*cube, (expr, ANY ^ signs)), domain) for expr, signs in outer)


def _with_literal(cube: Cube, expr: Expr, signs: int) -> Cube:
    return tuple({**dict(cube), expr: signs}.items())


def _widest(cube: Cube, others: list[Cube], domain: Domain) -> Cube:
    """Drop whole literals, the longest first, and then add single signs to those that stay."""
    literals = dict(cube)
    for additions in ([ANY], [ZERO, POSITIVE, NEGATIVE]):
        for expr in sorted(literals, key=size, reverse=True):
            for signs in additions:
                wider = {**literals, expr: signs | literals[expr]}
                if not any(feasible((*wider.items(), *other), domain) for other in others):
                    literals = wider
    return tuple((expr, signs) for expr, signs in literals.items() if signs != ANY)


def _irredundant(covered: dict[Cube, list[Cube]]) -> list[Cube]:
    """Enough of the cubes to cover every leaf. Those that cover the fewest go first."""
    cubes = list(covered)
    for cube in sorted(cubes, key=lambda c: (len(covered[c]), -len(c))):
        elsewhere = [leaf for other in cubes if other != cube for leaf in covered[other]]
        if all(leaf in elsewhere for leaf in covered[cube]):
            cubes.remove(cube)
    return cubes


def _with_plain_boundaries(cubes: list[Cube], domain: Domain) -> list[Cube]:
    """Beside "a > 1", the cube "a = 1 and b > 1" reads better than "a ≥ 1 and b > 1"."""
    cubes = list(cubes)
    for k, cube in enumerate(cubes):
        for expr, signs in cube:
            if not signs & ZERO or signs == ZERO:
                continue
            strict = _with_literal(cubes[k], expr, signs & NONZERO)
            if any(_is_inside(strict, other, domain) for other in cubes if other != cubes[k]):
                cubes[k] = _with_literal(cubes[k], expr, ZERO)
    return cubes


# A literal as a person would write it.


def _as_condition(cube: Cube, domain: Domain) -> Boolean:
    return sp.And(*(_as_comparison(expr, signs, domain) for expr, signs in cube))


def _as_comparison(expr: Expr, signs: int, domain: Domain) -> Boolean:
    """Such as y ≤ n - 1, or n + a > 2."""
    possible = domain.signs(expr)
    if signs & possible == ZERO:
        signs = ZERO
    elif signs == NONZERO:
        signs &= possible
    expr, signs = _facing_main_symbol(_without_logarithms(multiply_out(expr)), signs, domain)
    terms = sp.Add.make_args(expr)
    left = sp.Add(*(t for t in terms if free(t) and not t.could_extract_minus_sign()))
    right = left - expr
    is_strict_and_whole = signs in (POSITIVE, NEGATIVE) and domain.is_integer(left)
    if is_strict_and_whole and (right.is_Rational or domain.is_integer(right)):
        way = 1 if signs == POSITIVE else -1
        if right.is_Rational:
            right = way * sp.floor(way * right)
        signs, right = signs | ZERO, right + way
    if signs in (NONNEGATIVE, NONPOSITIVE) and right.is_Rational and domain.is_integer(left):
        right = sp.ceiling(right) if signs == NONNEGATIVE else sp.floor(right)
        if (
            left.is_Symbol
            and domain[left].length == 1
            and domain.signs(left - right) & signs == ZERO
        ):
            signs = ZERO
    return RELATIONS[signs](left, right, evaluate=False)


def _without_logarithms(expr: Expr) -> Expr:
    """2 log a - log b has the sign of a² - b."""
    parts = [t.as_coeff_Mul() for t in sp.Add.make_args(expr)]
    if not all(isinstance(log, sp.log) for _, log in parts):
        return expr
    above = sp.Mul(*(log.args[0] ** c for c, log in parts if c > 0))
    below = sp.Mul(*(log.args[0] ** -c for c, log in parts if c < 0))
    return above - below


def _facing_main_symbol(expr: Expr, signs: int, domain: Domain) -> tuple[Expr, int]:
    """The literal, scaled so as to rise with the symbol whose range rests on most of the others."""
    symbols = domain.ordered(free(expr))
    main = max(reversed(symbols), key=lambda s: len(domain.ancestors(s) & set(symbols)))
    _, slope = linear(expr, main) or (None, None)
    if slope is None or not slope.is_number:
        if expr.could_extract_minus_sign():
            return -expr, negated(signs)
        return expr, signs
    expr = multiply_out(expr / slope)
    if len(symbols) > 1:
        denominator = sp.ilcm(1, *(t.as_coeff_Mul()[0].q for t in sp.Add.make_args(expr)))
        expr = multiply_out(expr * denominator)
    if slope > 0:
        return expr, signs
    return expr, negated(signs)
