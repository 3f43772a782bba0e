"""A distribution as a frozen one of scipy.stats: SciPy's own family, or one with our methods."""

from collections.abc import Callable
from typing import Any, ClassVar, Protocol

import numpy as np
from sympy import Expr

from symprior.core.errors import ImproperError, UndecidedError
from symprior.families.members import Member, scipy_call
from symprior.results.summaries.density import Density, HeavyTailError
from symprior.special.rounding import Array

Frozen = Any  # SciPy has no public class for it

_LARGEST_COUNT = 2**53  # up to which a float holds every whole number


def own_family(member: Member | None) -> Frozen | None:
    """SciPy's own family with these parameters, if it has one."""
    from scipy import stats  # slow to import

    if member is None:
        return None
    call = scipy_call(member)
    if call is None:
        return None
    arguments = [float(value) for value in call.arguments]
    for k in call.counts:
        if abs(arguments[k]) <= _LARGEST_COUNT:
            arguments[k] = int(arguments[k])  # NumPy's generators refuse a float for a count
    keywords = {word: float(value) for word, value in call.keywords.items()}
    return getattr(stats, call.name)(*arguments, **keywords)


class Methods(Protocol):
    def pdf(self, x: Array, /) -> Array: ...

    def cdf(self, x: Array, /) -> Array: ...

    def sf(self, x: Array, /) -> Array: ...

    def quantile(self, probability: Array, /) -> Array: ...

    def mean(self) -> Expr: ...

    def var(self) -> Expr: ...


def derived(law: Methods, density: Density) -> Frozen:
    """One whose methods are those of `law`, as SciPy's own sums stop at a gap."""
    from scipy import stats  # slow to import

    if density.where.atoms:
        raise UndecidedError("SciPy has no distribution with both a density and point masses.")
    bases: tuple[type, type] = (_Continuous, stats.rv_continuous)
    if density.where.integer:
        bases = (_Discrete, stats.rv_discrete)
    # Freezing makes a new instance, so only a class can carry the law.
    kind = type("Derived", bases, {"law": law, "density": density})
    lower, upper = density.ends
    return kind(a=lower, b=upper)()


class _Overrides:
    """SciPy reads a distribution's shape parameters from the signatures of these methods."""

    law: ClassVar[Methods]
    density: ClassVar[Density]

    def _cdf(self, x: Array) -> Array:
        return self.law.cdf(x)

    def _sf(self, x: Array) -> Array:
        return self.law.sf(x)

    def _ppf(self, q: Array) -> Array:
        return self.law.quantile(q)

    def _isf(self, q: Array) -> Array:
        return self.density.with_mass_above(np.asarray(q, float))

    def _rvs(self, size: Any = None, random_state: Any = None) -> Array:
        """SciPy would draw by `_ppf`, which may refuse a quantile in a valley."""
        return self.density.draws(int(np.prod(size)), random_state).reshape(size)

    def _munp(self, order: int) -> float:
        return _or_nan(lambda: self.density.raw_moment(order))

    def _stats(self, moments: str = "mv") -> tuple[float | None, ...]:
        finders = {
            "m": self.law.mean,
            "v": self.law.var,
            "s": lambda: self.density.standardised_moment(3),
            "k": lambda: self.density.standardised_moment(4) - 3,
        }
        return tuple(_or_nan(find) if key in moments else None for key, find in finders.items())

    def _entropy(self) -> float:
        return self.density.average(lambda x: -np.nan_to_num(np.log(self.law.pdf(x)), neginf=0))


class _Continuous(_Overrides):
    def _pdf(self, x: Array) -> Array:
        return self.law.pdf(x)


class _Discrete(_Overrides):
    def _pmf(self, x: Array) -> Array:
        return self.law.pdf(x)

    def expect(
        self,
        func: Callable[[Array], Array] | None = None,
        args: tuple[float, ...] = (),
        loc: float = 0,
        lb: float | None = None,
        ub: float | None = None,
        conditional: bool = False,
        **_: Any,
    ) -> float:
        lower = -np.inf if lb is None else lb
        upper = np.inf if ub is None else ub

        def between_bounds(body: Callable[[Array], Array]) -> float:
            return self.density.average(lambda k: np.where((k >= lower) & (k <= upper), body(k), 0))

        total = between_bounds(func or np.asarray)
        if conditional:
            return total / between_bounds(np.ones_like)
        return total


def _or_nan(find: Callable[[], float | Expr]) -> float:
    """SciPy gives NaN for a moment that does not exist."""
    try:
        return float(find())
    except (ImproperError, HeavyTailError):
        return np.nan
