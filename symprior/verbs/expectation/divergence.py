"""Whether an integral or a sum diverges at given values of its symbols.

Orders of growth decide absolute convergence. Without it, a total of one sign diverges, but signs
that alternate may still save it, as they do Σ (-1)ᵏ/k and ∫ sin(x)/x dx. Such a sum is called
divergent only if its terms do not tend to 0, and such an integral never is.
"""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.asymptotics.limits import ends, limit
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.integrals.convergence import Convergence, convergence
from symprior.core.building import power, rewrite, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import subexpressions
from symprior.core.records import record
from symprior.evaluation.points.draws import Values
from symprior.special.table import PERIODIC, SHIFTED_GAMMAS


@record
class Divergence:
    """The integral or sum `total`, over x, diverges at these values."""

    total: Expr
    x: Symbol
    values: Values
    domain: Domain  # with the range of x
    argument: Convergence


def divergence_at(
    total: Expr, values: Values, domain: Domain, argument: Convergence
) -> Divergence | None:
    """For values at which the general `argument` denies absolute convergence."""
    x, _, _ = total.limits[0]
    known = {s: value for s, value in values.items() if s != x}
    term = substitute(total.function, known)
    there = Domain({s: r.substitute(known) for s, r in domain.ranges.items() if s not in known})
    argument = _convergence(term, x, there) or argument
    if argument.condition != S.true and _diverges(term, x, there):
        return Divergence(total, x, values, domain, argument)
    return None


def _convergence(term: Expr, x: Symbol, domain: Domain) -> Convergence | None:
    """The argument at one point alone, where a factor may vanish, as a does in a exp(-ax)."""
    if term.has(S.NaN, S.ComplexInfinity):
        return None
    if term == 0:
        return Convergence(S.true, ())
    try:
        return convergence(term, x, domain)
    except UndecidedError:
        return None


def _diverges(term: Expr, k: Symbol, domain: Domain) -> bool:
    """For a total that does not converge absolutely."""
    where = domain[k]
    if not where.length.is_infinite:
        return True
    if not where.integer:
        return not _has_waves(term, k)
    if term.has(S.NaN, S.ComplexInfinity):
        return True
    flipping = [
        p
        for p in subexpressions(term, sp.Pow)
        if k in free(p.exp) and not domain.nonnegative(p.base)
    ]
    if not (flipping or _has_waves(term, k) or _has_reflections(term, k, domain)):
        return True
    magnitude = rewrite(term, lambda e: power(abs(e.base), e.exp) if e in flipping else e)
    try:
        far_ends = [end for end in ends(k, where) if end.point.is_infinite]
        return any(limit(magnitude, end, domain) != 0 for end in far_ends)
    except (UndecidedError, ZeroSeriesError):
        return False


def _has_waves(term: Expr, k: Symbol) -> bool:
    return any(k in free(call) for call in subexpressions(term, *PERIODIC))


def _has_reflections(term: Expr, k: Symbol, domain: Domain) -> bool:
    """Γ(a - k), which a binomial coefficient can hide, alternates too."""
    if any(k in free(call) for call in subexpressions(term, sp.binomial)):
        return True
    arguments = [z for call in subexpressions(term, *SHIFTED_GAMMAS) for z in call.args]
    return any(not domain.nonnegative(derivative(z, k)) for z in arguments)
