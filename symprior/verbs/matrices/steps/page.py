"""The page of a model with matrices: its statements, its names, and its conditions in words."""

from collections.abc import Iterable
from dataclasses import field

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core import matrices as nodes
from symprior.core.assumptions import Assumptions
from symprior.core.matrix_model import MatrixFactor, MatrixModel
from symprior.core.nodes import Label, Shown, Statement
from symprior.core.parts import conjuncts, size
from symprior.core.records import record
from symprior.core.steps import Part, Phrase, Work, listed, phrase, separated
from symprior.verbs.common.steps.page import letter

_LONGEST_IN_A_SENTENCE = 75  # the size of the definitions together


@record
class Sheet:
    """A writer that knows the model, and which names it has explained."""

    work: Work
    model: MatrixModel
    explained: set[Expr] = field(default_factory=set)

    def density(self, variables: Iterable[Basic], given: Iterable[Basic] = ()) -> Label:
        return Label.of(letter("pf", self.work), variables, given)

    def under(self, conditions: Boolean) -> Work:
        return self.work.under(Assumptions(self.work.domain, conditions))

    def explain(self, *formulas: Basic, opening: Part = (), then: str = "Then") -> None:
        """Define each new name, inner ones first, before the lines that use them."""
        definitions = [
            d for d in nodes.definitions_in(sp.Tuple(*formulas)) if d.left not in self.explained
        ]
        self.explained.update(definition.left for definition in definitions)
        if definitions and sum(size(each.right) for each in definitions) <= _LONGEST_IN_A_SENTENCE:
            self.work.remark(
                opening, " " if opening else "", "Let ", listed(list(definitions)), f". {then}"
            )
            return
        if opening:
            self.work.remark(opening)
        for each in definitions:
            self.work.state(Shown(each.left, each.right), each.right)


def in_words(condition: Boolean) -> Phrase:
    """Ranks first, then sizes, and then what depends on the observations."""

    def order(test: Boolean) -> tuple[int, str]:
        if isinstance(test, nodes.FullRank):
            return 0, str(test)
        return 1 + bool(isinstance(test, nodes.MatrixTest) or nodes.measures_in(test)), str(test)

    return listed(sorted(conjuncts(condition), key=order))


def open_sheet(model: MatrixModel) -> Sheet:
    space = model.space
    work = Work(space.domain, model.conventions)
    sheet = Sheet(work, model)
    write_model(sheet)
    sentences: list[Part] = []
    if space.sizes:
        sentences.append(
            phrase("Here ", listed([Statement.of(n, "=", v) for n, v in space.sizes.items()]), ".")
        )
    if space.premises != S.true:
        sentences.append(phrase("We assume that ", in_words(space.premises), "."))
    if sentences:
        work.remark(separated(" ", sentences))
    return sheet


def write_model(sheet: Sheet) -> None:
    work, model = sheet.work, sheet.model
    work.add_variables(model.variables)
    described: set[Symbol] = set()
    sheet.explain(*(factor.statement for factor in model.factors), then="The model is")
    for factor in model.factors:
        statement, notes = factor.statement, _notes(factor, model, described)
        held = model.space.symbols_of(factor.density)
        if factor.is_named or any(x in model.variables for x in set(held) - set(factor.variables)):
            work.state(statement.left, statement.right, notes, relation="~")
        else:
            kernel = Shown(sheet.density(factor.variables), statement.right)
            work.state(kernel, statement.right, notes, relation="∝", variables=factor.variables)


def _notes(factor: MatrixFactor, model: MatrixModel, described: set[Symbol]) -> list[Part]:
    """The shapes that are new, and the ranges that a family's name does not tell."""
    space = model.space
    notes: list[Part] = []
    if factor.index and factor.is_sample:
        notes.append(space.domain[factor.index].shown(factor.index))
    held = [x for x in space.symbols_of(factor.density, *factor.variables) if x in space.letters]
    designs = [
        x
        for x in held
        if type(space.letters[x]) in (nodes.Letter, nodes.RowsLetter)
        and space.letters[x].columns != 1
    ]
    for x in designs or held[:1]:
        shape = [size for size in space.letters[x].shape if size != 1]
        if x not in described and not (described and set(shape) <= described):
            notes.append(Statement.of(space.letters[x], "in", nodes.RealSpace(*shape)))
            described |= {x, *shape}
    if not factor.is_named:
        notes += [space.domain[x].shown(x) for x in factor.variables if not space.domain[x].is_line]
    return notes
