"""The search for a way from a smooth integrand to the master integrals.

Constants are taken out, and the masters are tried. Failing those, each method below turns the
integral into others, which are sought in the same way with less depth left:

    over a period        `periodic`
    partial fractions    `rational`, by a primitive or else fraction by fraction
    product to sum       `waves`, for several sines and cosines
    a substitution       `substitutions`, with ∫ f(x) dx = Σ ∫ f(x(u)) |dx/du| du over the branches
    term by term

Every suggested substitution is first tried against the masters alone. Only the few that leave the
plainest integrands are followed further. The first may make the integrand a little longer, and each
later one must shorten it. What was found, and how deep a failed search went, is remembered.
The whole search ends when its `Effort` is spent.

Each step keeps the value, so these limits decide only whether a closed form is found.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.monomials import terms
from symprior.calculus.algebra.normal_form import normal, powers
from symprior.calculus.algebra.products import Powers, separate, with_binomials
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.integrals.effort import Effort
from symprior.calculus.integrals.kernels import Found, added, combined
from symprior.calculus.integrals.masters.table import by_masters
from symprior.calculus.integrals.methods import Rule, Substituted, together
from symprior.calculus.integrals.periodic import over_a_period
from symprior.calculus.integrals.rational import RationalMultiple
from symprior.calculus.integrals.substitutions import Change, changes, complexity
from symprior.calculus.integrals.waves import SingleWaves, as_single_waves
from symprior.core.domain import Domain, UnknownSignError, per_domain
from symprior.core.nodes import free
from symprior.core.parts import linear, size, split, subexpressions
from symprior.core.ranges import Range
from symprior.special.table import PERIODIC, WAVES, kinds

_MOST_TERMS = 40  # that are sought one by one
_MOST_KNOTS = 2  # sums that cannot be multiplied out
_HIGHEST_DEGREE = 150  # of a polynomial that is sought by more than the master rules
_LONGEST_QUESTION = 7  # the size of a quantity whose sign is worth a fork

_RESISTING = kinds(lambda record: record.resists_substitution)
_NORMAL_TAILS = kinds(lambda record: record.as_phi)


@dataclass(eq=False, repr=False)
class _Progress:
    depth: int = -1  # to which an integral has been sought
    integral: Found | None = None


@per_domain
def _progress(f: Expr, x: Symbol, is_last_resort: bool, domain: Domain) -> _Progress:
    return _Progress()


def search(f: Expr, x: Symbol, domain: Domain, depth: int, effort: Effort) -> Found | None:
    """∫ f over x's interval. At depth 0, by the masters alone."""
    progress = _progress(f, x, effort.reach.is_last_resort, domain)
    if progress.integral or progress.depth >= depth:
        return progress.integral
    constant, kernel = separate(powers(f, domain), [x])
    if constant.number == 0:
        return Found(S.Zero, Rule.BY_SYMMETRY)
    integral = None
    if progress.depth < 0:
        effort.spend_on(kernel.expr)
        integral = by_masters(kernel.expr, x, domain, effort.reach.is_last_resort)
    if integral is None and depth and not _is_hopeless(kernel, x):
        integral = _by_methods(kernel.expr, x, domain, depth - 1, effort)
    if integral is not None:
        integral = _times(constant.expr, integral)
    progress.depth = depth
    progress.integral = integral
    return integral


def _times(constant: Expr, integral: Found) -> Found:
    via = None if integral.via is None else constant * integral.via
    return replace(integral, value=constant * integral.value, via=via)


def _by_methods(f: Expr, x: Symbol, domain: Domain, depth: int, effort: Effort) -> Found | None:
    """`depth` is what is left for the integrals that a method leads to."""
    waves = as_single_waves(powers(f, domain), x)
    integral = over_a_period(f, x, domain, depth, partial(search, effort=effort))
    if integral is None and waves and waves.rest != 1:  # alone, u = sin x may say it in one term
        integral = _wave_by_wave(waves, x, domain, effort)
    return (
        integral
        or _by_partial_fractions(f, x, domain, depth, effort)
        or _by_substitution(f, x, domain, depth, effort)
        or _term_by_term(f, x, domain, depth, effort)
        or (waves and _wave_by_wave(waves, x, domain, effort))
    )


def _is_hopeless(kernel: Powers, x: Symbol) -> bool:
    """No substitution rids an integrand of a special function of x, or of three unrelated sums."""
    special = subexpressions(kernel.expr, *_RESISTING, sp.Integral, sp.Sum)
    special += [
        b for b, e in kernel.exponents.items() if isinstance(b, _NORMAL_TAILS) and e.is_negative
    ]
    if any(x in free(call) for call in special):
        return True
    knots = [b for b, e in with_binomials(kernel.exponents.items()) if _is_knot(b, e, x)]
    return len(knots) > _MOST_KNOTS or _mixes_waves(kernel, knots, x) or _is_vast(kernel, x)


def _is_vast(kernel: Powers, x: Symbol) -> bool:
    """Whether it is a polynomial with too many factors for a master, and too many terms."""
    factors = kernel.exponents
    if len(factors) <= _MOST_KNOTS or not kernel.expr.is_polynomial(x):
        return False
    degree = sum(exponent * sp.degree(base, x) for base, exponent in factors.items())
    return bool(degree > _HIGHEST_DEGREE)


