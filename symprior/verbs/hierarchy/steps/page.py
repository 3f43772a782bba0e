"""The page of a hierarchical model: its statements, and the names of its pieces."""

from collections.abc import Iterable, Sequence
from dataclasses import field, replace

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.building import rewrite
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.model import Factor
from symprior.core.nodes import Abbreviation, Factors, Label, Shown, Statement, free, indices_in
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.signs import ANY
from symprior.core.steps import Work
from symprior.core.symbols import array_name, is_indexed, stem, symbol
from symprior.verbs.common.steps.page import letter
from symprior.verbs.hierarchy.models import Hierarchy
from symprior.verbs.hierarchy.pieces import Piece


@record
class Sheet:
    """A writer that knows the model, and which abbreviations it has explained."""

    work: Work
    hierarchy: Hierarchy
    explained: set[Expr] = field(default_factory=set)

    def under(self, domain: Domain, *conditions: Basic) -> "Sheet":
        return replace(self, work=self.work.under(Assumptions(domain, sp.And(*conditions))))

    def density(self, variables: Iterable[Basic], given: Iterable[Basic] = ()) -> Label:
        return Label.of(self._free_letter("pf"), variables, given)

    def _free_letter(self, preferred: str) -> str:
        stems = dict.fromkeys(map(symbol, map(stem, self.hierarchy.model.domain.ranges)), Range())
        return letter(preferred, self.work.under(Assumptions(Domain(stems))))

    def name_of(self, piece: Piece) -> Abbreviation:
        """p(yⱼ | θⱼ) for a factor of the model, and h with a subscript for an integral."""
        held = self.hierarchy.random_in(sp.Tuple(piece.density, *piece.tests))
        others = [symbol(array_name(x)) if not is_indexed(x) else x for x in held]
        others = [x for x in dict.fromkeys(others) if x not in piece.variables]
        if piece.variables:
            return Abbreviation(self.density(piece.variables, others), piece.density, S(ANY))
        unseen = indices_in(piece.density) - indices_in(sp.Tuple(*others))
        below = [symbol(piece.origin), *sorted(unseen, key=str)]
        label = Label.of(self._free_letter("hg"), others, below=below)
        return Abbreviation(label, piece.density, S(ANY))

    def product_of(self, pieces: Sequence[Piece]) -> Expr:
        """Those with no product come first, as a Π takes in what follows it."""
        shown = [piece for piece in pieces if piece.variables or piece.origin]
        ordered = sorted(shown, key=lambda piece: bool(piece.spans))
        factors = [piece.product(self.name_of(piece)) for piece in ordered]
        return Factors(*factors) if factors else S.One

    def explain(self, *formulas: Basic) -> bool:
        """Give each new abbreviation its line, inner ones first. Return whether there was one."""
        nodes = (
            n for f in formulas for n in sp.postorder_traversal(f) if isinstance(n, Abbreviation)
        )
        new = [
            n for n in dict.fromkeys(nodes) if n.name.is_Symbol and _stem(n) not in self.explained
        ]
        for node in new:
            if _stem(node) not in self.explained:
                self.explained.add(_stem(node))
                self.work.state(Shown(node.name, node.body), node.body)
        return bool(new)


def _stem(node: Abbreviation) -> Expr:
    """It is explained for one index, and so for all."""
    return symbol(stem(node.name))


def open_sheet(hierarchy: Hierarchy) -> Sheet:
    model = hierarchy.model
    domain = model.domain
    squares = model.conventions.squares.items()
    of_arrays = {symbol(stem(x)): root.partition("[")[0] for x, root in squares}
    work = Work(domain, model.conventions | Conventions(squares=of_arrays))
    work.add_variables(model.variables)
    sheet = Sheet(work, hierarchy)
    listed: set[Symbol] = set()
    for factor in model.factors:
        ranged = _ranged_beside(factor, hierarchy)
        notes = [domain[x].shown(x) for x in dict.fromkeys(ranged) if x not in listed]
        listed.update(ranged)
        is_a_prior = set(hierarchy.random_in(factor.density)) <= set(factor.variables)
        if is_a_prior and not factor.is_named:
            kernel = Shown(sheet.density(factor.variables), factor.density)
            work.state(kernel, factor.density, notes, relation="∝", variables=factor.variables)
            continue
        statements = factor.statements or (
            Statement.of(Label.of("", factor.variables), "~", factor.density),
        )
        for statement in statements:
            work.state(statement.left, statement.right, notes, relation="~")
    if hierarchy.sizes:
        work.remark("Here ", [Statement.of(n, "=", v) for n, v in hierarchy.sizes.items()], ".")
    return sheet


def _ranged_beside(factor: Factor, hierarchy: Hierarchy) -> list[Symbol]:
    """The symbols whose ranges a family's name does not tell."""
    elements = filter(is_indexed, sorted(free(factor.density), key=str))
    selectors = [z for x in elements for z in x.selectors if not hierarchy.is_random(z)]
    subscripts = [*factor.indices, *(hierarchy.model.domain.arrays[z.stem] for z in selectors)]
    return subscripts if factor.is_named else [*factor.variables, *subscripts]


def spelt_out_statement(statement: Statement) -> Statement:
    """A headline stands alone, so it holds no abbreviation."""

    def opened(node: Basic) -> Basic:
        if not isinstance(node, Abbreviation):
            return node
        return node.body if node.name.is_Symbol else node.name

    return Statement.of(statement.left, statement.sign, rewrite(statement.right, opened))
