"""The distribution that a derivation has found."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.integration import closed_form, integrate
from symprior.calculus.joint import iterated
from symprior.calculus.regions import innermost
from symprior.calculus.removable import at_values
from symprior.calculus.solving import smooth_pieces
from symprior.calculus.tidy import tidy
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, NotationError, UndecidedError, guarded_methods
from symprior.core.expressions import is_open, point_masses, substitute, typed
from symprior.core.model import Model
from symprior.core.nodes import Aggregate, bound, free, fresh
from symprior.core.ranges import Range
from symprior.data.evaluation import wanted
from symprior.data.ranges import facts_on, pinned, require_all
from symprior.data.values import Values
from symprior.families import by_name, plain
from symprior.notation.spelling import name_among
from symprior.notation.templates import scipy_call, template
from symprior.numeric.function import Function, RangeError, argument_name
from symprior.numeric.quantiles import continuous_quantile, discrete_quantile, shortest_interval
from symprior.plots import Curve, Picture
from symprior.precise.point import Point
from symprior.printing.exported import exported
from symprior.recognition import Named, recognise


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
class Distribution:
    """A density with its support. Its methods take values for its symbols by keyword."""

    model: Model
    propriety: Any = S.true  # None if it is not known
    named: Named | None = None
    timeout: float | None = field(default_factory=limits.in_force)  # of the verb that made it

    @property
    def name(self) -> str | None:
        return self.named.name if self.named else None

    @property
    def params(self) -> dict[str, Expr]:
        return (
            {name: exported(value) for name, value in self.named.params.items()}
            if self.named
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
        if self.named:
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
        read = Values.read(values, model.domain, model.variables, at_points=False)
        fixed = read.numbers

        def at_numbers(expr: Any) -> Any:
            return substitute(read.summed(expr, partly=False), fixed)

        condition = None if self.propriety is None else at_numbers(self.propriety)
        if condition != S.false:  # the facts include that condition, and then it is the answer
            require_all(facts_on(model.domain, fixed), fixed)
        domain = pinned(replace(model.domain, decimals=False), fixed).assuming(sp.And(*read.needs))
        named = self.named and replace(
            self.named,
            params={name: at_numbers(value) for name, value in self.named.params.items()},
            label=read.summed(self.named.label, partly=False).xreplace(fixed),
        )
        density = at_values(read.summed(model.density, partly=False), fixed, model.domain)
        return Distribution(
            replace(model, density=density, domain=domain), condition, named, self.timeout
        )

    def marginal(self, name: str) -> "Distribution":
        """The distribution of one variable of a joint density."""
        model = self._normalised()
        name = name_among(str(name), [x.name for x in model.variables])
        kept = [x for x in model.variables if name in (x.name, argument_name(x))]
        if not kept:
            raise NotationError(
                f"{name} is not one of the variables {typed(list(model.variables))}."
            )
        others = [x for x in model.variables if x not in kept]

        def work() -> Distribution:
            domain = innermost(others, kept, model.domain)[0]
            found = iterated(model.density, others, domain.inside(*kept), exists=True)
            named = recognise(found.value, kept[0], domain, COMMON)
            marginal = Model((kept[0],), found.value, domain, normalised=True)
            return replace(self, model=marginal, named=named)

        return limits.unless_limited(self.timeout, work) if others else self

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
            else replace(model, density=model.density / model.total(model.density), normalised=True)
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
    def _ends(self) -> tuple[float, float]:
        model, x = self._single()
        return float(Point({})(model.domain[x].lower)), float(Point({})(model.domain[x].upper))

    @cached_property
    def _tails(self) -> list[Callable[..., Any]]:
        (model, x), (lower, upper) = self._single(), self._ends

        def function(above: bool) -> Callable[..., Any]:
            value, t, domain = limits.unless_limited(self.timeout, lambda: tail(model, above))
            inner = Function(value, domain.with_ranges({t: Range()}), [t])

            def at(points: Any) -> Any:
                points = np.floor(points) if domain[x].integer else np.asarray(points, float)
                inside = (points >= lower) & (points < upper) & np.isfinite(points)
                result = np.where(np.isnan(points), np.nan, (points >= upper) != above)
                result[inside] = np.clip(inner(np.asarray(points)[inside]), 0, 1)
                return result[()]

            return at

        return [function(False), function(True)]

    def pdf(self, x: Any, /, **values: Any) -> Any:
        """The density, or the mass, which is 0 outside the support."""
        model = self.given(**values)._single()[0]
        return Function(model.density, model.domain, model.variables, density=True)(_floats(x))

    def cdf(self, x: Any, /, **values: Any) -> Any:
        return self.given(**values)._tails[0](_floats(x))

    def sf(self, x: Any, /, **values: Any) -> Any:
        """P(X > x), with all its digits in a far tail."""
        return self.given(**values)._tails[1](_floats(x))

    def quantile(self, probability: Any, /, **values: Any) -> Any:
        """The least x with cdf(x) ≥ probability."""
        fixed = self.given(**values)
        model, x = fixed._single()
        probability = _floats(probability)
        if not np.all((probability >= 0) & (probability <= 1)):
            raise RangeError("A probability must lie between 0 and 1.")
        search = discrete_quantile if model.domain[x].integer else continuous_quantile
        return np.vectorize(lambda q: search(q, fixed.cdf, fixed.sf, fixed._ends), otypes=[float])(
            probability
        )[()]

    def interval(
        self, mass: float = 0.95, kind: str = "equal-tailed", **values: Any
    ) -> tuple[float, float]:
        """The "equal-tailed" or the "highest-density" (shortest) interval."""
        fixed, key = self.given(**values), plain(kind).replace("-", "").replace(" ", "")
        if not 0 < _floats(mass) < 1 or key not in ("equaltailed", "highestdensity", "hdi", "hpd"):
            raise RangeError(
                "Give a mass between 0 and 1, and kind='equal-tailed' or 'highest-density'."
            )
        if key == "equaltailed":
            return float(fixed.quantile((1 - mass) / 2)), float(fixed.quantile((1 + mass) / 2))
        model, x = fixed._single()
        density = Function(model.density, model.domain, [x], density=True)
        return shortest_interval(mass, fixed.quantile, fixed.cdf, density, model.domain[x].integer)

    def _moment(self, body: Callable[[Expr], Expr], what: str) -> Expr:
        model, x = self._single(numbers=False)
        model, value = model.image_of or (model, x)
        # Where the mass itself had no closed form, a search for the moment's is long and vain.
        is_numerical = is_open(model.density) and not model.parameters
        integrand = body(value) * model.density
        found = integrate(integrand, model.variables[0], model.domain, value=not is_numerical)
        if found.condition == S.false and found.argument:
            raise ImproperError(
                f"The {what} does not exist: its integral diverges {found.argument.culprit()}."
            )
        if found.condition is None and model.parameters:
            raise UndecidedError(f"It is not known where the {what} exists. {found.doubt}")
        if found.condition in (S.true, None):
            return tidy(found.value, model.domain)
        return sp.Piecewise(
            (tidy(found.value, model.domain.assuming(found.condition)), found.condition),
            (S.NaN, True),
        )

    def _summary(self, work: Callable[[], Expr]) -> Expr:
        value = limits.unless_limited(self.timeout, work)
        long = is_open(value) or any(
            n.is_number and n > 5000 and not n.is_Rational for n in value.atoms()
        )
        return (
            sp.Float(str(Function(value, Domain(), digits=17)()), 15)
            if long and not free(value)
            else exported(value)
        )

    def mean(self, **values: Any) -> Expr:
        """Exact where there is a closed form. A Piecewise says where it exists, if not always."""
        fixed = self.given(**values)
        return fixed._summary(lambda: fixed._moment(lambda x: x, "mean"))

    def _variance(self) -> Expr:
        second, first = self._moment(lambda x: x**2, "variance"), self._moment(lambda x: x, "mean")
        if isinstance(second, sp.Piecewise) and second.args[-1][0] is S.NaN:
            (value, condition), domain = (
                second.args[0],
                self.model.domain.assuming(second.args[0][1]),
            )
            mean = (
                first.args[0][0]
                if isinstance(first, sp.Piecewise) and first.args[-1][0] is S.NaN
                else first
            )
            return sp.Piecewise((tidy(value - mean**2, domain), condition), (S.NaN, True))
        return tidy(second - first**2, self.model.domain)

    def var(self, **values: Any) -> Expr:
        fixed = self.given(**values)
        return fixed._summary(fixed._variance)

    def sd(self, **values: Any) -> Expr:
        fixed = self.given(**values)
        return fixed._summary(
            lambda: tidy(sp.piecewise_fold(sp.sqrt(fixed._variance())), fixed.model.domain)
        )

    def to_scipy(self, **values: Any) -> Any:
        """A frozen scipy.stats distribution: SciPy's own family if it has one."""
        from scipy import stats  # slow to import

        fixed = self.given(**values)
        model, x = fixed._single()
        family = by_name().get(plain(fixed.name or ""))
        if (
            family and family.scipy and family.name != "VonMises"
        ):  # SciPy centres that one's support
            assert fixed.named
            name, args, keywords = scipy_call(
                family,
                dict(zip(template(family).parameters, fixed.named.params.values(), strict=True)),
            )
            return getattr(stats, name)(
                *map(float, args), **{k: float(v) for k, v in keywords.items()}
            )
        if model.domain[x].atoms:
            raise UndecidedError("SciPy has no distribution with both a density and point masses.")
        integer = model.domain[x].integer
        methods = {
            "_pmf" if integer else "_pdf": fixed.pdf,
            "_cdf": fixed.cdf,
            "_sf": fixed.sf,
            "_ppf": fixed.quantile,
        }
        kind = type(
            "Derived",
            (stats.rv_discrete if integer else stats.rv_continuous,),
            {k: _without_shapes(f) for k, f in methods.items()},
        )
        return kind(a=fixed._ends[0], b=fixed._ends[1])()

    def plot(self, ax: Any = None, **keywords: Any) -> Any:
        """Draw it, and return the axes. Keywords are values for symbols, or matplotlib's own."""
        return Picture((Curve(self),)).draw(ax, keywords)


def _floats(points: Any) -> Any:
    try:
        return np.asarray(points, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise RangeError(f"Give a number or an array of numbers, not {points!r:.40}.") from None


def _without_shapes(function: Callable[[Any], Any]) -> Callable[[Any, Any], Any]:
    """SciPy reads a distribution's shape parameters from its methods' signatures."""
    return lambda self, x: function(x)


# What an update usually leads to, and is called, even where a rarer family fits too.
COMMON = ("Beta", "Gamma", "Normal", "InverseGamma", "StudentT", "BetaBinomial", "NegativeBinomial")
