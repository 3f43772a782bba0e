"""Formulas in the statistics of a sample: read from a question, and written out at a small size."""

from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.building import build, rewrite, substitute
from symprior.core.domain import sample_size
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Factor, Model
from symprior.core.nodes import Aggregate, Largest, Product, Smallest, Total, bound, free
from symprior.core.parts import subexpressions
from symprior.core.records import record
from symprior.core.symbols import fresh, is_indexed, stem
from symprior.core.typed_form import typed
from symprior.notation.models import Reading
from symprior.notation.numbered import element_named
from symprior.syntax.trees import Tree

_AGGREGATES = {"sum": Total, "mean": Total, "max": Largest, "min": Smallest}
_JOINS = {Total: sp.Add, Product: sp.Mul, Largest: sp.Max, Smallest: sp.Min}


@dataclass
class FormulaReader:
    """Reads trees of `grammar`. A part that it has read goes on as a name for its formula."""

    reading: Reading
    means: dict[Symbol, Expr] = field(default_factory=dict)  # x̄ → Σ x/n, for those that were used
    used: set[Symbol] = field(default_factory=set)
    # A statistic is read as a symbol, as one with no free symbol would be taken for a number.
    statistics: dict[Symbol, Expr] = field(default_factory=dict)
    # The observation that stands outside the statistics: its number, or None for x[i].
    observations: set[Expr | None] = field(default_factory=set)
    is_in_statistic: bool = False

    @property
    def model(self) -> Model:
        return self.reading.models[0]

    def formula(self, tree: Tree) -> Expr:
        scope = self.reading.scope
        formula = scope.formula(scope.spelling(self.resolved(tree))).xreplace(self.statistics)
        self.used |= formula.atoms(Symbol)
        return formula

    def condition(self, tree: Tree) -> Basic:
        scope = self.reading.scope
        test = scope.condition(scope.spelling(self.resolved(tree))).xreplace(self.statistics)
        self.used |= test.atoms(Symbol)
        return test

    def range_new_symbols(self, tree: Tree) -> None:
        """For all that was read from the tree at once, as one part may hold no variable."""
        self.reading.formula(self.named(tree, sp.Add(*self.used)))

    def named(self, tree: Tree, formula: Expr) -> Tree:
        definitions = self.reading.scope.definitions
        name = f"#{len(definitions)}"
        definitions[name] = formula
        return tree.made("name", name)

    def resolved(self, tree: Tree) -> Tree:
        """The tree in the plain notation."""
        if tree.kind == "statistic":
            return self._statistic(tree)
        if self._is_sum_with_limits(tree):
            body, _, _, size = tree.parts
            return self._standing_for(tree, Total(self._term(body), self.formula(size)))
        if tree.kind == "operator":
            indexed = f"{tree.value}[{tree.operand.left.value}]"  # as E[i] is for an exposure
            if len(tree.operand.parts) == 1 and indexed in self._names:
                return tree.made("name", indexed)
            return self.operator(tree)
        if tree.kind == "given":
            raise tree.error("Nothing can be given here.")
        if tree.value == "Sigma" and self._observed and not self.is_symbol("Sigma"):
            raise tree.error("This is the letter Sigma. For a sum, write sum(...).")
        if tree.kind == "name" and (x := self._averaged_by(tree.value)):
            return self.named(tree, self._mean(x))
        if tree.kind == "name":
            return self._observation(tree)
        return replace(tree, parts=tuple(map(self.resolved, tree.parts)))

    def _term(self, tree: Tree) -> Expr:
        outside, self.is_in_statistic = self.is_in_statistic, True
        term = self.formula(tree)
        self.is_in_statistic = outside
        return term

    def _observation(self, tree: Tree) -> Tree:
        """The observations are alike, so x[i] serves for x_1, if no other is singled out."""
        name = self.reading.scope.spelling.name(tree.value)
        element = None if self.is_symbol(name) else element_named(name, self.model)
        if element is not None:
            self.observations.add(element[1])
        elif name in (x.name for x in self._observed) and not self.is_in_statistic:
            self.observations.add(None)
        if len(self.observations) > 1:
            raise tree.error(
                "Only one observation of a sample can stand outside its statistics. For several, "
                "give each a statement of its own: 'x_1 ~ ...; x_2 ~ ...'."
            )
        if element is None:
            return tree
        x, number = element
        self._require_alike(tree, x, number)
        return tree.made("name", x.name)

    def _require_alike(self, tree: Tree, x: Symbol, number: Expr) -> None:
        domain = self.reading.domain
        size = domain[x.indices[0]].upper
        if self.is_in_statistic:
            raise tree.error(f"One element of {x} cannot stand inside a statistic. Move it out.")
        if any(map(is_indexed, self.model.parameters)):
            raise tree.error(f"The observations differ in their covariates, so write {x}.")
        if not (free(number) <= free(size) and domain.nonnegative(size - number)):
            raise tree.error(f"The sample need not have an observation {number}. Write {x}.")

    def _is_sum_with_limits(self, tree: Tree) -> bool:
        """As Σ_{i=1}^n x[i] is."""
        if tree.kind != "call" or tree.value != "sum" or len(tree.parts) != 4:
            return False
        _, index, lower, _ = tree.parts
        is_index = index.kind == "name" and index.value in self.reading.scope.spelling.indices
        return bool(self._observed) and is_index and lower.value == "1"

    def _standing_for(self, tree: Tree, statistic: Expr) -> Tree:
        return self.named(tree, self.stand_in(statistic))

    def stand_in(self, formula: Expr) -> Expr:
        """What may be read in place of a formula, even if that holds a statistic."""
        if not formula.has(Aggregate):
            return formula
        name = sp.Dummy("statistic", real=True)
        self.statistics[name] = formula
        return name

    def operator(self, tree: Tree) -> Tree:
        return self.as_product(tree, "Only expect and probability take this.")

    def as_product(self, tree: Tree, otherwise: str) -> Tree:
        """P(1 - x), where P is a symbol."""
        inside = tree.operand
        if not self.is_symbol(tree.value) or len(inside.parts) > 1:
            raise tree.error(otherwise)
        factor = self.resolved(inside.made("group", "()", inside.operand))
        return tree.made("*", None, tree.made("name", tree.value), factor)

    def is_symbol(self, name: str) -> bool:
        return name in self._names

    @property
    def _names(self) -> set[str]:
        return {*(x.name for x in self.reading.domain.ranges), *self.reading.scope.definitions}

    @property
    def _observed(self) -> list[Symbol]:
        return list(filter(is_indexed, self.model.variables))

    def _averaged_by(self, name: str) -> Symbol | None:
        if self.is_symbol(name):
            return None
        size = self.reading.scope.size
        for x in self._observed:
            if name in (f"{stem(x)}bar", f"{stem(x)}_bar", f"{stem(x)}bar_{size}"):
                return x
        return None

    def _mean(self, x: Symbol) -> Symbol:
        size = self.reading.scope.size
        mean = fresh([f"{stem(x)}bar"], self.reading.domain.ranges)
        self.means[mean] = Total(x, size) / size
        self.used.add(x)
        return mean

    def _statistic(self, tree: Tree) -> Tree:
        word = tree.value.lower()
        size = self.reading.scope.size
        if self.is_symbol(tree.value):
            inside = tree.made("given", 1, tree.operand)
            return self.as_product(tree.made("operator", tree.value, inside), "")
        # In brackets, a condition is its indicator.
        body = self._term(tree.made("group", "()", self._with_indices(tree.operand)))
        if size is None or not any(map(is_indexed, free(body))):
            raise tree.error(
                f"With one argument, {word} needs a sample: {word}(y[i]), for y[i] ~ ...; "
                "i in 1..n."
            )
        if word != "mean":
            return self._standing_for(tree, _AGGREGATES[word](body, size))
        if body in self._observed:
            return self.named(tree, self._mean(body))
        return self._standing_for(tree, Total(body, size) / size)

    def _with_indices(self, tree: Tree) -> Tree:
        """sum(x) is sum(x[i])."""
        if tree.kind == "name" and not self.is_symbol(tree.value):
            names = {stem(x): x.name for x in self._observed}
            return tree.made("name", names.get(tree.value, tree.value))
        return replace(tree, parts=tuple(map(self._with_indices, tree.parts)))


