"""A distribution whose variables or whose formula hold vectors or matrices."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions import MatrixSet

from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, NotationError, UndecidedError, guarded_methods
from symprior.core.matrix_model import MatrixFactor, MatrixModel, Space
from symprior.core.nodes import free
from symprior.core.parts import conjuncts
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import symbol
from symprior.core.typed_form import typed
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.data.reading.names import meant
from symprior.printing.exported import exported
from symprior.results.distribution import Distribution, shape_of_draws
from symprior.results.finite_moments import MEAN, SD, Statistic
from symprior.results.matrices.chains import joint_draws, joint_mode
from symprior.results.matrices.cut_normals import CutNormals
from symprior.results.matrices.links import Link, MatrixLink, ScalarLink, distribution_of
from symprior.results.matrices.values import Formula, require_conditions, value_of
from symprior.results.requirements import require_proper
from symprior.results.summaries.summary import Summarisable, Summary, summarised
from symprior.results.summaries.to_scipy import Frozen, own_family

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Array = np.ndarray


def _nothing_known() -> KnownMatrices:
    return KnownMatrices.of(Space(Domain(), {}))


@guarded_methods
@dataclass(frozen=True, eq=False, repr=False)
class MatrixDistribution(Distribution):
    """Its fields stay symbolic, and `known` has the values that it was given."""

    links: tuple[Link, ...] = ()  # each given those after it. There are none for a bare kernel
    conditions: Boolean = S.true  # for its formula to hold
    known: KnownMatrices = field(default_factory=_nothing_known)
    derive_marginal: Callable[[Symbol], "MatrixDistribution"] | None = None
    joint_name: str | None = None

    def __repr__(self) -> str:
        if len(self.links) == 1 and self.name:
            shown = {word: _typed(value) for word, value in self.params.items()}
            return f"{self.name}({', '.join(f'{word}={value}' for word, value in shown.items())})"
        variables = ", ".join(map(typed, self.model.variables))
        return f"Distribution({variables} ~ {typed(exported(self.model.density))})"

    @property
    def _link(self) -> Link:
        require_proper(self.propriety)
        if not self.links:
            raise UndecidedError(
                "This kernel has no family and no closed integral, so it has only its values: use "
                "evaluate or lambdify on the derivation."
            )
        if len(self.links) > 1:
            first = self.links[0].x.name
            raise NotationError(
                f"This is a joint density. Take a marginal first: .marginal({first!r})."
            )
        return self.links[0]

    @property
    def name(self) -> str | None:
        if len(self.links) != 1:
            return self.joint_name
        link = self._link
        return link.member.name if isinstance(link, MatrixLink) else link.plain.name

    @property
    def params(self) -> dict[str, Any]:
        if len(self.links) != 1:
            return {}
        link = self._link
        if isinstance(link, ScalarLink):
            return {word: self._restored(value) for word, value in self._plain().params.items()}
        return {word: self._value(value) for word, value in link.member.params.items()}

    @property
    def proper(self) -> bool | Boolean | None:
        if self.propriety is None:
            return None
        left = self.known.unsettled(self.propriety)
        return bool(left) if left in (S.true, S.false) else exported(left)

    @property
    def support(self) -> sp.Set:
        """The range of each entry, as often as there are entries."""
        space = self.known.space
        sets = []
        for x in self.model.variables:
            each = space.domain[x].as_set()
            if letter := space.letters.get(x):
                sizes = [exported(size.xreplace(self._numbers)) for size in letter.shape]
                each = MatrixSet(*(_as_size(size) for size in sizes), each)
            sets.append(each)
        return sets[0] if len(sets) == 1 else sp.ProductSet(*sets)

    @property
    def _numbers(self) -> dict[Symbol, Expr]:
        return {x: v for x, v in self.known.values.items() if x not in self.known.space.letters}

    @property
    def is_numerical(self) -> bool:
        return bool(self.links) and set(self.known.lacks(self.model.density)) <= set(
            self.model.variables
        )

    def given(self, /, **values: Any) -> "MatrixDistribution":
        # A sampler passes its whole state, and the variable's own last value is then of no use.
        wanted = self.known.by_symbol(values)
        own = [x for x in self.model.variables if x in wanted]
        if own and len(self.model.variables) > 1:
            raise NotationError(f"{own[0]} is a variable of this joint density. Use conditional.")
        known = self.known.with_values({x: v for x, v in wanted.items() if x not in own})
        return replace(self, known=known)

    def marginal(self, name: str) -> Distribution:
        """Of a variable, or of one entry such as "beta[2]", counted from 1."""
        stem, _, places = str(name).partition("[")
        x = self.known.symbol_meant(stem.strip())
        if x not in self.model.variables:
            raise NotationError(f"The variables are: {', '.join(map(str, self.model.variables))}.")
        law = self._of_variable(x)
        if not places:
            return law
        if missing := law.known.lacks(*law._link.held):
            names = [x.name for x in missing if x not in law.known.space.size_symbols] or missing
            example = ", ".join(f"{name}=..." for name in names)
            raise NotationError(f"One entry's law needs numbers. Call .given({example}) first.")
        link = law._ready()
        members = link.entries(law.known.arrays) if isinstance(link, MatrixLink) else {}
        numbers = re.findall(r"[-\w]+", places)
        key = f"{x}[{', '.join(numbers)}]"
        if key not in members:
            raise NotationError(
                f"The entries that have families are: {', '.join(members) or 'none'}."
            )
        return distribution_of(members[key], symbol(x.name))

    def _of_variable(self, x: Symbol) -> "MatrixDistribution":
        derive = self.derive_marginal
        if len(self.model.variables) == 1 or derive is None:
            return self
        if x not in self._marginals:
            self._marginals[x] = replace(self._limited(lambda: derive(x)), known=self.known)
        law = self._marginals[x]
        assert isinstance(law, MatrixDistribution)
        return law

    def pdf(self, /, *points: Any, **values: Any) -> Array:
        """Each variable has its value in turn, or by its name."""
        variables = self.model.variables
        named = {self.known.symbol_meant(word): word for word in values}
        point = dict(zip(variables, points, strict=False))
        point |= {x: values.pop(named[x]) for x in variables if x in named and x not in point}
        if len(point) < len(variables) or len(points) > len(variables):
            example = ", ".join(f"{x}=..." for x in variables)
            raise NotationError(f"Give one value for each variable, as in pdf({example}).")
        law = self.given(**values)
        if len(self.links) < 2 and isinstance(law._link, ScalarLink):
            return super().pdf(*point.values(), **values)
        require_proper(self.propriety)
        return law.formula.at(point)

    @property
    def formula(self) -> Formula:
        """For results: the density, to be evaluated."""
        return Formula(self.model.density, self.conditions, self.known, self.model.variables, True)

    def sample(self, size: Any = None, /, *, seed: Any = None, **values: Any) -> Any:
        """Draws fill the leading axes. Those of a joint density come as a dictionary, by name."""
        if "size" not in self.known.names:
            size = values.pop("size", size)
        law = self.given(**values)
        shape = shape_of_draws(size)
        generator = np.random.default_rng(seed)
        draws = self._limited(lambda: law._joint_draws(int(np.prod(shape)), generator))
        shaped = {x.name: a.reshape(shape + a.shape[1:])[()] for x, a in draws.items()}
        return shaped if len(shaped) > 1 else next(iter(shaped.values()))

    def _joint_draws(self, count: int, generator: np.random.Generator) -> dict[Symbol, Array]:
        known = self.known
        require_proper(self.propriety)
        require_conditions(known, self.conditions, is_density=True)
        if cut := self._cut_normals():
            known.require(cut.z.rows, *(free(self.model.density) - {cut.z.symbol}))
            return {cut.z.symbol: cut.draws(known.arrays, count, generator)}
        draws = joint_draws(self.links or [self._link], known, count, generator)
        return {x: draws[x] for x in self.model.variables}

    def _cut_normals(self) -> CutNormals | None:
        z, *others = self.model.variables
        space = self.known.space
        if self.links or others or z not in space.letters or space.domain[z] != Range():
            return None
        return CutNormals.of(self.model.density, space.letters[z])

    def mode(self, /, **values: Any) -> Any:
        law = self.given(**values)
        if len(self.links) > 1:
            require_conditions(law.known, self.conditions, is_density=True)
            modes = self._limited(lambda: joint_mode(self.links, law.known))
            return tuple(modes[x] for x in self.model.variables)
        link = law._ready()
        return link.mode(law.known.arrays) if isinstance(link, MatrixLink) else law._plain().mode()

    def summary(self, /, mass: float = 0.95, **values: Any) -> Summary:
        law = self.given(**values)
        rows: dict[str, Summarisable] = {}
        for x in self.model.variables:
            own = law._of_variable(x)
            link = own._ready()
            if isinstance(link, ScalarLink):
                rows[x.name] = own._plain()
            else:
                members = link.entries(own.known.arrays).items()
                rows |= {name: _FromScipy(own_family(member)) for name, member in members}
        if np.ndim(mass) or not 0 < mass < 1:
            raise NotationError("Give one mass between 0 and 1.")
        return self._limited(lambda: summarised(rows, mass))

    def to_scipy(self, /, **values: Any) -> Frozen:
        law = self.given(**values)
        link = law._ready()
        return (
            link.peer(law.known.arrays) if isinstance(link, MatrixLink) else law._plain().to_scipy()
        )

    def plot(self, ax: "Axes | None" = None, **keywords: Any) -> "Axes":
        values = {key: value for key, value in keywords.items() if meant(key, self.known.names)}
        style = {key: value for key, value in keywords.items() if key not in values}
        return self.given(**values)._scalar().plot(ax, **style)

    def without_indices(self) -> Distribution:
        return self._scalar()

    @property
    def has_matrices(self) -> bool:
        return not (self.is_numerical and [type(link) for link in self.links] == [ScalarLink])

    def as_model(self) -> MatrixModel:
        """For verbs: the same distribution, with only the symbols that it holds."""
        model, space = self.model, self.known.space
        tests = conjuncts(space.premises & self.conditions)
        held = free(sp.Tuple(model.density, *tests, *model.variables))
        letters = {x: letter for x, letter in space.letters.items() if x in held}
        totals = {x: whole for x, whole in space.totals.items() if x in held}
        held |= free(sp.Tuple(*letters.values(), *totals.values()))
        domain = space.domain.without(set(space.domain.ranges) - held)
        sizes = {x: number for x, number in space.sizes.items() if x in held}
        own = Space(domain, letters, totals, sp.And(*tests), sizes)
        label = self.links[0].label if len(self.links) == 1 else None
        factor = MatrixFactor.of(model.variables, model.density, model.normalised, label)
        return MatrixModel((factor,), own, model.conventions)

    # The values

    def _ready(self) -> Link:
        """Its one link, with a value for every symbol."""
        link = self._link
        self.known.require(*link.held)
        require_conditions(self.known, self.conditions, is_density=True)
        return link

    def _scalar(self) -> Distribution:
        link = self._ready()
        if isinstance(link, ScalarLink):
            return self._plain()
        first, *others = link.entries(self.known.arrays)
        if others:
            raise NotationError(f"This needs one entry at a time. Take .marginal({first!r}).")
        return self.marginal(first)

    def _plain(self) -> Distribution:
        link = self._link
        assert isinstance(link, ScalarLink)
        is_proper = self.known.failing(self.conditions) is None
        return link.at(self.known) if is_proper else link.plain

    def _restored(self, public: Expr) -> Expr:
        link = self._link
        assert isinstance(link, ScalarLink)
        return public.xreplace({exported(q): exported(node) for q, node in link.meanings.items()})

    def _value(self, value: Expr) -> Any:
        """Numbers if every symbol has them, and otherwise the formula."""
        if self.known.lacks(value) or self.known.failing(self.conditions) is not None:
            return exported(value)
        return value_of(value, self.known)

    def _each(self, values: Mapping[str, Any], find: Callable[..., Any], *points: Array) -> Any:
        return self._limited(lambda: find(self.given(**values)._scalar(), *points))

    def _statistic(self, statistic: Statistic, values: Mapping[str, Any]) -> Expr | Array:
        law = self.given(**values)
        link = law._link
        require_conditions(law.known, self.conditions, is_density=True)
        if isinstance(link, ScalarLink):
            return self._limited(lambda: law._restored(law._plain()._exported(statistic)))
        mean, covariance = link.member.moments()
        moment = mean if statistic == MEAN else covariance
        if moment is None:
            return law._of_each_entry(link, statistic)
        if (test := law.known.failing(moment.condition)) is not None:
            words = (
                f"The {statistic.moment} does not exist. It requires that {law.known.why_not(test)}"
            )
            raise ImproperError(words)
        if statistic != SD:
            return law._value(moment.value)
        law._ready()
        if link.member.is_elliptical:
            return law.known.arrays.spreads(moment.value)
        return np.sqrt(np.diag(law._value(moment.value)))

    def _of_each_entry(self, link: MatrixLink, statistic: Statistic) -> Array:
        """The spread of a random matrix."""
        variances = self.to_scipy().var()
        if variances is None:
            raise ImproperError(
                "The variance does not exist: there are too few degrees of freedom."
            )
        return np.atleast_2d(np.sqrt(variances) if statistic == SD else variances)


def _typed(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return np.array2string(value, separator=", ", precision=6).replace("\n", "")
    return f"{value:.6g}" if isinstance(value, float) else typed(value)


def _as_size(size: Expr) -> Expr:
    return size.xreplace({s: Symbol(s.name, integer=True) for s in size.free_symbols})


@record
class _FromScipy:
    frozen: Frozen

    def _finite(self, value: float) -> float:
        if not np.isfinite(value):
            raise ImproperError("The moment does not exist.")
        return value

    def mean(self) -> float:
        return self._finite(self.frozen.mean())

    def sd(self) -> float:
        """The scale stays outside, as its square may not fit in a float."""
        keywords = dict(self.frozen.kwds)
        scale = keywords.pop("scale", 1.0)
        return self._finite(scale * self.frozen.dist.std(*self.frozen.args, **keywords))

    def quantile(self, probability: float, /) -> float:
        return float(self.frozen.ppf(probability))

    def interval(self, mass: float, /) -> tuple[float, float]:
        low, high = self.frozen.interval(mass)
        return float(low), float(high)
