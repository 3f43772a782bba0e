"""Integrals and sums by recognition: the master rules, after a substitution if need be."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import cases, holds, simplest
from symprior.calculus.algebra.normal_form import (
    Powers,
    normal,
    opened_angles,
    powers,
    resolve_kink,
    separate,
    with_binomials,
    without_kinks,
)
from symprior.calculus.algebra.recurrences import is_zero, terms
from symprior.calculus.algebra.rounding import TooManyJumpsError
from symprior.calculus.asymptotics.series import limit
from symprior.calculus.equations.solving import ends, smooth_pieces
from symprior.calculus.integrals.convergence import Convergence, convergence
from symprior.calculus.integrals.kernels import Found, Kernel
from symprior.calculus.integrals.masters import RULES
from symprior.calculus.integrals.methods import NO_METHOD, Method, Rule, Substituted
from symprior.calculus.integrals.rational import partial_fractions, primitive
from symprior.calculus.integrals.staircases import summed_over_steps
from symprior.calculus.integrals.substitutions import changes, complexity
from symprior.calculus.integrals.sums import combined, summed
from symprior.core.domain import Domain, UnknownSignError, per_domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import (
    by_definition,
    is_open,
    linear,
    rewrite,
    size,
    split,
    subexpressions,
    substitute,
)
from symprior.core.nodes import bound, free
from symprior.core.ranges import Range
from symprior.special.record import Opened
from symprior.special.table import PERIODIC, WAVES, kinds, opened

_DEPTH = 3  # substitutions in a row
_FRACTIONS = 150  # the highest power that is split into partial fractions
_OPENED = opened(Opened.IN_INTEGRALS)
_RESISTING = kinds(lambda record: record.resists_substitution)
_NORMAL_TAILS = kinds(lambda record: record.as_phi)


@dataclass(frozen=True)
class Integrated:
    """`value` is the integral where `condition` holds. Without a closed form it is unevaluated."""

    value: Expr
    condition: Any  # None if it is not known where the integral converges
    method: Method = NO_METHOD
    via: Expr | None = None
    closed: bool = False
    argument: Convergence | None = None  # present if `condition` was found by orders of growth
    doubt: str = ""  # why the condition is not known to be exact


def integrate(
    f: Expr, x: Symbol, domain: Domain, *, exists: bool = False, value: bool = True
) -> Integrated:
    """The integral or sum of f over x's range.

    `exists` says that it is known to converge. Without `value`, only its convergence is found.
    """
    if not value:
        try:
            argument = convergence(f, x, domain)
            return Integrated(domain[x].total(f, x), argument.condition, argument=argument)
        except UndecidedError:
            pass  # a closed form may still settle it
    found = closed_form(f, x, domain)
    closed = bool(
        found
        and not any(
            x in bound(node)
            for node in subexpressions(found.value, sp.Integral, sp.Sum)
            if not f.has(node)
        )
    )
    unevaluated = Integrated(domain[x].total(f, x), S.true, Rule.NONE_FOUND)
    result = (
        Integrated(found.value, S.true, found.method, found.via, closed) if found else unevaluated
    )
    needs = found.needs if found else S.true
    if (found and closed and domain.truth(found.enough & needs)) or (
        exists and domain.truth(needs)
    ):
        return result
    try:
        argument = convergence(f, x, domain)
    except UndecidedError as error:
        enough = simplest(found.enough & needs, domain) if found and closed else S.false
        if enough == S.false:
            return replace(unevaluated, condition=None, doubt=str(error))
        return replace(result, condition=enough, doubt="" if enough == S.true else str(error))
    narrowed = domain.assuming(argument.condition)
    # A substitution may have needed the condition.
    if found is None and narrowed is not domain and (found := closed_form(f, x, narrowed)):
        result = Integrated(found.value, S.true, found.method, found.via, not is_open(found.value))
        needs = found.needs
    condition = simplest(argument.condition & needs, domain)
    if condition == S.false:
        return replace(unevaluated, condition=argument.condition, argument=argument)
    doubt = (
        ""
        if condition == argument.condition
        else "The closed form covers only some of the cases that converge."
    )
    return replace(result, condition=condition, argument=argument, doubt=doubt)


@per_domain
def closed_form(f: Expr, x: Symbol, domain: Domain) -> Found | None:
    try:
        options = cases(lambda inner: _with_atoms(inner.resolve(f), x, inner), domain)
    except UndecidedError:
        options = []
    found = None
    if len(options) == 1:
        found = options[0][1]
    elif options and all(option for _, option in options):
        parts = [(case, option) for case, option in options if option]
        parts.sort(key=lambda part: not part[0].has(sp.Eq))
        last = parts[-1][1].value
        value = sp.Piecewise(
            *(
                (p.value, case)
                for case, p in parts[:-1]
                if not _agrees(p.value, last, case, domain)
            ),
            (last, True),
        )
        enough, needs = (
            sp.Or(*(case & getattr(p, name) for case, p in parts)) for name in ("enough", "needs")
        )
        found = Found(
            value,
            combined([(S.One, p) for _, p in parts]).method,
            simplest(enough, domain),
            simplest(needs, domain),
        )
    broken = found and found.value.has(S.NaN, S.ComplexInfinity, sp.I)
    return None if broken else found


def _agrees(value: Expr, general: Expr, case: Any, domain: Domain) -> bool:
    """Whether a general formula also gives the value of a special case."""
    if is_zero(value - general, domain):
        return True
    special = domain.assuming(case)
    there = special.resolve(general)
    defined = not there.has(S.NaN, S.ComplexInfinity, sp.oo, -sp.oo, sp.I)
    return there != general and defined and is_zero(value - there, special)


def _with_atoms(f: Expr, x: Symbol, domain: Domain) -> Found | None:
    where = domain[x].substitute({s: domain.resolve(s) for s in domain[x].symbols})
    domain = domain.with_ranges({x: where})
    if where.integer:
        for extreme in subexpressions(sp.Tuple(where.lower, where.upper), sp.Max, sp.Min):
            if resolve_kink(extreme, domain) == extreme:
                raise UnknownSignError(extreme.args[0] - extreme.args[1])
        domain = domain.with_ranges(
            {x: Range(without_kinks(where.lower, domain), without_kinks(where.upper, domain), True)}
        )
        return summed(f, x, domain)
    parts = [] if where.is_point else _over_interval(f, x, domain)
    if parts is None:
        return None
    for k, atom in enumerate(where.atoms):
        if not any(holds(sp.Eq(atom, earlier), domain) for earlier in where.atoms[:k]):
            parts.append(Found(without_kinks(substitute(f, {x: atom}), domain), Rule.POINT_MASS))
    return parts[0] if len(parts) == 1 else combined([(S.One, part) for part in parts])


def _over_interval(f: Expr, x: Symbol, domain: Domain) -> list[Found] | None:
    try:
        pieces = smooth_pieces(f, x, domain, almost=True)
    except TooManyJumpsError as error:
        found = summed_over_steps(f, error.step, x, domain, _with_atoms)
        return [found] if found else None
    parts = []
    for piece, formula in pieces:
        formula = with_exponentials(_one_case(formula, x, domain), x)
        part = _search(formula, x, domain.with_ranges({x: piece}), _DEPTH)
        if part is None:
            return None
        parts.append(part)
    return parts


def _one_case(f: Expr, x: Symbol, domain: Domain) -> Expr:
    """Where the other symbols choose among formulas in x, the one that they choose."""
    for node in subexpressions(f, sp.Piecewise):
        tests = sp.Tuple(*(test for _, test in node.args))
        if x in free(node) and x not in free(tests) and not is_open(f):
            chosen = next(value for value, test in node.args if holds(test, domain))
            return _one_case(f.xreplace({node: chosen}), x, domain)
    return f


def with_exponentials(f: Expr, x: Symbol) -> Expr:
    return rewrite(f, lambda e: by_definition(e) if e.func in _OPENED and x in free(e) else e)


@dataclass
class _Progress:
    depth: int = -1  # to which an integral has been sought
    found: Found | None = None


@per_domain
def _progress(f: Expr, x: Symbol, domain: Domain) -> _Progress:
    return _Progress()


def _search(f: Expr, x: Symbol, domain: Domain, depth: int) -> Found | None:
    progress = _progress(f, x, domain)
    searched, found = progress.depth, progress.found
    if found is None and searched < depth:
        constant, kernel = separate(powers(f, domain), [x])
        if constant.number == 0:
            return Found(S.Zero, Rule.BY_SYMMETRY)
        found = _by_rule(kernel.expr, x, domain) if searched < 0 else None
        if not found and depth and not _is_hopeless(kernel, x):
            for method in (_by_period, _by_partial_fractions, _by_substitution, _term_by_term):
                found = found or method(kernel.expr, x, domain, depth - 1)
        if found:
            found = replace(
                found,
                value=constant.expr * found.value,
                via=found.via and constant.expr * found.via,
            )
        progress.depth, progress.found = depth, found
    return found


def _is_hopeless(kernel: Powers, x: Symbol) -> bool:
    """No substitution rids an integrand of a special function of x, or of three unrelated sums."""
    special = subexpressions(kernel.expr, *_RESISTING, sp.Integral, sp.Sum)
    normal_tails = [
        b for b, e in kernel.exponents.items() if isinstance(b, _NORMAL_TAILS) and e.is_negative
    ]
    knots = [
        b
        for b, e in with_binomials(kernel.exponents.items())
        if b.is_Add and not (e.is_Integer and (e > 0 or b.is_polynomial(x)))
    ]
    if _mixes_waves(kernel, knots, x):
        return True
    return len(knots) > 2 or any(x in free(call) for call in (*special, *normal_tails))


def _mixes_waves(kernel: Powers, knots: list[Expr], x: Symbol) -> bool:
    """Whether it is like eˣ/(2 + sin x), with x both in a sum's sine and outside any."""
    waves = [c for c in subexpressions(kernel.expr, *WAVES) if linear(c.args[0], x)]
    if not any(knot.has(*waves) for knot in knots if waves):
        return False
    without = kernel.expr.xreplace({wave: sp.Dummy() for wave in waves})
    return x in free(without) and not without.has(*PERIODIC)


