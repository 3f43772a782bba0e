"""Proofs that a function is bounded, from ranges, signs and limits. No point is ever tried.

Three kinds of proof are tried in turn:

    by parts    Sums, products and continuous functions of bounded quantities are bounded. A divisor
                must be clear of zero, and an exponent needs a bound only above.
    by signs    The domain shows that -M ≤ f ≤ M, for one vast number M.
    by limits   A continuous function of one variable has finite limits at both ends.

False means only that no proof was found.
"""

from collections.abc import Collection

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.continuity import is_continuous
from symprior.calculus.asymptotics.limits import ends, limit
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.equations.regions import without_facts_on
from symprior.core.domain import Domain, per_domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open, size, split
from symprior.core.ranges import image_of
from symprior.core.records import record
from symprior.core.signs import ZERO
from symprior.special.record import LINE, Interval
from symprior.special.table import ELEMENTARY, kinds

_VAST = sp.Integer(10) ** 30  # any bound will do, so signs are asked about a generous one
_SHORT = 60  # the size of a formula whose sign or limit is worth seeking
_BOUNDED_WITH_ARGUMENT = kinds(lambda record: record.domain == LINE and len(record.image.ends) < 2)
_FINITE_ON_POSITIVES = kinds(
    lambda record: (
        record.counts == (1,) and (record.first_pole == 0 or record.domain == Interval.open(0))
    )
)


def is_bounded(expr: Expr, variables: Collection[Symbol], domain: Domain) -> bool:
    """True only if |expr| has a bound over the variables. It may depend on the other symbols."""
    return _Prover(frozenset(variables), domain).is_bounded(expr)


def is_clear_of_zero(expr: Expr, variables: Collection[Symbol], domain: Domain) -> bool:
    """True only if |expr| has a positive lower bound over the variables."""
    return _Prover(frozenset(variables), domain).is_clear_of_zero(expr)


@per_domain
def _is_proved(expr: Expr, variables: frozenset[Symbol], domain: Domain) -> bool:
    return _Prover(variables, domain).has_proof(expr)


@record
class _Prover:
    variables: frozenset[Symbol]
    domain: Domain

    def _is_constant(self, expr: Expr) -> bool:
        return free(expr).isdisjoint(self.variables)

    def is_bounded(self, expr: Expr) -> bool:
        if self._is_constant(expr):
            return not expr.is_infinite
        return _is_proved(expr, self.variables, self.domain)

    def has_proof(self, expr: Expr) -> bool:
        return self._by_parts(expr) or self._by_signs(expr) or self._by_limits(expr)

    def _by_parts(self, expr: Expr) -> bool:
        if expr.is_Symbol:
            return self._has_bound(expr, 1) and self._has_bound(expr, -1)
        if expr.func is sp.exp:
            return self._has_bound(expr.exp, 1)
        if expr.is_Add or expr.func in _BOUNDED_WITH_ARGUMENT:
            return all(map(self.is_bounded, expr.args))
        if expr.is_Mul:
            return all(map(self.is_bounded, expr.args)) or self._by_groups(expr)
        if expr.is_Pow:
            return self._is_bounded_power(expr.base, expr.exp)
        if isinstance(expr, _FINITE_ON_POSITIVES):
            (z,) = expr.args
            return self.domain.positive(z) and self.is_bounded(z) and self.is_clear_of_zero(z)
        if isinstance(expr, sp.Piecewise):
            return all(self.is_bounded(value) for value, _ in expr.args)
        return not image_of(expr.func).length.is_infinite

    def _by_groups(self, product: Expr) -> bool:
        """x e^(-x) is bounded, although x is not."""
        groups: dict[frozenset[Symbol], list[Expr]] = {}
        for factor in product.args:
            groups.setdefault(free(factor) & self.variables, []).append(factor)
        return len(groups) > 1 and all(self.is_bounded(sp.Mul(*each)) for each in groups.values())

    def _is_bounded_power(self, base: Expr, exponent: Expr) -> bool:
        domain = self.domain
        if not (domain.nonnegative(base) or domain.is_integer(exponent)):
            return False
        if self.is_bounded(exponent):
            is_safe_when_large = domain.nonnegative(-exponent) or self.is_bounded(base)
            is_safe_when_small = domain.nonnegative(exponent) or self.is_clear_of_zero(base)
            return is_safe_when_large and is_safe_when_small
        return domain.positive(base) and self._has_bound(exponent * sp.log(base), 1)

    def _has_bound(self, expr: Expr, way: int) -> bool:
        """Above if `way` is 1, and below if it is -1."""
        if self._is_constant(expr):
            return not expr.is_infinite
        if self.domain.nonnegative(-way * expr):
            return True
        if expr.is_Symbol:
            where = self.domain[expr]
            end = where.upper if way > 0 else where.lower
            return all(self._has_bound(place, way) for place in (end, *where.atoms))
        if expr.is_Add and all(self._has_bound(term, way) for term in expr.args):
            return True
        constant, varying = split(expr, *self.variables)
        for sign in (1, -1):
            if constant != 1 and self.domain.nonnegative(sign * constant):
                return self._has_bound(varying, sign * way)
        return self.is_bounded(expr)

    def _by_signs(self, expr: Expr) -> bool:
        """As for x/(x + y), whose parts are not bounded."""
        if size(expr) > _SHORT or is_open(expr):
            return False
        return all(self.domain.nonnegative(_VAST - way * expr) for way in (1, -1))

    def _by_limits(self, expr: Expr) -> bool:
        """A continuous function of one variable is bounded if it has finite limits at both ends."""
        x, *others = free(expr) & self.variables
        where = self.domain[x]
        if others or where.integer or where.atoms or where.symbols & self.variables:
            return False
        calls = [call for call in expr.atoms(sp.Function) if x in free(call)]
        if not all(isinstance(call, ELEMENTARY) for call in calls):
            return False
        if size(expr) > _SHORT or is_open(expr):
            return False
        inside = without_facts_on(self.variables, self.domain).inside(x)
        try:
            if not is_continuous(expr, x, inside):
                return False
            limits = [limit(expr, end, inside) for end in ends(x, where)]
        except (UndecidedError, ZeroSeriesError):
            return False
        return not any(value.has(sp.oo, -sp.oo, sp.zoo, sp.nan) for value in limits)

    def is_clear_of_zero(self, expr: Expr) -> bool:
        domain = self.domain
        if self._is_constant(expr):
            return not domain.signs(expr) & ZERO
        if isinstance(expr, sp.exp):
            return self._has_bound(expr.exp, -1)
        if expr.is_Pow:
            return self._is_bounded_power(expr.base, -expr.exp)
        if expr.is_Mul or isinstance(expr, sp.Abs):
            return all(map(self.is_clear_of_zero, expr.args))
        return any(self._is_clear_on_one_side(expr, way) for way in (1, -1))

    def _is_clear_on_one_side(self, expr: Expr, way: int) -> bool:
        domain = self.domain
        if expr.is_Symbol and not domain[expr].atoms:
            end = domain[expr].lower if way > 0 else domain[expr].upper
            if not end.is_infinite and domain.positive(way * end) and self.is_clear_of_zero(end):
                return True
        is_one_signed = expr.is_Add and all(domain.nonnegative(way * term) for term in expr.args)
        if is_one_signed and any(map(self.is_clear_of_zero, expr.args)):
            return True
        return size(expr) <= _SHORT and domain.nonnegative(way * expr - 1 / _VAST)
