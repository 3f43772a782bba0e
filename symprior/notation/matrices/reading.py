"""Several texts with vectors and matrices, read into one model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import is_symmetric
from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.measures import entry, stacked
from symprior.core.domain import RELATIONS
from symprior.core.errors import NotationError
from symprior.core.matrices import FullRank, Letter, Matrix, holds
from symprior.core.matrix_model import MatrixModel, Space
from symprior.core.nodes import free, indices_in
from symprior.core.ranges import COUNTS, UNIT_INTERVAL, Range
from symprior.core.records import record
from symprior.core.symbols import symbol
from symprior.families.matrices.table import Slot, variable_of
from symprior.notation.defaults import POSITIVE_COUNTS, real_by_default, require_ranges
from symprior.notation.matrices.calls import family_of
from symprior.notation.matrices.factors import Factors
from symprior.notation.matrices.formulas import IDENTITY, Formulas, letters_by_symbol
from symprior.notation.matrices.kinds import Kinds, is_listing, stem_of
from symprior.notation.matrices.ones import with_ones
from symprior.notation.matrices.sizes import SizeFoundError, Sizes
from symprior.notation.matrices.stand_ins import ScalarText, is_named
from symprior.notation.models import Parsed, Reading
from symprior.notation.names import with_primed_variables
from symprior.syntax.matrices import parse_with_matrices
from symprior.syntax.parser import parse
from symprior.syntax.spelling import Spelling
from symprior.syntax.subscripts import taken_apart
from symprior.syntax.trees import Tree

_SUPPORTS = {Slot.SIMPLEX: UNIT_INTERVAL, Slot.COUNTS: COUNTS}


@record
class MatrixReading:
    model: MatrixModel
    values: tuple[Expr, ...]  # of the further formulas


def read_matrices(
    sources: Sequence[str | MatrixModel],
    formulas: Sequence[Tree] = (),
    ranges: Sequence[Tree] = (),
    squared: Sequence[Tree] = (),
    data_sizes: Mapping[Symbol, Expr] | None = None,
    rivals: bool = False,
) -> MatrixReading:
    """The arguments are those of `Reading`, and further formulas about the model.

    `data_sizes` are those that the data of the earlier results have fixed. `rivals` are densities
    of the same variables.
    """
    earlier = [source for source in sources if isinstance(source, MatrixModel)]
    parsed = [[] if isinstance(s, MatrixModel) else parse_with_matrices(s) for s in sources]
    if any(tree.kind == "~" for tree in ranges):
        raise NotationError(
            "A distribution belongs in the model. Only ranges may follow a formula."
        )
    for tree in (tree for text in parsed for tree in text if tree.kind == "~"):
        _require_one_name(tree)
    known = {x.name: letter for model in earlier for x, letter in model.space.letters.items()}
    others = [x.name for model in earlier for x in model.space.domain.ranges if x.name not in known]
    spelt = _spelt([*parsed, list(ranges), list(formulas)])
    kinds = _kinds_in(spelt, known, others)
    spelt = [[with_ones(tree, kinds) for tree in text] for text in spelt]
    kinds = _kinds_in(spelt, known, others)
    if rivals and len(_scalar_text([*spelt[0], *spelt[1]], kinds, earlier).scalar_form) > 1:
        spelt[1] = with_primed_variables(spelt[1])  # scalar families bring their own supports
        kinds = _kinds_in(spelt, known, others)
    *texts, further = spelt
    statements = [tree for text in texts for tree in text]
    text = _scalar_text(statements, kinds, earlier)
    reading = _scalar_reading(text, earlier, squared)
    sizes = Sizes(
        [*kinds.places, *text.stand_ins, *known, *others],
        lambda tree: reading.scope.formula(reading.scope.spelling(tree)),
        keeps_all=any(
            is_listing(p) for tree in statements for p in tree.right.walk() if tree.parts
        ),
    )
    sizes.given = data_sizes or {}
    for model in earlier:
        sizes.numbers |= model.space.sizes
    scalars = next(iter(reading.models), None)
    while True:
        try:
            maker = Factors(Formulas(kinds, sizes, reading.scope, known), text, scalars)
            factors = [[maker.of(tree) for tree in own if tree.kind == "~"] for own in texts[:-1]]
            values = tuple(map(maker.formulas.value, further))
        except SizeFoundError:
            continue
        designs = [x.rows for x in maker.formulas.letters.values() if x.columns not in (1, x.rows)]
        if not sizes.name_one(designs):
            break
    for k, source in enumerate(sources):
        factors[k] = list(source.factors) if isinstance(source, MatrixModel) else factors[k]
        if not factors[k] and not isinstance(source, MatrixModel):
            raise NotationError("A model needs a statement such as 'y ~ Normal(X beta, sigma)'.")
    if any(holds(value, IDENTITY) for value in values):
        raise NotationError("Give the identity its size, as in I_k.")
    _require_sizes_of_ones(maker.formulas)
    every = tuple(factor for own in factors for factor in own)
    space = _space(maker, reading, earlier, sp.Tuple(*values, *(f.density for f in every)))
    conventions = reading.conventions
    for model in earlier:
        conventions |= model.conventions
    model = MatrixModel(every, space, conventions, tuple(map(len, factors)))
    _require_new_names(model, earlier)
    if not rivals:
        _require_joint_density(model)
    return MatrixReading(replace(model, space=_with_premises(model, maker)), values)


def _require_one_name(statement: Tree) -> None:
    call = statement.right.as_call()
    family = call and family_of(call)
    if len(statement.left.items) > 1 and family and family.startswith("Multivariate"):
        raise statement.left.error(
            f"A {family} is of one vector, such as x. For two named variables, write "
            "(x, y) ~ BivariateNormal(mean1, mean2, sd1, sd2, correlation)."
        )


def _kinds_in(texts: list[list[Tree]], known: Mapping[str, Letter], scalars: list[str]) -> Kinds:
    """The last text holds the further formulas."""
    kinds = Kinds()
    kinds.inherit(known, scalars)
    kinds.learn([tree for text in texts[:-1] for tree in text], texts[-1])
    return kinds


def _require_sizes_of_ones(formulas: Formulas) -> None:
    sizes = [size for letter in formulas.letters.values() for size in letter.shape]
    for size, tree in formulas.ones:
        if not free(size) <= free(sp.Tuple(*sizes)):
            raise tree.error("Give the vector of ones the size of another vector, as in 1_k.")


def _spelt(texts: list[list[Tree]]) -> list[list[Tree]]:
    """With y_i as y[i], and with formulas in place of the names that stand for them."""
    spelling = Spelling()
    spelling.learn([tree for text in texts[:-1] for tree in text], ())
    spelling.squares.clear()  # the scalar reader sees to those
    spelt = [list(map(spelling, text)) for text in texts]
    for _ in [tree for text in spelt[:-1] for tree in text]:
        definitions = (t for text in spelt[:-1] for t in text if t.is_assignment and _is_inlined(t))
        definition = next(definitions, None)
        if definition is None:
            break
        _require_no_distribution_for(definition, spelt)
        spelt = [[_inlined(t, definition) for t in text if t is not definition] for text in spelt]
    return spelt


def _is_inlined(definition: Tree) -> bool:
    """A number or a square is left to the scalar reader, whose rules on variances need it."""
    value = definition.right
    return is_listing(value) or (bool(value.names()) and not value.is_square)


def _require_no_distribution_for(definition: Tree, texts: list[list[Tree]]) -> None:
    name = stem_of(definition.left)
    subjects = [tree.left for text in texts for tree in text if tree.kind == "~"]
    for tree in (definition.right, *subjects):
        if name in (taken_apart(each)[0] for each in tree.names()):
            raise definition.error(
                f"{name} has a value, so it cannot be a variable or hold itself."
            )


def _inlined(tree: Tree, definition: Tree) -> Tree:
    name = definition.left
    if tree.kind == "name" and stem_of(tree) == stem_of(name):
        if tree.value == name.value or not name.value.endswith("]"):
            return tree.made("group", "()", definition.right)
        raise tree.error(f"Write {name}, as its definition does.")
    if tree.kind == "call":
        parts = [
            replace(part, parts=(part.left, _inlined(part.right, definition)))
            if part.is_assignment
            else _inlined(part, definition)
            for part in tree.parts
        ]
        return replace(tree, parts=tuple(parts))
    return replace(tree, parts=tuple(_inlined(part, definition) for part in tree.parts))


def _scalar_text(statements: list[Tree], kinds: Kinds, earlier: list[MatrixModel]) -> ScalarText:
    text = ScalarText(kinds)
    for tree in statements:
        text.add(tree)
    text.range_as_real()
    # A family needs its scalars positive, but cannot cut a distribution that they have been given.
    named = {
        name for tree in text.scalar_form.values() if is_named(tree) for name in tree.left.names()
    }
    named |= {name for tree in statements if tree.is_assignment for name in tree.left.names()}
    stated = {(tree.text, tree.start, tree.end) for tree in statements}
    text.statements = [
        tree
        for tree in text.statements
        if (tree.text, tree.start, tree.end) in stated or named.isdisjoint(tree.names())
    ]
    return text


def _scalar_reading(
    text: ScalarText, earlier: list[MatrixModel], squared: Sequence[Tree]
) -> Reading:
    roots = [root for model in earlier for root in model.conventions.squares.values()]
    squares = [*squared, *(tree for root in roots for tree in parse(f"{root}^2"))]
    if text.scalar_form:
        return Reading([Parsed(text.statements)], squared=squares, hierarchical=True)
    return Reading([], text.statements, squares, hierarchical=True)


def _space(maker: Factors, reading: Reading, earlier: list[MatrixModel], held: Basic) -> Space:
    formulas = maker.formulas
    letters = letters_by_symbol(formulas)
    ranges = dict(reading.domain.ranges)
    for model in earlier:
        ranges |= _inherited(model, ranges)
    for letter in letters.values():
        ranges.setdefault(letter.symbol, Range())
        for size in (size for size in letter.shape if size != 1):
            formulas.index_over(size)
            ranges |= {x: POSITIVE_COUNTS for x in free(size) if x not in ranges}
    for size in (letters[x].rows for x in maker.totals):
        if ranges.get(size) == POSITIVE_COUNTS:
            ranges[size] = Range(S(2), integer=True)  # a whole has two parts at least
    scope = reading.scope
    new = [x for x in scope.places if x in free(held) and x not in ranges]
    ranges |= {x: Range() for x in new if real_by_default(x, scope)}
    require_ranges(new, ranges, scope)
    order = [scope.spelling.squares.get(name, name) for name in formulas.kinds.places]
    ranges = {x: ranges[x] for x in map(symbol, order) if x in ranges} | ranges
    ranges |= {i: Range(S.One, size, integer=True) for size, i in formulas.indices.items()}
    totals = {x: whole for model in earlier for x, whole in model.space.totals.items()}
    premises = sp.And(formulas.sizes.premises, *(model.space.premises for model in earlier))
    domain = replace(reading.domain, ranges=ranges)
    return Space(domain, letters, totals | maker.totals, premises, formulas.sizes.numbers)


def _inherited(model: MatrixModel, ranges: dict[Symbol, Range]) -> dict[Symbol, Range]:
    domain = model.space.domain
    for x in model.variables:
        if ranges.get(x, Range()) not in (domain[x], Range()):
            raise NotationError(f"{x} has another range in the earlier result.")
    kept = [x for x in domain.ranges if x not in domain.indices]
    return {x: domain[x] for x in kept if ranges.get(x, Range()) == Range()}


def _require_new_names(model: MatrixModel, earlier: list[MatrixModel]) -> None:
    for result in (each for each in earlier if each.factors):
        for x in model.variables:
            if x in result.space.domain.ranges and x not in result.variables:
                raise NotationError(
                    f"The earlier result holds {x}. Give the new variable and its design other "
                    "names."
                )


def _require_joint_density(model: MatrixModel) -> None:
    if len(set(model.variables)) < len(model.variables):
        raise NotationError("A variable is given a distribution twice.")
    for x in set(model.variables).intersection(model.space.size_symbols):
        raise NotationError(f"{x} is the size of an array, so it cannot have a distribution.")
    graph = {x: model.parents(factor) for factor in model.factors for x in factor.variables}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        raise NotationError(
            "These variables depend on each other in a cycle, so they have no joint density: "
            f"{' → '.join(map(str, error.args[1]))}."
        ) from None


def _with_premises(model: MatrixModel, maker: Factors) -> Space:
    """What the families and the inverses need, beyond the ranges."""
    space = _without_stand_ins(model.space, maker)
    _require_supports(model, maker)
    # An exponential g may be 0, where gV is singular, but not with any probability.
    arguments = sp.Tuple(*(value for _, value, _ in maker.needs))
    scales = [x for x in model.variables if holds(arguments, x) and x not in space.letters]
    space = replace(space, domain=space.domain.inside(*scales))
    for matrix, tree in maker.formulas.inverted:
        knowledge = Knowledge(space)
        is_semidefinite = is_symmetric(matrix) and knowledge.definiteness(matrix)
        need = knowledge.needs_definite(matrix) if is_semidefinite else FullRank(matrix)
        space = _assuming(space, need, tree, "invertible")
    for vector, tree in maker.formulas.positive:
        if not holds(vector, *model.variables):
            space = _assuming(space, Knowledge(space).needs_positive(vector), tree, "positive")
    for slot, value, tree in maker.needs:
        knowledge = Knowledge(space, moving=frozenset(model.variables))
        if slot is Slot.DEFINITE:
            space = _assuming(space, knowledge.needs_definite(value), tree, "positive definite")
        elif slot is Slot.POSITIVE_VECTOR:
            space = _assuming(space, knowledge.needs_positive(value), tree, "positive")
        elif slot in (Slot.POSITIVE, Slot.COUNT):
            space = _assuming(space, knowledge.positivity(value), tree, "large enough")
        if slot is Slot.COUNT and not space.domain.is_integer(value):
            raise tree.error("This must be a whole number.")
    return space


def _assuming(space: Space, need: Boolean, tree: Tree, what: str) -> Space:
    if need == S.false:
        raise tree.error(f"This is not {what}.")
    if indices_in(need):
        raise tree.error(f"This is not seen to be {what} at every index.")
    return replace(space, premises=space.premises & need)


def _without_stand_ins(space: Space, maker: Factors) -> Space:
    """What the scalar reader asks of a stand-in or of an entry is asked of each entry."""
    domain = space.domain
    stand_ins = list(map(symbol, maker.text.stand_ins))
    shaped = [*stand_ins, *space.letters]
    tests = [test for x in stand_ins for test in domain[x].conditions(x)]
    tests += [RELATIONS[signs](fact, 0) for fact, signs in domain.facts if holds(fact, *shaped)]
    facts = tuple(fact for fact in domain.facts if not holds(fact[0], *shaped))
    space = replace(space, domain=replace(domain.without(stand_ins), facts=facts))
    for test in tests:
        if isinstance(test, sp.Eq | sp.Ne):
            continue  # they fail only on a null set
        margin = _as_vector_or_scalar(test.gts - test.lts, space, maker)
        knowledge = Knowledge(space)
        is_vector = isinstance(margin, Matrix)
        need = knowledge.needs_positive(margin) if is_vector else knowledge.positivity(margin)
        if need == S.false:
            raise NotationError("An argument of a family is never within its range.")
        space = replace(space, premises=space.premises & need)
    return space


def _as_vector_or_scalar(formula: Expr, space: Space, maker: Factors) -> Expr:
    meanings = {x: maker.meaning(x) for x in free(formula)}
    at_index = {
        x: entry(value, space.index_over(value.rows)) if isinstance(value, Matrix) else value
        for x, value in meanings.items()
        if value is not None
    }
    each = formula.xreplace(at_index)
    for index in indices_in(each):
        return stacked(each, index, space.domain[index].upper)
    return each


def _require_supports(model: MatrixModel, maker: Factors) -> None:
    domain = model.space.domain
    for tree, call in maker.text.kinds.calls.items():
        x = symbol(stem_of(tree.left))
        if domain[x].interior != _SUPPORTS.get(variable_of(call.name), Range()).interior:
            raise tree.left.error(f"A {call.name} cannot be cut to a narrower range.")
    for factor in model.factors:
        for x in set(factor.variables).intersection(model.space.totals):
            if factor.entrywise and factor.is_named:
                raise NotationError(
                    f"The entries of {x} have a fixed sum, so they are not independent."
                )
