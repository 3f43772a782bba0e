"""The distribution that a derivation has found."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.regions import innermost
from symprior.calculus.equations.removable import at_values
from symprior.calculus.equations.solving import smooth_pieces
from symprior.calculus.integrals.integration import closed_form
from symprior.calculus.integrals.iterated import iterated
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, NotationError, UndecidedError, guarded_methods
from symprior.core.expressions import is_open, point_masses, size, split, substitute, typed
from symprior.core.model import Model
from symprior.core.nodes import Aggregate, DataSum, bound, free
from symprior.core.pickling import Picklable
from symprior.core.ranges import Range
from symprior.core.symbols import fresh, symbol
from symprior.data.evaluation import wanted
from symprior.data.ranges import facts_on, pinned, require_all
from symprior.data.sweeps import arrays_among, swept_through
from symprior.data.values import Values
from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.floats.lambdified import Function, RangeError, argument_name
from symprior.families import plain
from symprior.families.recognition import Member, recognise
from symprior.notation.spelling import name_among
from symprior.printing.exported import exported
from symprior.results.plots import Curve, Picture
from symprior.results.summaries import moments, peers
from symprior.results.summaries.density import Density
from symprior.results.summaries.joint import conditional_draws, summit
from symprior.results.summaries.overview import Summary

T = TypeVar("T")


def tail(model: Model, upper: bool) -> tuple[Expr, Symbol, Domain]:
    """P(x ≤ t), or P(x > t), as a formula in a new symbol t inside the support."""
    (x,), where = model.variables, model.domain[model.variables[0]]
    t = fresh("tsc", model.domain.ranges)
    domain = model.domain.with_ranges({t: where.interior})
    part = (
        Range(t + int(where.integer), where.upper, where.integer)
        if upper
        else Range(where.lower, t, where.integer)
    )
    large = any(
        n.is_number and n > 1e5 for n in model.density.atoms()
    )  # there quadrature is quicker
    found = (
        None
        if where.integer or large
        else closed_form(model.density, x, domain.with_ranges({x: part}))
    )
    value = (
        tidy(found.value, domain)
        if found and domain.truth(found.enough & found.needs)
        else part.total(model.density, x)
    )
    masses = point_masses(model.density, x, where.atoms, where.atoms_apart)
    for atom, mass in zip(where.atoms, masses, strict=True):
        value += sp.Piecewise((mass, atom > t if upper else atom <= t), (0, True))
    return value, t, domain


@guarded_methods
@dataclass(frozen=True, eq=False, repr=False)
class Distribution(Picklable):
    """A density with its support. Its methods take values for its symbols by keyword."""

    model: Model
    propriety: Any = S.true  # None if it is not known
    member: Member | None = None
    timeout: float | None = field(default_factory=limits.in_force)  # of the verb that made it
    is_marginal: bool = False  # its integrals then have fewer digits

    @property
    def name(self) -> str | None:
        return self.member.name if self.member else None

    @property
    def params(self) -> dict[str, Expr]:
        return (
            {name: exported(value) for name, value in self.member.params.items()}
            if self.member
            else {}
        )

    @property
    def proper(self) -> Any:
        """True, False, the condition for a finite mass, or None if that could not be decided."""
        if self.propriety is None:
            return None
        return (
            bool(self.propriety)
            if self.propriety in (S.true, S.false)
            else exported(self.propriety)
        )

    @property
    def support(self) -> sp.Set:
        model, domain = self.model, self.model.domain
        if model.image_of:
            source, g = model.image_of
            return sp.ImageSet(
                sp.Lambda(exported(source.variables[0]), exported(g)), Distribution(source).support
            )
        if len(model.variables) > 1:
            tests = [
                exported(c)
                for x in model.variables
                if domain[x].symbols & {*model.variables}
                for c in domain[x].conditions(x)
            ]
            box = [
                replace(Range(), integer=domain[x].integer)
                if domain[x].symbols & {*model.variables}
                else domain[x]
                for x in model.variables
            ]
            return sp.ConditionSet(
                sp.Tuple(*map(exported, model.variables)),
                sp.And(*tests),
                sp.ProductSet(*(r.as_set() for r in box)),
            )
        (x,) = model.variables
        gaps = isinstance(model.density, sp.Piecewise) and any(
            value == 0 for value, _ in model.density.args
        )
        if gaps and not domain[x].integer and not domain[x].atoms:
            return sp.Union(
                *(where.as_set() for where, f in smooth_pieces(model.density, x, domain) if f != 0)
            )
        return domain[x].as_set()

    def __repr__(self) -> str:
        if self.member:
            return f"{self.name}({', '.join(f'{k}={typed(v)}' for k, v in self.params.items())})"
        return (
            f"Distribution({typed(list(self.model.variables))[1:-1]} ~ "
            f"{typed(exported(self.model.density))})"
        )

    def given(self, /, **values: Any) -> "Distribution":
        """With numbers for some symbols. A sample's raw values may stand for its statistics."""
        if not values:
            return self
        model = self.model
        read = Values.read(values, model.domain, model.variables, model.density, at_points=False)
        fixed = read.numbers

        def at_numbers(expr: Any) -> Any:
            return substitute(read.summed(expr, partly=False), fixed)

        condition = None if self.propriety is None else at_numbers(self.propriety)
        if condition != S.false:  # the facts include that condition, and then it is the answer
            require_all(facts_on(model.domain, fixed), fixed)
        domain = pinned(model.domain, fixed).assuming(sp.And(*read.needs))
        named = self.member and replace(
            self.member,
            params={name: at_numbers(value) for name, value in self.member.params.items()},
            label=read.summed(self.member.label, partly=False).xreplace(fixed),
        )
        density = at_values(read.summed(model.density, partly=False), fixed, model.domain)
        conventions = replace(model.conventions, decimals=False)
        fixed_model = replace(model.with_density(density), domain=domain, conventions=conventions)
        return replace(self, model=fixed_model, propriety=condition, member=named)

    def marginal(self, name: str) -> "Distribution":
        """The distribution of one variable of a joint density."""
        model = self._normalised()
        name = name_among(str(name), [x.name for x in model.variables])
        kept = [x for x in model.variables if name in (x.name, argument_name(x))]
        if not kept:
            raise NotationError(
                f"{name} is not one of the variables {typed(list(model.variables))}."
            )
        if len(model.variables) == 1:
            return self
        if kept[0] not in self._marginals:
            self._marginals[kept[0]] = self._limited(lambda: self._marginal(model, kept))
        return self._marginals[kept[0]]

    @cached_property
    def _marginals(self) -> dict[Symbol, "Distribution"]:
        return {}

    def _marginal(self, model: Model, kept: list[Symbol]) -> "Distribution":
        others = [x for x in model.variables if x not in kept]
        domain = innermost(others, kept, model.domain)[0]
        constant, kernel = split(model.density, *model.variables)
        aside, constant = (constant, S.One) if is_open(constant) else (S.One, constant)
        found = iterated(constant * kernel, others, domain.inside(*kept), exists=True)
        is_single = len(kept) == 1 and not found.value.has(DataSum)
        named = (
            recognise(found.value, kept[0], domain, COMMON, model.conventions)
            if is_single
            else None
        )
        marginal = Model.of(tuple(kept), aside * found.value, domain, normalised=True)
        return replace(
            self,
            model=replace(marginal, conventions=model.conventions),
            member=named,
            is_marginal=True,
        )

    def _limited(self, work: Callable[[], T]) -> T:
        return limits.unless_limited(self.timeout, work)

    def _normalised(self) -> Model:
        if self.propriety is None:
            raise UndecidedError(
                "It is not known whether this density is proper, so it has no probabilities."
            )
        if self.propriety == S.false:
            raise ImproperError("This density is improper, so it has no probabilities or moments.")
        model = self.model
        return (
            model
            if model.normalised
            else replace(
                model.with_density(model.density / model.total(model.density)), normalised=True
            )
        )

    def _single(self, numbers: bool = True) -> tuple[Model, Symbol]:
        model = self._normalised()
        if len(model.variables) > 1:
            raise NotationError(
                "This is a joint density. Take a marginal first: "
                f".marginal({model.variables[0].name!r})."
            )
        if model.image_of and numbers:
            raise UndecidedError(
                "This variable takes scattered values. Use the distribution of the whole numbers "
                "that it comes from."
            )
        summed = (y for node in model.density.atoms(Aggregate) for y in bound(node))
        if numbers and (symbols := [*model.parameters, *model.domain.ordered(summed)]):
            raise NotationError(
                f"Give a number for each symbol, by keyword: {wanted(symbols, model.domain)}."
            )
        return model, model.variables[0]

    @cached_property
    def _density(self) -> Density:
        return Density(self._single()[0], self.is_marginal)

    def _each(self, values: dict[str, Any], find: Callable[..., Any], *points: Array) -> Any:
        """find(law, *points), where arrays for the symbols broadcast with the points."""
        swept = arrays_among(values, self.model.domain)
        if not swept:
            return self._limited(lambda: find(self.given(**values), *points))
        arrays = np.broadcast_arrays(*swept.values(), *points)
        laws: dict[tuple[Any, ...], Distribution] = {}
        found = np.empty(arrays[0].shape, object)

        def fill() -> None:
            for place in np.ndindex(found.shape):
                key = tuple(array[place].item() for array in arrays[: len(swept)])
                if key not in laws:
                    laws[key] = self.given(**{**values, **dict(zip(swept, key, strict=True))})
                found[place] = find(
                    laws[key], *(np.asarray(a[place]) for a in arrays[len(swept) :])
                )

        self._limited(fill)
        if any(isinstance(item, list) for item in found.flat):
            return found
        return np.array(found.tolist(), dtype=float)

    def pdf(self, x: Any, /, **values: Any) -> Any:
        """The density, or the mass, which is 0 outside the support."""
        return self._each(values, Distribution._pdf, _floats(x))

    def _pdf(self, x: Array) -> Any:
        model, variable = self._single()
        function = Function(model.density, model.domain, [variable], density=True)
        kernel = split(model.density, variable)[1]
        if not (is_open(kernel) or kernel.has(DataSum)) or model.domain[variable].atoms:
            return function(x)
        found = np.array(self._density.pdf(x))
        found[np.isnan(found)] = function(x[np.isnan(found)])
        return found[()]

    def cdf(self, x: Any, /, **values: Any) -> Any:
        """P(X ≤ x)."""
        return self._each(values, lambda law, x: law._density.tail(x, above=False), _floats(x))

    def sf(self, x: Any, /, **values: Any) -> Any:
        """P(X > x), with all its digits in a far tail."""
        return self._each(values, lambda law, x: law._density.tail(x, above=True), _floats(x))

    def quantile(self, probability: Any, /, **values: Any) -> Any:
        """The least x with cdf(x) ≥ probability."""
        probability = _floats(probability)
        if not np.all((probability >= 0) & (probability <= 1)):
            raise RangeError("A probability must lie between 0 and 1.")
        return self._each(values, lambda law, q: law._density.quantile(q), probability)

    def interval(self, /, mass: float = 0.95, kind: str = "equal-tailed", **values: Any) -> Any:
        """The ends of the "equal-tailed" or the "highest-density" interval."""
        key = plain(kind).replace("-", "").replace(" ", "")
        if key not in ("equaltailed", "highestdensity", "hdi", "hpd"):
            raise RangeError("Give kind='equal-tailed' or 'highest-density'.")
        find = Distribution._equal_tailed if key == "equaltailed" else Distribution._shortest
        ends = self._each(values, find, _mass(mass))
        return ends if isinstance(ends, tuple) else (ends[..., 0], ends[..., 1])

    def _equal_tailed(self, mass: Array) -> tuple[float, float]:
        return self._density.central(float(mass))

    def _shortest(self, mass: Array) -> tuple[float, float]:
        first, *others = self._density.region(float(mass))
        if others:
            raise UndecidedError(
                f"The region of highest density has {len(others) + 1} parts, so it is not one "
                "interval. Use .region() for them all."
            )
        return first

    def region(self, /, mass: float = 0.95, **values: Any) -> Any:
        """The region of highest density, as a list of (low, high). Point masses are taken first."""
        return self._each(values, lambda law, m: law._density.region(float(m)), _mass(mass))

    def mode(self, /, **values: Any) -> Any:
        """Where the density is highest, or the heaviest point mass. A tuple for a joint density."""
        return self._each(values, Distribution._mode)

    def _mode(self) -> Any:
        model = self._normalised()
        if len(model.variables) == 1:
            return self._density.mode()
        draws = self._draws(400, np.random.default_rng(0)).T
        kernel = split(model.density, *model.variables)[1]
        log_density = Function(kernel, model.domain, model.variables, density=True, log=True)
        if any(model.domain[x].integer for x in model.variables):
            raise UndecidedError("A joint mode needs continuous variables. Take a marginal first.")
        return summit(log_density, draws)

    def sample(self, size: Any = None, /, *, seed: Any = None, **values: Any) -> Any:
        """Independent draws. The variables of a joint density fill the last axis."""
        size = values.pop("size", size) if symbol("size") not in self.model.parameters else size
        shape = () if size is None else tuple(np.atleast_1d(size))
        if not all(isinstance(n, int | np.integer) and n >= 0 for n in shape):
            raise RangeError(f"size must be a whole number, or several, not {size!r:.40}.")
        generator = np.random.default_rng(seed)

        def draw(law: Distribution) -> Array:
            draws = law._draws(int(np.prod(shape)), generator)
            return draws.reshape(shape + draws.shape[1:])[()]

        return self._each(values, draw)

    def _draws(self, count: int, generator: np.random.Generator) -> Array:
        model = self._normalised()
        if model.image_of:
            source, g = model.image_of
            wholes = Distribution(source)._draws(count, generator)
            return Function(g, source.domain, source.variables)(wholes)
        if len(model.variables) == 1:
            return self._density.draws(count, generator)
        first, *later = sorted(model.nested, key=lambda x: not model.domain[x].integer)
        drawn = {first: self.marginal(first.name)._draws(count, generator)}
        if model.domain[first].integer:
            return self._given_each(first, drawn[first], generator)
        for k, x in enumerate(later, 1):
            law = self._marginal(model, [first, *later[:k]]).model if later[k:] else model
            if law.domain[x].atoms:
                raise UndecidedError(f"Draws of {x} given the others cannot have point masses.")
            kernel = split(law.density, x)[1]
            drawn[x] = conditional_draws(kernel, law, x, drawn, generator.random(count))
        return np.column_stack([drawn[x] for x in model.variables])

    def _given_each(self, x: Symbol, wholes: Array, generator: np.random.Generator) -> Array:
        """Draws of all the variables, from those of one that takes whole numbers."""
        model = self._normalised()
        others = tuple(y for y in model.variables if y != x)
        domain, found = (
            innermost(list(others), [x], model.domain)[0],
            np.empty((len(wholes), len(others))),
        )
        for value in np.unique(wholes):
            fixed, chosen = {x: sp.Integer(int(value))}, wholes == value
            given = Model.of(
                others, substitute(model.density, fixed), pinned(domain, fixed), normalised=True
            )
            draws = Distribution(given)._draws(int(chosen.sum()), generator)
            found[chosen] = draws.reshape(-1, len(others))
        return np.insert(found, model.variables.index(x), wholes, axis=1)

    def mean(self, /, **values: Any) -> Any:
        """Exact where there is a closed form. A Piecewise says where it exists, if not always."""
        return self._moment(values, order=1)

    def var(self, /, **values: Any) -> Any:
        return self._moment(values, order=2)

    def sd(self, /, **values: Any) -> Any:
        return self._moment(values, order=2, power=S.Half)

    def _moment(self, values: dict[str, Any], order: int, power: Expr = S.One) -> Any:
        swept = arrays_among(values, self.model.domain)
        if swept and not self._is_unwieldy:
            fixed = self.given(**{name: v for name, v in values.items() if name not in swept})
            value, condition = self._limited(lambda: fixed._closed(order))
            if not is_open(value):
                formula = sp.Piecewise((value**power, condition), (S.NaN, True))
                return self._limited(lambda: swept_through(formula, fixed.model, swept))
        return self._each(values, lambda law: law._exported_moment(order, power))

    @property
    def _is_unwieldy(self) -> bool:
        """Whether a search for a closed moment would be long, and most likely vain."""
        density = self.model.density
        return not self.member and (is_open(density) or density.has(DataSum) or size(density) > 150)

    @cached_property
    def _closed_moments(self) -> dict[int, moments.Moment]:
        return {}

    def _closed(self, order: int) -> moments.Moment:
        if order not in self._closed_moments:
            model = self._single(numbers=False)[0]
            self._closed_moments[order] = (moments.mean if order == 1 else moments.variance)(model)
        return self._closed_moments[order]

    def _exported_moment(self, order: int, power: Expr) -> Expr:
        model = self._single(numbers=False)[0]
        is_numerical = not (model.parameters or model.image_of or model.density.has(Aggregate))
        if not (is_numerical and self._is_unwieldy):
            value, condition = self._closed(order)
            value = value**power if is_open(value) else sp.piecewise_fold(value**power)
            value = value if is_open(value) else tidy(value, model.domain.assuming(condition))
            if condition != S.true:
                return sp.Piecewise((exported(value), exported(condition)), (S.NaN, True))
            is_long = any(n.is_number and not n.is_Rational and n > 5000 for n in value.atoms())
            if free(value) or not (is_long or is_open(value)):
                return exported(value)
            if not (is_open(value) and is_numerical):
                return sp.Float(str(Function(value, Domain(), digits=17)()), 15)
        try:
            number = self._density.mean() if order == 1 else self._density.sd()
        except UndecidedError:
            if not model.density.has(DataSum):
                moments.require_existence(model, order, ("mean", "variance")[order - 1])
            raise
        return sp.Float(number, 15) ** (order * power)

    def summary(self, /, mass: float = 0.95, **values: Any) -> Summary:
        """Each variable's mean, sd, median and equal-tailed interval. It prints as a table."""
        if arrays_among(values, self.model.domain):
            raise RangeError(
                "A summary takes one value for each symbol. The other methods take arrays."
            )

        def rows() -> Summary:
            fixed = self.given(**values)
            laws = {x.name: fixed.marginal(x.name) for x in fixed.model.variables}
            return Summary.of(laws, float(_mass(mass)))

        return self._limited(rows)

    def to_scipy(self, /, **values: Any) -> Any:
        """A frozen scipy.stats distribution: SciPy's own family if it has one."""
        fixed = self.given(**values)
        fixed._single()
        return peers.own_family(fixed.member) or peers.derived(fixed, fixed._density)

    def plot(self, ax: Any = None, **keywords: Any) -> Any:
        """Draw it, and return the axes. Keywords are values for symbols, or matplotlib's own."""
        return Picture((Curve(self),)).draw(ax, keywords)


def _floats(points: Any) -> Any:
    try:
        return np.asarray(points, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise RangeError(f"Give a number or an array of numbers, not {points!r:.40}.") from None


def _mass(mass: Any) -> Array:
    if np.ndim(mass) or not 0 < _floats(mass) < 1:
        raise RangeError("Give one mass between 0 and 1.")
    return _floats(mass)


# What an update usually leads to, and is called, even where a rarer family fits too.
COMMON = ("Beta", "Gamma", "Normal", "InverseGamma", "StudentT", "BetaBinomial", "NegativeBinomial")
