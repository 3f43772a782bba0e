"""The logarithm of a sum, whose terms may lie beyond the range of a float.

Terms that share their wide factors are gathered first, so that eᵃ - weᵃ + weᵇ is seen to be two
positive terms. Those meet in a log-sum-exp, and a difference of two in log(1 - exp). Any other sum
is divided by its largest term.
"""

from functools import reduce

import sympy as sp
from sympy import Expr, S

from symprior.core.domain import Domain
from symprior.core.parts import subexpressions
from symprior.exporting.cancelling import over_one_denominator, with_a_square
from symprior.exporting.lowering import Lowering
from symprior.exporting.moments import scaled_sums
from symprior.exporting.program import Call, Choice, call, comparison
from symprior.exporting.sizes import BESSELS, is_wide, never_negative, spread, wide_and_rest
from symprior.exporting.special import has_low_order, scaled_bessel
from symprior.exporting.tails import by_tails, with_a_mass, without_tanh

_UNDERFLOW = -600  # a logarithm not far above that of the least float


def in_better_form(total: Expr, domain: Domain) -> Expr:
    total = by_tails(over_one_denominator(with_a_square(total, domain)), domain)
    return with_a_mass(without_tanh(total))


def log_of_sum(total: Expr, to: Lowering, is_positive: bool) -> Expr:
    """Of its size, unless it is known to be positive."""
    total = in_better_form(total, to.domain)
    if not total.is_Add:
        return to.log(total) if is_positive else to.log_of_size(total)
    total = scaled_sums(_with_scaled_bessels(total, to), to)
    groups = _gathered(total, to.domain)
    if len(groups) == 1:
        ((wide, rest),) = groups.items()
        if is_positive and S.One in rest.args and rest.is_Add:
            return to.log(wide) + call("log1p", to.value(rest - 1))
        return to.log(wide) + _log(to.value(rest), is_positive)
    above, below = [], []
    for wide, rest in groups.items():
        if never_negative(rest, to.domain):
            above.append(to.log(wide) + to.log(rest))
        elif never_negative(-rest, to.domain):
            below.append(to.log(wide) + to.log(-rest))
    if len(groups) in (len(above), len(below)):
        return reduce(_log_sum_exp, above or below)
    if len(groups) == 2 and above and below:
        return _log_of_difference(above[0], below[0], is_positive)
    if len(groups) == 2 and sp.Add(*groups.values()) == 0:
        (first, weight), (second, _) = groups.items()
        return to.log_of_size(weight) + _log_of_difference(to.log(first), to.log(second), False)
    logs = [to.scope.named("term", to.log(wide)) for wide in groups]
    top = to.scope.named("top", reduce(lambda a, b: call("max", a, b), logs))
    pairs = zip(logs, groups.values(), strict=True)
    terms = [to.value(rest) * call("exp", log - top) for log, rest in pairs]
    return top + _log(sp.Add(*terms), is_positive)


def _gathered(total: Expr, domain: Domain) -> dict[Expr, Expr]:
    """For each product of wide factors, what it is multiplied by."""
    if not is_wide(total):
        return {S.One: total}
    groups: dict[Expr, Expr] = {}
    for whole in sp.Add.make_args(total):
        for term in spread(whole, domain):
            factors, rest = wide_and_rest(term, domain)
            wide = sp.Mul(*factors)
            groups[wide] = groups.get(wide, S.Zero) + rest
    return groups


def _log(value: Expr, is_positive: bool) -> Expr:
    return call("log", value if is_positive else call("abs", value))


def _log_sum_exp(first: Expr, second: Expr) -> Expr:
    if 0 in (first, second):
        return call("log1p_exp", first + second)
    return call("log_sum_exp", first, second)


def _log_of_difference(first: Expr, second: Expr, is_positive: bool) -> Expr:
    gap = _with_one_softplus(sp.expand_mul(second - first, deep=False))
    if is_positive:
        return first + _log1m_exp(gap, gap)
    return call("max", first, second) + _log1m_exp(-call("abs", gap), gap)


def _with_one_softplus(gap: Expr) -> Expr:
    """log(1 + eᵘ) - u is log(1 + e⁻ᵘ)."""
    for node in (node for node in gap.atoms(Call) if node.name == "log1p_exp"):
        (u,), weight = node.arguments, gap.coeff(node)
        if weight != 0 and sp.expand_mul(gap - weight * (node - u)) == 0:
            return weight * call("log1p_exp", -u)
    return gap


def log_beyond_underflow(value: Expr) -> Expr:
    """log(log(1 + eᵗ)) is t, where the inner logarithm would be 0."""
    direct = call("log", value)
    if not (isinstance(value, Call) and value.name == "log1p_exp"):
        return direct
    (t,) = value.arguments
    return Choice(comparison(sp.Lt, t, _UNDERFLOW), t, direct)


def _log1m_exp(argument: Expr, gap: Expr) -> Expr:
    """Where the gap is like eᵗ and would underflow, that is its logarithm."""
    direct = call("log1m_exp", argument)
    for factor in sp.Mul.make_args(gap):
        if isinstance(factor, Call) and factor.name in ("exp", "log1p_exp"):
            (t,), weight = factor.arguments, gap / factor
            log = t if weight in (1, -1) else t + call("log", call("abs", weight))
            return Choice(comparison(sp.Lt, t, _UNDERFLOW), log, direct)
    return direct


def _with_scaled_bessels(total: Expr, to: Lowering) -> Expr:
    """Each apart from its exponential, which is exact and so cancels between terms."""
    scaled = {}
    for node in filter(has_low_order, subexpressions(total, *BESSELS)):
        if any(node == factor.as_base_exp()[0] for factor in _factors(total)):
            name = to.scope.stand_in(node.func.__name__, scaled_bessel(node, to))
            scaled[node] = name * sp.exp(BESSELS[node.func] * node.args[1])

    def rescaled(factor: Expr) -> Expr:
        base, exponent = factor.as_base_exp()
        return scaled[base] ** exponent if base in scaled else factor

    if not scaled:
        return total
    return sp.Add(*(sp.Mul(*map(rescaled, sp.Mul.make_args(t))) for t in sp.Add.make_args(total)))


def _factors(total: Expr) -> list[Expr]:
    return [factor for term in sp.Add.make_args(total) for factor in sp.Mul.make_args(term)]