def _by_rule(f: Expr, x: Symbol, domain: Domain) -> Found | None:
    at_ends = [
        base for base in powers(f, domain).exponents
        if linear(base, x) and any(not end.is_infinite and is_zero(substitute(base, {x: end}),
            domain) for end in (domain[x].lower, domain[x].upper))
    ]  # fmt: skip
    tried = []
    for parts in (
        lambda: {f: S.One},
        lambda: terms(f, [x], domain, at_ends),
        lambda: terms(f, [x], domain),
    ):
        expansion = parts()
        if expansion in tried:
            continue
        tried.append(expansion)
        results = []
        for monomial, coefficient in expansion.items():
            kernel = Kernel.of(monomial, x, domain)
            found = next(
                (r for rule in RULES if (r := rule(kernel)) and domain.truth(r.needs) is not False),
                None,
            )
            if found is None:
                break
            results.append((coefficient, found))
        else:
            # Finite parts at poles add up only if they were all taken in the same way.
            ways = {(found.method, found.regulated) for _, found in results if found.regulated}
            unsure = [
                found
                for _, found in results
                if not found.regulated and domain.truth(found.enough) is False
            ]
            if len({way for _, way in ways}) <= 1 and not (
                ways and any(u.method == Rule.POWER_RULE for u in unsure)
            ):
                return replace(combined(results), regulated=bool(ways))
    return None


