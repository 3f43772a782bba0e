"""A distribution as scipy.stats has it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symprior.core.errors import ImproperError, UndecidedError
from symprior.families import by_name, plain
from symprior.notation.templates import scipy_call, template
from symprior.recognition import Named
from symprior.summaries.density import Density


def own_family(named: Named | None) -> Any:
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
        return _or_nan(lambda: density.average(lambda x: x**order))

    def mean_and_variance(self: Any) -> tuple[float, float, None, None]:
        return _or_nan(law.mean), _or_nan(law.var), None, None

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
        "_stats": mean_and_variance,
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
    except (ImproperError, UndecidedError):
        return np.nan
