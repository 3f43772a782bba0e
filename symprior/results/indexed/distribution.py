"""A distribution whose formula holds elements of arrays, or sums over indices."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.domain import Domain
from symprior.core.errors import NotationError, RangeError, UndecidedError, guarded_methods
from symprior.core.model import Model
from symprior.core.nodes import indices_in
from symprior.core.parts import is_open, split
from symprior.core.spans import spans_of
from symprior.core.stand_ins import StandIns
from symprior.core.symbols import Index, array_name, is_index, is_indexed, stem
from symprior.core.typed_form import typed
from symprior.data.meaning.array_sums import AtValues
from symprior.data.meaning.arrays import Known, keywords_of, symbol_meant
from symprior.data.meaning.empty_groups import condition_at
from symprior.data.reading.names import meant
from symprior.evaluation.floats.elements import IndexRows
from symprior.evaluation.floats.lambdified import Function
from symprior.families.variants import mapped
from symprior.printing.exported import exported
from symprior.results.broadcasting import broadcast
from symprior.results.distribution import Distribution, shape_of_draws
from symprior.results.finite_moments import Statistic
from symprior.results.indexed.cases import Case, changed, with_stand_ins
from symprior.results.indexed.each_element import EachElement
from symprior.results.indexed.from_kernel import from_kernel, propriety_by_numbers
from symprior.results.indexed.verdict import Verdict
from symprior.results.requirements import require_proper
from symprior.results.summaries.summary import Summary
from symprior.results.summaries.to_scipy import Frozen

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Array = np.ndarray


@guarded_methods
@dataclass(frozen=True, eq=False, repr=False)
class IndexedDistribution(Distribution):
    """Its fields stay symbolic, and `known` has the values that it was given.

    Where arrays are given and the index is not, its methods answer for every value of the index.
    The formula holds under `propriety`, and is then proper, if only for almost all values.
    """

    cases: tuple[Case, ...] = ()
    known: Known = field(default_factory=lambda: Known(Domain()))
    verdict: Verdict = field(default_factory=Verdict)
    kernel_needs: Boolean = S.true  # for the closed forms of the integrals within it

    def __repr__(self) -> str:
        return repr(self._evaluated)

    @property
    def name(self) -> str | None:
        name, *others = {case.member.name if case.member else None for case in self.cases}
        return self._evaluated.name if others else name

    @property
    def params(self) -> dict[str, Expr]:
        return self._evaluated.params

    @property
    def proper(self) -> bool | Boolean | None:
        condition = self._verdict
        if condition is None and self.is_numerical:
            condition = self._limited(lambda: self._verdict_by_numbers)
        elif condition is None and self.propriety == S.true and not self.known.arrays:
            condition = S.true  # for almost all data
        return Distribution(self.model, condition).proper

    @property
    def support(self) -> sp.Set:
        return self._evaluated.support

    @property
    def is_numerical(self) -> bool:
        return not self._lacking

    def given(self, /, **values: Any) -> "IndexedDistribution":
        if not values:
            return self
        by_symbol = {symbol_meant(name, self.known.domain): v for name, v in values.items()}
        if len(by_symbol) < len(values):
            raise NotationError("A symbol is given twice.")
        # A sampler passes its whole state, and the variable's own last value is then of no use.
        wanted = {
            x: v for x, v in by_symbol.items() if is_indexed(x) or x not in self.model.variables
        }
        return replace(self, known=self.known.with_values(wanted))

    def marginal(self, name: str) -> Distribution:
        return self.without_indices().marginal(name.partition("[")[0])

    def pdf(self, x: Any, /, **values: Any) -> Array:
        if not self._swept(values) and len(self.model.variables) == 1:
            law = self.given(**values)
            heights = self._limited(lambda: law._quick_pdf(np.asarray(x)))
            if heights is not None:
                return heights
        return super().pdf(x, **values)

    def sample(self, size: Any = None, /, *, seed: Any = None, **values: Any) -> Array:
        if "size" not in keywords_of(self.known.domain):
            size = values.pop("size", size)
        if self._swept(values):
            return super().sample(size, seed=seed, **values)
        law = self.given(**values)
        shape = shape_of_draws(size)
        generator = np.random.default_rng(seed)
        return self._limited(lambda: law._sample(shape, generator))

    def summary(self, /, mass: float = 0.95, **values: Any) -> Summary:
        return self.given(**values)._one().summary(mass)

    def to_scipy(self, /, **values: Any) -> Frozen:
        return self.given(**values)._one().to_scipy()

    def plot(self, ax: "Axes | None" = None, **keywords: Any) -> "Axes":
        names = keywords_of(self.known.domain)
        values = {key: value for key, value in keywords.items() if meant(key, names)}
        style = {key: value for key, value in keywords.items() if key not in values}
        return self.given(**values)._one().plot(ax, **style)

    def without_indices(self) -> Distribution:
        if any(array_name(x) != x.name for x in self._lacking):
            self._require_values()
        return self._plain

    # The values

    @cached_property
    def _held(self) -> sp.Tuple:
        propriety = S.true if self.propriety is None else self.propriety
        return sp.Tuple(propriety, *(x for case in self.cases for x in case.symbols))

    @cached_property
    def _lacking(self) -> list[Symbol]:
        return self.known.lacks(self._held)

    @property
    def _indices(self) -> list[Index]:
        return list(
            dict.fromkeys(i for x in self.model.variables for i in getattr(x, "indices", ()))
        )

    def _require_values(self, beside: list[Index] | None = None) -> None:
        names = [array_name(x) for x in self._lacking if x not in (beside or ())]
        if names:
            raise NotationError(f"Give a value for: {', '.join(dict.fromkeys(names))}.")

    def _one(self) -> Distribution:
        self._require_values()
        return self._limited(lambda: self._plain)

    def _swept(self, values: Mapping[str, Any]) -> dict[str, Array]:
        """The keywords that give several values to a single symbol, or to an index."""
        swept = {}
        for name, value in values.items():
            x = symbol_meant(name, self.known.domain)
            is_single = is_index(x) or not (is_indexed(x) or x in self.model.variables)
            if is_single and not isinstance(value, str) and np.ndim(value) > 0:
                swept[name] = np.asarray(value)
        return swept

    def _open_indices(self, for_draws: bool = False) -> list[Index]:
        """Those to answer for. Draws are wanted for each element even if they are all alike."""
        known = self.known
        unset = [i for i in self._indices if i not in known.numbers]
        is_needed = any(i in self._lacking for i in unset)
        has_sizes = not known.lacks(sp.Tuple(*(known.domain[i].upper for i in unset)))
        if is_needed or (for_draws and has_sizes and known.arrays):
            return unset
        return []

    def _grid(self, indices: list[Index]) -> tuple[IndexRows, tuple[int, ...]]:
        """A row for each element, and the shape that they make: flat, if it is ragged."""
        spans = spans_of(indices, self.known.domain)
        sizes = sp.Tuple(*(span.size for span in spans))
        if missing := [x for x in self.known.lacks(sizes) if x not in indices]:
            raise NotationError(f"Give a value for {typed(indices[0])}, or for {stem(missing[0])}.")
        rows = self.known.elements.rows_of(spans)
        if any(indices_in(span.size).intersection(indices) for span in spans):
            return rows, (rows.count,)
        return rows, tuple(int(rows.columns[i][-1]) for i in indices)

    def _each_element(self, rows: IndexRows) -> EachElement | None:
        if self.propriety is None or not set(self._lacking) <= set(rows.columns):
            return None
        if not np.all(self._are_regular(rows)):
            return None
        return EachElement(self.cases, self.known.elements, rows)

    def _are_regular(self, rows: IndexRows) -> Array:
        """For each row, whether the formula holds."""
        if self.propriety in (S.true, None):
            return np.full(rows.count, self.propriety is not None)
        return np.broadcast_to(self.known.elements(self.propriety, rows), rows.count) != 0

    # The ordinary distribution

    @cached_property
    def at_values(self) -> AtValues:
        """For results: puts the known values into a formula."""
        return AtValues(self.known, self.model.variables, self.model.domain)

    @cached_property
    def _verdict(self) -> Boolean | None:
        domain = self.model.domain
        return self.verdict.mapped(lambda test: condition_at(test, self.known, domain)).condition

    @cached_property
    def _verdict_by_numbers(self) -> Boolean | None:
        if self._case is None or self.at_values(self.kernel_needs) != S.true:
            return None
        kernel, _ = with_stand_ins(changed(self._case.kernel, self.at_values))
        return propriety_by_numbers(kernel)

    @cached_property
    def _case(self) -> Case | None:
        return next((case for case in self.cases if self.at_values(case.test) == S.true), None)

    @cached_property
    def is_from_kernel(self) -> bool:
        """For results: whether the closed form fails at these values, though it may be proper."""
        fails = self.propriety is not None and self.at_values(self.propriety) == S.false
        return fails and self._verdict != S.false

    @property
    def formula(self) -> Expr:
        """For results: the density at the known values."""
        if self.is_from_kernel:
            return self._evaluated.model.density
        return self.at_values(self.model.density)

    def _from_kernel(self) -> Distribution:
        if self._case is None or self.at_values(self.kernel_needs) == S.false:
            raise UndecidedError(
                f"The closed form needs {typed(self.propriety)}, which fails here. Derive it with "
                "these values as data=."
            )
        kernel = changed(self._case.kernel, self.at_values)
        propriety = self._verdict
        if propriety is None and self.is_numerical:
            propriety = self._verdict_by_numbers
        if propriety != S.true:
            return Distribution(kernel, propriety, None, self.timeout)
        model, member = from_kernel(kernel)
        return Distribution(model, propriety, member, self.timeout)

    @cached_property
    def _evaluated(self) -> Distribution:
        """Still in the model's own symbols, as far as those have no values."""
        if self.is_from_kernel:
            return self._limited(self._from_kernel)
        at = self.at_values
        propriety = None if self.propriety is None else at(self.propriety)
        case = self._case
        model, member = (case.model, case.member) if case else (self.model, None)
        if propriety == S.false or not self.known:
            return Distribution(model, propriety, member, self.timeout)
        member = None if member is None else mapped(member, at)
        return Distribution(changed(model, at), propriety, member, self.timeout)

    @cached_property
    def _stand_ins(self) -> tuple[Model, StandIns]:
        law = self._evaluated
        others = [] if law.member is None else [law.member.label, *law.member.params.values()]
        return with_stand_ins(
            law.model, S.true if law.propriety is None else law.propriety, *others
        )

    @cached_property
    def _plain(self) -> Distribution:
        law = self._evaluated
        model, plain = self._stand_ins
        if plain.keeps_sums and law.propriety != S.false:
            self._require_values()
        propriety = None if law.propriety is None else plain(law.propriety)
        if self._verdict is None and self.is_numerical and self._verdict_by_numbers is not None:
            propriety = self._verdict_by_numbers
        member = None if law.member is None else mapped(law.member, plain)
        _, kernel = split(model.density, *model.variables)
        return Distribution(model, propriety, member, self.timeout, is_open(kernel))

    def _each(self, values: Mapping[str, Any], find: Callable[..., Any], *points: Array) -> Any:
        swept = self._swept(values)
        law = self.given(**{name: v for name, v in values.items() if name not in swept})
        named = {symbol_meant(name, self.known.domain) for name in swept}
        if indices := [i for i in law._open_indices() if i not in named]:
            rows, shape = law._grid(indices)
            swept |= {i.stem: rows.columns[i].astype(int).reshape(shape) for i in indices}
        if not swept:
            return self._limited(lambda: find(law._one(), *points))
        return self._limited(
            lambda: broadcast(find, lambda **each: law.given(**each)._one(), swept, points)
        )

    def _statistic(self, statistic: Statistic, values: Mapping[str, Any]) -> Expr | Array:
        if not self._swept(values):
            law = self.given(**values)
            answer = self._limited(lambda: law._at_once(statistic))
            if answer is not None:
                return answer
        return self._each(values, lambda law: law._exported(statistic))

    def _at_once(self, statistic: Statistic) -> Expr | Array | None:
        """A formula, if symbols are left, or else the numbers for all the elements."""
        indices = self._open_indices()
        if not set(self._lacking) <= set(indices):
            _, plain = self._stand_ins
            meanings = {exported(name): exported(node) for name, node in plain.meanings.items()}
            return self._plain._exported(statistic).xreplace(meanings)
        if not indices or len(self.model.variables) > 1:
            return None
        rows, shape = self._grid(indices)
        each = self._each_element(rows)
        numbers = each.statistic(statistic) if each else None
        return None if numbers is None else numbers.reshape(shape)

    def _quick_pdf(self, points: Array) -> Array | None:
        indices = self._open_indices()
        if not indices or points.dtype.kind not in "biuf":
            return None
        rows, shape = self._grid(indices)
        places, points = np.broadcast_arrays(np.arange(rows.count).reshape(shape), points)
        each = self._each_element(rows.at(places.ravel()))
        heights = each.pdf(points.ravel().astype(float)) if each else None
        return None if heights is None else heights.reshape(places.shape)

    def _sample(self, shape: tuple[int, ...], generator: np.random.Generator) -> Array:
        """The elements fill the last axes."""
        indices = self._open_indices(for_draws=True)
        self._require_values(beside=indices)
        own = {stem(x) for x in self.model.variables}
        if indices and (tied := [x for x in self._held.free_symbols if array_name(x) in own]):
            raise NotationError(
                f"Each element of {array_name(tied[0])} depends on the others, so they cannot be "
                f"drawn together. Draw them in turn, with a value for {indices[0].stem}."
            )
        rows, extent = self._grid(indices)
        count = int(np.prod(shape))
        draws = self._draws_at_once(rows, count, generator)
        if draws is None:
            laws = (self._at_row(rows, k) for k in range(rows.count))
            draws = np.stack([law._draws(count, generator) for law in laws], axis=1)
        return draws.reshape(shape + extent + draws.shape[2:])[()]

    def _draws_at_once(
        self, rows: IndexRows, count: int, generator: np.random.Generator
    ) -> Array | None:
        """Only the rows at which the formula fails are taken one by one."""
        are_regular = self._are_regular(rows)
        if len(self.model.variables) > 1 or not np.any(are_regular):
            return None
        regular = rows if np.all(are_regular) else rows.at(np.flatnonzero(are_regular))
        quick = EachElement(self.cases, self.known.elements, regular).draws(count, generator)
        if quick is None:
            return None
        draws = np.empty((count, rows.count))
        draws[:, are_regular] = quick
        for k in np.flatnonzero(~are_regular):
            draws[:, k] = self._at_row(rows, int(k))._draws(count, generator)
        return draws

    def _at_row(self, rows: IndexRows, k: int) -> Distribution:
        indices = {i: S(int(column[k])) for i, column in rows.columns.items()}
        return replace(self, known=self.known.at(indices))._plain

    def heights(self, points: list[Any], values: Mapping[str, Any], **options: Any) -> Any:
        """For results: the formula at these points, although it may not be normalised."""

        def formula(law: Distribution, *points: Array) -> Any:
            if law.propriety == S.false and self.propriety not in (None, S.true):
                raise RangeError(f"The result needs {typed(self.propriety)}, which fails here.")
            if self.propriety is not None:
                require_proper(law.propriety)
            model = law.model
            function = Function(
                model.density, model.domain, model.variables, density=True, **options
            )
            return function(*points)

        return self._each(values, formula, *points)

    @property
    def arguments(self) -> list[Symbol]:
        """For results: what `heights` needs, but for the sizes that its arrays give."""
        domain = self.known.domain
        names = keywords_of(domain)
        needed = {names[array_name(x)] for x in self._lacking}
        needed |= {i for x in self._lacking for i in indices_in(x) if i not in self.known.numbers}
        arrays = [x for x in needed if is_indexed(x) and not is_index(x)]
        sizes = {domain[subscript].upper for x in arrays for subscript in x.subscripts}
        return domain.ordered(needed - sizes)