def _by_period(f: Expr, x: Symbol, domain: Domain, depth: int) -> Found | None:
    """A function of sin(x - μ) and cos(x - μ) over a period."""
    where = domain[x]
    calls = [c for c in subexpressions(f, sp.sin, sp.cos) if x in free(c)]
    line = linear(calls[0].args[0], x) if calls else None
    if not line or where.length != 2 * sp.pi or not line[1].is_Integer:
        return None
    shifted = opened_angles(substitute(f, {x: x - line[0] / line[1]}))
    cos, sin, t = sp.Dummy(real=True), sp.Dummy(real=True), sp.Dummy("t", real=True)
    algebraic = shifted.xreplace({sp.cos(x): cos, sp.sin(x): sin})
    if x in free(algebraic):
        return None
    period = domain.with_ranges({x: Range(-sp.pi, sp.pi)})
    if found := _search(shifted, x, period, 0):
        return found
    # What is odd in the sine adds nothing, and what is even is a function of the cosine.
    circle = domain.with_ranges({cos: Range(-S.One, S.One), sin: Range(S.Zero, S.One)})
    even = normal((algebraic + substitute(algebraic, {sin: -sin})) / 2, circle)
    even = normal(substitute(even, {sin: sp.sqrt(1 - cos**2)}), circle)
    closed = Range(-S.One, S.One, lower_closed=True, upper_closed=True)
    square = domain.with_ranges({cos: closed, sin: closed})
    factors = powers(algebraic, square).exponents
    bounded = S(all(square.positive(b) or square.positive(e) for b, e in factors.items()))
    bounded &= algebraic.is_rational_function(cos, sin) is True
    if even == 0:
        return Found(S.Zero, Rule.BY_SYMMETRY, enough=bounded)
    if even.is_rational_function(cos):
        pieces = [split(piece, cos) for piece in partial_fractions(even, cos)]
        parts = [(c, part.xreplace({cos: sp.cos(x)})) for c, part in pieces]
        results = [(c, _search(part, x, period, 0)) for c, part in parts]
        if all(result for _, result in results):
            whole = combined([(c, result) for c, result in results if result])
            return replace(whole, method=Rule.FRACTIONS_IN_THE_COSINE, enough=bounded)
    rational = (
        substitute(algebraic, {cos: (1 - t**2) / (1 + t**2), sin: 2 * t / (1 + t**2)})
        * 2
        / (1 + t**2)
    )
    found = _search(rational, t, domain.with_ranges({t: Range()}), depth + 1)
    return found and replace(found, method=Rule.HALF_ANGLE_SUBSTITUTION, via=None)


