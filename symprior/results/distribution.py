"""The distribution that a derivation has found.

This is its public face: it reads the arguments, keeps to the time limit, and picks the method.

    quantity                       formula                    numerical method
    pdf                            the density                `summaries.density`, if that is slow
    mean, var, sd                  `summaries.moments`        `summaries.density`
    cdf, sf, quantile, interval                               `summaries.density`
    region, mode                                              `summaries.density`, or `.summit`
    sample                                                    `draws`
    support, given, marginal       `support`, `fixing`, `marginals`

`_pdf` picks for the first row, and `moment_methods.by_either` for the second. Each imports what it
needs, as most derivations are only printed.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core import limits
from symprior.core.errors import ImproperError, RangeError, UndecidedError, guarded_methods
from symprior.core.model import Model
from symprior.core.nodes import DataSum
from symprior.core.parts import is_open, split
from symprior.core.pickling import Picklable
from symprior.core.symbols import symbol
from symprior.core.typed_form import typed
from symprior.families import common_families, plain
from symprior.families.members import Member
from symprior.printing.exported import exported, verdict
from symprior.results.finite_moments import MEAN, SD, VARIANCE, FiniteMoments, Statistic
from symprior.results.requirements import (
    normalised,
    require_numerical,
    require_one_variable,
    require_proper,
)
from symprior.results.support import support_of
from symprior.special.rounding import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from symprior.results.moment_methods import Moments, Outlook
    from symprior.results.summaries.density import Density
    from symprior.results.summaries.profile import Region
    from symprior.results.summaries.summary import Summary
    from symprior.results.summaries.to_scipy import Frozen

T = TypeVar("T")


_HIGHEST_DENSITY = ("highestdensity", "hdi", "hpd")
_DRAWS_FOR_MODE = 400


@guarded_methods
@dataclass(frozen=True, eq=False, repr=False)
class Distribution(Picklable):
    """A density with its support, as the `.distribution` of a result.

    Its methods take `**values` for any remaining symbols, as `given` does. Arrays for a symbol
    broadcast, and give arrays of floats. A density that is improper has no probabilities, and
    raises ImproperError.

    Examples
    --------
    >>> from symprior import posterior
    >>> law = posterior("y ~ Poisson(r)", "r ~ Gamma(a, 1)", data=[3]).distribution
    >>> law
    Gamma(shape=a + 3, rate=2)
    >>> law.mean(a=[1, 2])
    array([2. , 2.5])
    """

    model: Model
    propriety: Boolean | None = S.true  # None if it is not known
    member: Member | None = None
    timeout: float | None = field(default_factory=limits.in_force)  # of the verb that made it
    is_marginal: bool = False  # its integrals then have fewer digits
    finite_moments: FiniteMoments = field(default_factory=FiniteMoments)

    def __repr__(self) -> str:
        if self.member:
            arguments = ", ".join(f"{word}={typed(value)}" for word, value in self.params.items())
            return f"{self.name}({arguments})"
        variables = ", ".join(map(typed, self.model.variables))
        return f"Distribution({variables} ~ {typed(exported(self.model.density))})"

    @property
    def name(self) -> str | None:
        """The name of the family, or None.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> law.name
        'Beta'
        """
        return self.member.name if self.member else None

    @property
    def params(self) -> dict[str, Expr]:
        """The family's parameters in positional order. Without a family there are none.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> law.params
        {'a': 2, 'b': 1}
        """
        if self.member is None:
            return {}
        return {word: exported(value) for word, value in self.member.params.items()}

    @property
    def proper(self) -> bool | Boolean | None:
        """True, False, the condition for a finite mass, or None if that could not be decided.

        Examples
        --------
        >>> from symprior import jeffreys
        >>> jeffreys("y ~ Poisson(r)").distribution.proper
        False
        """
        return verdict(self.propriety)

    @property
    def support(self) -> sp.Set:
        """The values that the variables take, as a SymPy set.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> law.support
        Interval.open(0, 1)
        """
        return support_of(self.model)

    def given(self, /, **values: Any) -> Distribution:
        """The distribution with numbers for some of its symbols.

        Parameters
        ----------
        **values
            A number for each. A sample's raw values may stand for its statistics.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Poisson(r)", "r ~ Gamma(a, 1)", data=[3]).distribution
        >>> law.given(a=2)
        Gamma(shape=5, rate=2)
        """
        from symprior.results.fixing import Fixing

        if not values:
            return self
        fixing = Fixing(self.model, values)
        propriety = fixing.propriety(self.propriety)
        member = fixing.member(self.member)
        moments = self.finite_moments.changed(fixing.fixed)
        return replace(
            self, model=fixing.model(), propriety=propriety, member=member, finite_moments=moments
        )

    def marginal(self, name: str) -> Distribution:
        """The distribution of one variable of a joint density.

        Parameters
        ----------
        name : str
            The variable.

        Examples
        --------
        >>> from symprior import transform
        >>> joint = transform("(x, y) ~ exp(-y); 0 < x < y", "u = x; v = y").distribution
        >>> joint.marginal("v")
        Gamma(shape=2, rate=1)
        """
        from symprior.results.marginals import variable_named

        return self._marginal(variable_named(str(name), self._normalised))

    def pdf(self, x: Any, /, **values: Any) -> Array:
        """The density, or the mass, which is 0 outside the support.

        Parameters
        ----------
        x : float or array_like

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> law.pdf([0.25, 2])
        array([0.5, 0. ])
        """
        return self._each(values, Distribution._pdf, _floats(x))

    def cdf(self, x: Any, /, **values: Any) -> Array:
        """P(X ≤ x).

        Parameters
        ----------
        x : float or array_like

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> print(f"{law.cdf(0.5):.6g}")
        0.25
        """
        return self._each(values, lambda law, x: law._density.tail(x, above=False), _floats(x))

    def sf(self, x: Any, /, **values: Any) -> Array:
        """P(X > x), with all its digits in a far tail.

        Parameters
        ----------
        x : float or array_like

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> print(f"{law.sf(0.5):.6g}")
        0.75
        """
        return self._each(values, lambda law, x: law._density.tail(x, above=True), _floats(x))

    def quantile(self, probability: Any, /, **values: Any) -> Array:
        """The least x with cdf(x) ≥ probability.

        Parameters
        ----------
        probability : float or array_like
            From 0 to 1.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> law.quantile([0.25, 0.81])
        array([0.5, 0.9])
        """
        return self._each(values, lambda law, q: law._density.quantile(q), _levels(probability))

    def interval(
        self, /, mass: float = 0.95, kind: str = "equal-tailed", **values: Any
    ) -> tuple[Array, Array]:
        """A credible interval.

        Parameters
        ----------
        mass : float
            The probability that it holds.
        kind : {"equal-tailed", "highest-density"}

        Returns
        -------
        low, high : float or ndarray

        Raises
        ------
        UndecidedError
            If the region of highest density is not one interval.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> [round(end, 6) for end in law.interval(0.75, kind="highest-density")]
        [0.5, 1.0]
        """
        from symprior.results.summaries.density import Density

        kind = plain(kind).replace("-", "").replace(" ", "")
        if kind not in ("equaltailed", *_HIGHEST_DENSITY):
            raise RangeError("Give kind='equal-tailed' or 'highest-density'.")
        find = Density.shortest if kind in _HIGHEST_DENSITY else Density.equal_tailed
        mass = _mass(mass)
        ends = self._each(values, lambda law: find(law._density, mass))
        if isinstance(ends, tuple):
            return ends
        return ends[..., 0], ends[..., 1]

    def region(self, /, mass: float = 0.95, **values: Any) -> Region | Array:
        """The region of highest density. Point masses are taken first.

        Parameters
        ----------
        mass : float
            The probability that it holds.

        Returns
        -------
        list of (low, high)
            From left to right.

        Examples
        --------
        >>> from symprior import transform
        >>> law = transform("x ~ 0.5 U(0, 1) + 0.5 U(2, 6)", "y = x").distribution
        >>> [(round(low, 6), round(high, 6)) for low, high in law.region(0.75)]
        [(0.0, 1.0), (2.0, 4.0)]
        """
        mass = _mass(mass)
        return self._each(values, lambda law: law._density.region(mass))

    def mode(self, /, **values: Any) -> float | tuple[float, ...] | Array:
        """Where the density is highest, or the heaviest point mass.

        Returns
        -------
        float, or a tuple of them for a joint density

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> law.mode()
        1.0
        """
        return self._each(values, lambda law: law._mode())

    def sample(self, size: Any = None, /, *, seed: Any = None, **values: Any) -> Array:
        """Independent draws.

        Parameters
        ----------
        size : int or tuple of int, optional
            How many. Without it there is one.
        seed : int or numpy.random.Generator, optional

        Returns
        -------
        float or ndarray
            The variables of a joint density fill the last axis.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> print(f"{law.sample(10_000, seed=0).mean():.1f}")
        0.7
        """
        if symbol("size") not in self.model.parameters:
            size = values.pop("size", size)
        shape = shape_of_draws(size)
        generator = np.random.default_rng(seed)

        def draw(law: Distribution) -> Array:
            draws = law._draws(int(np.prod(shape)), generator)
            return draws.reshape(shape + draws.shape[1:])[()]

        return self._each(values, draw)

    def mean(self, /, **values: Any) -> Expr | Array:
        """The mean.

        Returns
        -------
        Expr
            Exact where there is a closed form. A Piecewise says where it exists, if not always.

        Raises
        ------
        ImproperError
            If it does not exist.
        UndecidedError
            If it has no closed form, and a tail falls too slowly for quadrature.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> law.mean()
        2/3
        """
        return self._statistic(MEAN, values)

    def var(self, /, **values: Any) -> Expr | Array:
        """The variance. It returns and raises as `mean` does.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> law.var()
        1/18
        """
        return self._statistic(VARIANCE, values)

    def sd(self, /, **values: Any) -> Expr | Array:
        """The standard deviation. It returns and raises as `mean` does.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> law.sd()
        sqrt(2)/6
        """
        return self._statistic(SD, values)

    def summary(self, /, mass: float = 0.95, **values: Any) -> Summary:
        """Each variable's mean, sd, median and equal-tailed interval.

        Parameters
        ----------
        mass : float
            The probability in each interval.

        Returns
        -------
        Summary
            It prints as a table, and has a row for each variable, by name.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> law.summary(0.5)
                mean         sd     median      50% interval
        p   0.666667   0.235702   0.707107   (0.5, 0.866025)
        """
        from symprior.data.meaning.sweeps import arrays_among

        if arrays_among(values, self.model.domain):
            raise RangeError(
                "A summary takes one value for each symbol. The other methods take arrays."
            )
        return self._each(values, lambda law: law._summary(mass))

    def to_scipy(self, /, **values: Any) -> Frozen:
        """A frozen distribution of `scipy.stats`: SciPy's own family if it has one.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> frozen = law.to_scipy()
        >>> frozen.dist.name, frozen.args
        ('beta', (2.0, 1.0))
        """
        from symprior.results.summaries.to_scipy import derived, own_family

        law = self.given(**values)
        require_numerical(law._normalised)
        return own_family(law.member) or derived(law, law._density)

    def plot(self, ax: Axes | None = None, **keywords: Any) -> Axes:
        """Draw the density, and return the axes.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Without it, a new figure is made.
        **keywords
            Values for symbols, or matplotlib's own for a line.

        Examples
        --------
        >>> from symprior import posterior
        >>> law = posterior("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1]).distribution
        >>> from matplotlib.figure import Figure
        >>> law.plot(Figure().subplots(), color="black").get_xlabel()
        '$p$'
        """
        from symprior.results.plots import Curve, Picture

        return Picture((Curve(self),)).draw(ax, keywords)

    @property
    def is_numerical(self) -> bool:
        """Whether it is one distribution, with a number for each symbol."""
        return not self.model.parameters

    @property
    def has_matrices(self) -> bool:
        """For verbs: whether it cannot be a model of scalars."""
        return False

    def without_indices(self) -> Distribution:
        """For verbs: the same distribution, in a form that other verbs can start from."""
        return self

    # The time limit, and values for symbols

    def _limited(self, work: Callable[[], T]) -> T:
        return limits.unless_limited(self.timeout, work)

    def _each(self, values: Mapping[str, Any], find: Callable[..., Any], *points: Array) -> Any:
        """find(law, *points), for the law at these values, or at each combination of them."""
        from symprior.data.meaning.sweeps import arrays_among
        from symprior.results.broadcasting import broadcast

        swept = arrays_among(values, self.model.domain)
        fix = partial(self.given, **values)
        if swept:
            return self._limited(lambda: broadcast(find, fix, swept, points))
        return self._limited(lambda: find(fix(), *points))

    # What is worked out once. A pickle leaves it behind.

    @cached_property
    def _normalised(self) -> Model:
        require_proper(self.propriety)
        return normalised(self.model)

    @cached_property
    def _density(self) -> Density:
        from symprior.results.summaries.density import Density

        require_numerical(self._normalised)
        return Density(self._normalised, self.is_marginal)

    @cached_property
    def _moments(self) -> Moments:
        from symprior.results.moment_methods import Moments

        require_one_variable(self._normalised)
        return Moments(self._normalised, lambda: self._density)

    @cached_property
    def _outlook(self) -> Outlook:
        from symprior.results.moment_methods import outlook_for

        return outlook_for(self.model.density, is_named=self.member is not None)

    @cached_property
    def _marginals(self) -> dict[Symbol, Distribution]:
        return {}

    # The method for each quantity

    def _marginal(self, x: Symbol) -> Distribution:
        from symprior.results.marginals import marginal_of

        def derive() -> Distribution:
            marginal = marginal_of(self._normalised, [x])
            member = marginal.member(prefer=common_families())
            return replace(self, model=marginal.model, member=member, is_marginal=True)

        if len(self.model.variables) == 1:
            return self
        if x not in self._marginals:
            self._marginals[x] = self._limited(derive)
        return self._marginals[x]

    def _pdf(self, points: Array) -> Array:
        from symprior.evaluation.floats.lambdified import Function

        model = self._normalised
        require_numerical(model)
        (x,) = model.variables
        formula = Function(model.density, model.domain, [x], density=True)
        _, kernel = split(model.density, x)
        is_slow = is_open(kernel) or kernel.has(DataSum)
        if not is_slow or model.domain[x].atoms:
            return formula(points)
        heights = np.array(self._density.pdf(points))
        is_beyond_table = np.isnan(heights)
        heights[is_beyond_table] = formula(points[is_beyond_table])
        return heights[()]

    def _mode(self) -> float | tuple[float, ...]:
        from symprior.results.summaries.summit import joint_mode

        if len(self.model.variables) == 1:
            return self._density.mode()
        return joint_mode(self._normalised, self._draws(_DRAWS_FOR_MODE, np.random.default_rng(0)))

    def _draws(self, count: int, generator: np.random.Generator) -> Array:
        from symprior.results.draws import draws_from

        return draws_from(self._normalised, lambda x: self._marginal(x)._density, count, generator)

    def _statistic(self, statistic: Statistic, values: Mapping[str, Any]) -> Expr | Array:
        from symprior.data.meaning.sweeps import arrays_among
        from symprior.results.moment_methods import by_either

        def one_by_one() -> Expr | Array:
            return self._each(values, lambda law: law._exported(statistic))

        swept = arrays_among(values, self.model.domain)
        if not swept:
            return one_by_one()

        def by_formula() -> Array:
            law = self.given(**{name: v for name, v in values.items() if name not in swept})
            return law._moments.swept(statistic, swept)

        # Where a moment does not exist at one of the values, a formula has NaN and goes on.
        refusals = (UndecidedError, ImproperError)
        return self._limited(lambda: by_either(self._outlook, by_formula, one_by_one, refusals))

    def _exported(self, statistic: Statistic) -> Expr:
        self.finite_moments.require(self._normalised.variables, statistic)
        value, condition = self._moments.value(statistic, self._outlook)
        if condition == S.true:
            return exported(value)
        return sp.Piecewise((exported(value), exported(condition)), (S.NaN, True))

    def _summary(self, mass: Any) -> Summary:
        from symprior.results.summaries.summary import summarised

        marginals = {x.name: self._marginal(x) for x in self._normalised.variables}
        return summarised(marginals, _mass(mass))


def _floats(points: Any) -> Array:
    try:
        return np.asarray(points, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise RangeError(f"Give a number or an array of numbers, not {points!r:.40}.") from None


def _levels(probability: Any) -> Array:
    levels = _floats(probability)
    if not np.all((levels >= 0) & (levels <= 1)):
        raise RangeError("A probability must lie between 0 and 1.")
    return levels


def _mass(mass: Any) -> float:
    if np.ndim(mass) or not 0 < _floats(mass) < 1:
        raise RangeError("Give one mass between 0 and 1.")
    return float(_floats(mass))


def shape_of_draws(size: Any) -> tuple[int, ...]:
    if size is None:
        return ()
    shape = tuple(np.atleast_1d(size))
    if not all(isinstance(n, int | np.integer) and n >= 0 for n in shape):
        raise RangeError(f"size must be a whole number, or several, not {size!r:.40}.")
    return shape