def _is_knot(base: Expr, exponent: Expr, x: Symbol) -> bool:
    """Whether it is a sum that can be neither multiplied out nor split into partial fractions."""
    if not base.is_Add:
        return False
    return not (exponent.is_Integer and (exponent > 0 or base.is_polynomial(x)))


def _mixes_waves(kernel: Powers, knots: list[Expr], x: Symbol) -> bool:
    """Whether it is like eˣ/(2 + sin x), with x both in a sum's sine and outside any."""
    waves = [c for c in subexpressions(kernel.expr, *WAVES) if linear(c.args[0], x)]
    if not waves or not any(knot.has(*waves) for knot in knots):
        return False
    without = kernel.expr.xreplace({wave: sp.Dummy() for wave in waves})
    return x in free(without) and not without.has(*PERIODIC)


# Substitutions.


class _Moved(NamedTuple):
    """An integral after a substitution."""

    change: Change
    integrands: dict[Range, Expr]

    def complexity(self, domain: Domain) -> int:
        return max(complexity(normal(f, domain), self.change.u) for f in self.integrands.values())


@per_domain
def _moved(f: Expr, change: Change, domain: Domain) -> _Moved:
    return _Moved(change, change.integrands(f, domain))


def _by_substitution(
    f: Expr, x: Symbol, domain: Domain, depth: int, effort: Effort
) -> Found | None:
    earlier = effort.reach.depth - depth - 1  # methods that led here
    if earlier >= effort.reach.substitutions:
        return None
    questions: list[UnknownSignError] = []
    unsolved = []
    for change in changes(f, x, domain, questions):
        try:
            moved = _moved(f, change, domain)
            if integral := _in_new_variable(moved, domain, 0, effort):
                return integral
        except ZeroSeriesError:
            continue
        unsolved.append(moved)
    if depth:
        growth = effort.reach.first_growth if earlier == 0 else -1
        promising = _most_promising(unsolved, complexity(f, x) + growth, domain)
        for moved in promising[: effort.reach.breadth]:
            if integral := _in_new_variable(moved, domain, depth, effort):
                return integral
    for question in questions:  # where the range ends decides how it is cut, so it is worth a fork
        if free(question.expr) & domain[x].symbols and size(question.expr) <= _LONGEST_QUESTION:
            raise question
    return None


def _most_promising(options: list[_Moved], most: int, domain: Domain) -> list[_Moved]:
    affordable = [moved for moved in options if moved.complexity(domain) <= most]
    return sorted(affordable, key=lambda moved: moved.complexity(domain))


def _in_new_variable(moved: _Moved, domain: Domain, depth: int, effort: Effort) -> Found | None:
    change, integrands = moved
    u = change.u
    parts = []
    for where, f in integrands.items():
        part = search(f, u, domain.with_ranges({u: where}), depth, effort)
        if part is None or (part.regulator and len(integrands) > 1):
            return None
        parts.append(part)
    whole = added(parts)
    if any(f == 0 for f in integrands.values()) or len(change.branches) > len(integrands):
        # Branches that cancel may each diverge, so only the orders of growth can tell.
        whole = replace(whole, enough=S.false)
    via = sp.Add(*(where.total(f, u) for where, f in integrands.items()))
    method = Substituted(u, change.g, whole.method)
    # A finite part in u is still one, and differs from that in another variable.
    return replace(whole, method=method, via=via, regulator=parts[0].regulator)


# Sums of integrals.


def _by_partial_fractions(
    f: Expr, x: Symbol, domain: Domain, depth: int, effort: Effort
) -> Found | None:
    multiple = RationalMultiple.of(f, x, domain)
    if multiple is None:
        return None
    primitive = multiple.primitive(with_polylogarithms=effort.reach.is_last_resort)
    if primitive is not None:
        return multiple.between_ends(primitive)
    fractions = multiple.fractions()
    if len(fractions) < 2:
        return None
    return _sum_of_integrals(
        [(S.One, fraction) for fraction in fractions], x, domain, depth, effort
    )


def _wave_by_wave(waves: SingleWaves, x: Symbol, domain: Domain, effort: Effort) -> Found | None:
    parts = [(S.One, wave * waves.rest) for wave in sp.Add.make_args(waves.total)]
    integral = _sum_of_integrals(parts, x, domain, 0, effort)
    if integral is None:
        return None
    return replace(integral, method=together([Rule.PRODUCT_TO_SUM, integral.method]))


def _term_by_term(f: Expr, x: Symbol, domain: Domain, depth: int, effort: Effort) -> Found | None:
    """Multiplying out uses up no depth."""
    parts = [(coefficient, monomial) for monomial, coefficient in terms(f, [x], domain).items()]
    if not 1 < len(parts) <= _MOST_TERMS:
        return None
    return _sum_of_integrals(parts, x, domain, depth + 1, effort)


def _sum_of_integrals(
    parts: list[tuple[Expr, Expr]], x: Symbol, domain: Domain, depth: int, effort: Effort
) -> Found | None:
    """∫ Σ coefficient · term. Finite parts that were taken one by one need not add up."""
    integrals = []
    for coefficient, term in parts:
        constant, varying = split(term, x)
        integral = search(varying, x, domain, depth, effort)
        if integral is None or integral.regulator:
            return None
        integrals.append((coefficient * constant, integral))
    return combined(integrals)