def _by_substitution(f: Expr, x: Symbol, domain: Domain, depth: int) -> Found | None:
    options = []

    def attempt(change: Any, integrands: dict[Range, Expr], further: int) -> Found | None:
        parts = []
        for where, moved in integrands.items():
            part = _search(moved, change.u, domain.with_ranges({change.u: where}), further)
            if part is None or (part.regulated and len(integrands) > 1):
                return None
            parts.append((S.One, part))
        found = combined(parts)
        if any(m == 0 for m in integrands.values()) or len(change.branches) > len(integrands):
            # Branches that cancel may each diverge, so only the orders of growth can tell.
            found = replace(found, enough=S.false)
        via = sp.Add(*(where.total(moved, change.u) for where, moved in integrands.items()))
        return replace(found, method=Substituted(change.u, change.g, found.method), via=via)

    questions: list[UnknownSignError] = []
    for change in changes(f, x, domain, questions):
        try:
            integrands = change.integrands(f, domain)
            if found := attempt(change, integrands, 0):
                return found
        except ZeroDivisionError:
            continue
        options.append(
            (
                max(complexity(normal(m, domain), change.u) for m in integrands.values()),
                change,
                integrands,
            )
        )
    budget = complexity(f, x) + (2 if depth == _DEPTH - 1 else -1)
    for cost, change, integrands in sorted(options, key=lambda option: option[0])[
        : 2 if depth else 0
    ]:
        if cost <= budget and (found := attempt(change, integrands, depth)):
            return found
    for question in questions:  # where the range ends decides how it is cut, so it is worth a fork
        if free(question.expr) & domain[x].symbols and size(question.expr) < 8:
            raise question
    return None


def _by_partial_fractions(f: Expr, x: Symbol, domain: Domain, depth: int) -> Found | None:
    exponents = powers(f, domain).exponents
    factors = {b: e for b, e in exponents.items() if e.is_Integer and b.is_polynomial(x)}
    poles = [b for b, e in factors.items() if e < 0]
    if not poles or any(sp.degree(b, x) > 2 for b in poles):
        return None
    if any(abs(e) > _FRACTIONS for e in factors.values()):
        return None
    rational = Powers(S.One, factors).expr
    rest = Powers(S.One, {b: e for b, e in exponents.items() if b not in factors}).expr
    log, order = rest.as_base_exp()
    whole = None
    if rest == 1:
        whole = primitive(rational, x, domain)
    elif isinstance(log, sp.log) and order in (1, 2, 3) and linear(log.args[0], x):
        whole = primitive(rational, x, domain, log.args[0], int(order))
    if whole is not None:
        low, high = (limit(whole, end, domain) for end in ends(x, domain[x]))
        rule = Rule.PARTIAL_FRACTIONS if rest == 1 else Rule.PARTS_AND_PARTIAL_FRACTIONS
        return None if low.is_infinite or high.is_infinite else Found(high - low, rule)
    pieces = partial_fractions(rational, x) if len(factors) > 1 else ()
    if len(pieces) < 2:
        return None
    return _sum_of_integrals([(S.One, term * rest) for term in pieces], x, domain, depth)


def _term_by_term(f: Expr, x: Symbol, domain: Domain, depth: int) -> Found | None:
    parts = terms(f, [x], domain)
    return (
        _sum_of_integrals([(c, m) for m, c in parts.items()], x, domain, depth + 1)
        if 1 < len(parts) <= 40
        else None
    )


def _sum_of_integrals(
    parts: list[tuple[Expr, Expr]], x: Symbol, domain: Domain, depth: int
) -> Found | None:
    results = []
    for coefficient, term in parts:
        constant, varying = split(term, x)
        found = _search(varying, x, domain, depth)
        if found is None or found.regulated:
            return None
        results.append((coefficient * constant, found))
    return combined(results)
