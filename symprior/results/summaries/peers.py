"""A distribution as scipy.stats has it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symprior.core.errors import ImproperError, UndecidedError
from symprior.families import by_name, plain
from symprior.families.recognition import Member
from symprior.notation.templates import scipy_call, template
from symprior.results.summaries.density import Density, HeavyTailError


def own_family(named: Member | None) -> Any:
    """SciPy's own family with these parameters, or None."""
    from scipy import stats  # slow to import

    family = by_name().get(plain(named.name)) if named else None
    if not (named and family and family.scipy) or family.name == "VonMises":
        return None  # SciPy centres the support of that one
    values = dict(zip(template(family).parameters, named.params.values(), strict=True))
    name, arguments, keywords = scipy_call(family, values)
    return getattr(stats, name)(
        *map(float, arguments), **{k: float(v) for k, v in keywords.items()}
    )


def derived(law: Any, density: Density) -> Any:
    """A frozen distribution whose methods are those of `law`, as SciPy's own sums stop at a gap."""
    from scipy import stats

    if density.where.atoms:
        raise UndecidedError("SciPy has no distribution with both a density and point masses.")

    def moment(self: Any, order: int) -> float:
        def raw() -> float:
            density.require_moment(order)
            return density.average(lambda x: x**order)

        return _or_nan(raw)

    def standardised(order: int) -> float:
        return density.central_moment(order)[1] / density.central_moment(2)[1] ** (order / 2)

    def statistics(self: Any, moments: str = "mv") -> tuple[float | None, ...]:
        finders = {
            "m": law.mean,
            "v": law.var,
            "s": lambda: standardised(3),
            "k": lambda: standardised(4) - 3,
        }
        return tuple(_or_nan(find) if key in moments else None for key, find in finders.items())

    def entropy(self: Any) -> float:
        return density.average(lambda x: -np.nan_to_num(np.log(law.pdf(x)), neginf=0))

    def expect(
        self: Any, func: Any = None, args: Any = (), loc: float = 0, lb: Any = None, ub: Any = None,
        conditional: bool = False, **_: Any,
    ) -> float:  # fmt: skip
        def within(k: Any) -> Any:
            return (k >= (-np.inf if lb is None else lb)) & (k <= (np.inf if ub is None else ub))

        total = density.average(lambda k: np.where(within(k), func(k) if func else k, 0))
        return total / density.average(within) if conditional else total

    # SciPy reads a distribution's shape parameters from the signatures of these.
    methods: dict[str, Any] = {
        "_pmf" if density.where.integer else "_pdf": lambda self, x: law.pdf(x),
        "_cdf": lambda self, x: law.cdf(x),
        "_sf": lambda self, x: law.sf(x),
        "_ppf": lambda self, q: law.quantile(q),
        "_munp": moment,
        "_isf": lambda self, q: density.with_mass_above(np.asarray(q, float)),
        "_stats": statistics,
        "_entropy": entropy,
    }
    if density.where.integer:
        kind = type("Derived", (stats.rv_discrete,), {**methods, "expect": expect})
    else:
        kind = type("Derived", (stats.rv_continuous,), methods)
    return kind(a=density.ends[0], b=density.ends[1])()


def _or_nan(find: Callable[[], Any]) -> float:
    try:
        return float(find())
    except (ImproperError, HeavyTailError):
        return np.nan