def statistics_in(expr: Basic, model: Model) -> list[Aggregate]:
    """The sums and extremes that hold the model's variables, outermost first."""
    return [node for node in subexpressions(expr, Aggregate) if node.has(*model.variables)]


def require_identical_observations(expr: Basic, model: Model) -> None:
    """What a formula in statistics needs: one law for all, and independence."""
    for x in model.variables:
        if not is_indexed(x):
            raise UndecidedError(
                f"{x} is random and has no index, so the observations need not be independent. "
                f"Statistics need a sample alone: make {x} a parameter."
            )
    if len({x.indices for x in model.variables}) > 1 or len(model.domain.indices) > 1:
        raise UndecidedError("Statistics need a sample with one index.")
    symbols = [*model.parameters, *model.domain.ordered(expr.atoms(Symbol))]
    for x in symbols:
        if is_indexed(x) and x not in model.variables:
            raise UndecidedError(
                f"{stem(x)} differs between the observations. Statistics need terms that all have "
                "one distribution."
            )
    size = sample_size(model.domain)
    if any(node.size != size for node in statistics_in(expr, model)):
        raise NotationError(f"A sum must run over the whole sample, from 1 to {typed(size)}.")


@record
class WrittenOut:
    """A sample of a few observations, each with variables of its own."""

    model: Model
    rows: tuple[dict[Symbol, Symbol], ...]  # x[i] → x₁, then x[i] → x₂, ...

    def formula(self, expr: Basic) -> Basic:
        """Outside any statistic, x[i] is the first observation."""
        return substitute(rewrite(expr, self._spread), self.rows[0])

    def _spread(self, node: Basic) -> Basic:
        if not isinstance(node, Aggregate):
            return node
        if set(bound(node)).isdisjoint(self.rows[0]) and bound(node):
            return node
        return build(_JOINS[type(node)], *(substitute(node.body, row) for row in self.rows))


def written_out(model: Model, size: int) -> WrittenOut:
    domain = model.domain
    rows = []
    factors: list[Factor] = []
    for k in range(1, size + 1):
        row = {x: fresh([f"{stem(x)}_{k}"], domain.ranges) for x in model.variables}
        domain = domain.with_ranges({row[x]: domain[x].substitute(row) for x in model.variables})
        factors += model.renamed(row).factors
        rows.append(row)
    return WrittenOut(replace(model, factors=tuple(factors), domain=domain), tuple(rows))
