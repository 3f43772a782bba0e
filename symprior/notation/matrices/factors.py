"""Each '~' of a model with matrices, as a factor."""

from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.matrices.algebra import is_symmetric, of
from symprior.calculus.matrices.measures import entry, inverted, trace
from symprior.core.matrices import Block, Letter, Matrix, holds
from symprior.core.matrix_model import Entrywise, MatrixFactor
from symprior.core.model import Factor, Model
from symprior.core.nodes import Label, Shown, Statement, free, indices_in
from symprior.core.symbols import Index
from symprior.families.matrices.table import MatrixMember, Slot, product_over, variable_of
from symprior.families.members import with_keyword
from symprior.notation.matrices.calls import MatrixCall
from symprior.notation.matrices.formulas import Formulas
from symprior.notation.matrices.kinds import index_of, stem_of
from symprior.notation.matrices.stand_ins import ScalarText
from symprior.notation.texts import FLAT
from symprior.syntax.trees import Tree


@dataclass
class Factors:
    """Makes them, and notes what their families need of the arguments."""

    formulas: Formulas
    text: ScalarText
    scalars: Model | None  # of the statements that the scalar reader took
    totals: dict[Symbol, Expr] = field(default_factory=dict)
    needs: list[tuple[Slot, Expr, Tree]] = field(default_factory=list)

    def of(self, tree: Tree) -> MatrixFactor:
        if tree in self.text.kinds.calls:
            return self._of_family(tree, self.text.kinds.calls[tree])
        if tree in self.text.whole:
            return self._typed(tree)
        return self._entrywise(tree, self._scalar_factor(tree))

    def _scalar_factor(self, tree: Tree) -> Factor:
        assert self.scalars is not None
        return self.scalars.factors[list(self.text.scalar_form).index(tree)]

    def _of_family(self, tree: Tree, call: MatrixCall) -> MatrixFactor:
        formulas = self.formulas
        slot = variable_of(call.name)
        x = formulas.value(tree.left)
        wanted = "a matrix" if slot is Slot.DEFINITE else "a vector"
        if not isinstance(x, Matrix) or (x.columns == 1) == (slot is Slot.DEFINITE):
            raise tree.left.error(f"The variable of a {call.name} is {wanted}.")
        letter = formulas.letters[stem_of(tree.left)]
        if index_of(tree.left) and slot is not Slot.VECTOR:
            raise tree.left.error(f"A sample from a {call.name} is not supported. Counts add up.")
        shown = [self._argument(own, value, x.rows) for own, value in call.arguments]
        arguments = list(shown)
        if call.is_inverted:
            arguments[-1] = inverted(shown[-1])
            shown[-1] = with_keyword("precision", shown[-1])
        if slot is Slot.DEFINITE:
            self.needs.append((Slot.POSITIVE, arguments[0] - x.rows + 1, call.arguments[0][1]))
        if slot in (Slot.SIMPLEX, Slot.COUNTS):
            self.totals[letter.symbol] = S.One if slot is Slot.SIMPLEX else arguments[0]
        if holds(sp.Tuple(*arguments), letter.symbol):
            raise tree.right.error(
                f"{letter.symbol} cannot be an argument of its own distribution."
            )
        member = MatrixMember(call.name, tuple(arguments), formulas.index_over(x.rows))
        statement = Statement.of(x, "~", Label.of(call.name, shown))
        factor = MatrixFactor((letter.symbol,), member.density(x), S.One, statement, is_named=True)
        return self._repeated(factor, indices_in(x), tree)

    def _argument(self, slot: Slot, tree: Tree, size: Expr) -> Expr:
        formulas = self.formulas
        if slot in (Slot.POSITIVE, Slot.COUNT):
            value = formulas.scalar(tree)
        elif slot is Slot.DEFINITE:
            value = formulas.square(tree, size)
            if not is_symmetric(value):
                raise tree.error("This must be symmetric, and is not seen to be.")
        else:
            value = formulas.vector(tree, size)
        if slot is Slot.SIMPLEX:
            self._note_simplex(value, tree)
        self.needs.append((slot, value, tree))
        return value

    def _note_simplex(self, vector: Matrix, tree: Tree) -> None:
        if isinstance(vector.atom, Letter):
            self.totals[vector.atom.symbol] = S.One
            return
        cells = vector.atom.cells if isinstance(vector.atom, Block) else []
        if sum(trace(cell) for (cell,) in cells) != 1 or free(vector):
            raise tree.error("The chances must be one vector, or numbers that add up to 1.")

    def _typed(self, tree: Tree) -> MatrixFactor:
        formulas = self.formulas
        is_flat = tree.right.kind == "name" and tree.right.value.lower() in FLAT
        density = S.One if is_flat else formulas.scalar(tree.right)
        subjects = [formulas.value(item) for item in tree.left.items]
        variables = tuple(
            formulas.letters[stem_of(item)].symbol if formulas.kinds.mentioned(item) else subject
            for item, subject in zip(tree.left.items, subjects, strict=True)
        )
        subject = subjects[0] if len(subjects) == 1 else Label.of("", subjects)
        statement = Statement.of(subject, "~", density)
        self.needs.append((Slot.POSITIVE, density, tree.right))
        factor = MatrixFactor(variables, density, S.One, statement, is_named=False)
        return self._repeated(factor, indices_in(sp.Tuple(*subjects)), tree)

    def _entrywise(self, tree: Tree, factor: Factor) -> MatrixFactor:
        formulas = self.formulas
        assert self.scalars is not None
        if factor.event is not None:
            raise tree.right.error("Censoring by a column is not supported beside matrices.")
        domain = self.scalars.domain
        (statement,) = factor.statements
        held = free(factor.density).union(
            factor.variables, *(domain[x].symbols for x in factor.variables)
        )
        wholes = {x: value for x in domain.ordered(held) if (value := self.meaning(x)) is not None}
        for name in (part for part in tree.walk() if part.kind == "name" and index_of(part)):
            formulas.value(name)  # for its size
        vectors = [wholes[x] for x in factor.variables if x in wholes]
        if vectors and len(vectors) < len(factor.variables):
            raise tree.left.error("The variables of this joint density need the same size.")
        meanings = {x: self._at_index(value, vectors, tree) for x, value in wholes.items()}
        shown = {x: Shown(value, meanings[x]) for x, value in wholes.items()}
        statement = statement.xreplace(meanings if _is_sample(tree) else shown)
        single = factor.density.xreplace(meanings)
        scalar = Model((factor,), domain, self.scalars.conventions, factor.is_named)
        own = MatrixFactor(factor.variables, single, S.One, statement, factor.is_named)
        indices = frozenset(formulas.index_over(vector.rows) for vector in vectors)
        return self._repeated(replace(own, entrywise=Entrywise(scalar, meanings)), indices, tree)

    def meaning(self, x: Symbol) -> Expr | None:
        if x.name in self.text.stand_ins:
            return self.formulas.value(self.text.stand_ins[x.name])
        return of(self.formulas.letters[x.name]) if x.name in self.formulas.letters else None

    def _at_index(self, value: Expr, variables: list[Matrix], tree: Tree) -> Expr:
        if not isinstance(value, Matrix):
            return value
        if value.columns != 1 or not variables or indices_in(value):
            raise tree.error(
                "A family of one variable takes scalars, or vectors as long as its variable. For a "
                "covariance, use MultivariateNormal."
            )
        self.formulas.require_rows(value, variables[0].rows, tree.right)
        return entry(value, self.formulas.index_over(value.rows))

    def _repeated(self, factor: MatrixFactor, own: frozenset[Index], tree: Tree) -> MatrixFactor:
        """With the product over its variable's index."""
        if len(own) > 1:
            raise tree.left.error("The variables of a joint density need the same size.")
        if loose := indices_in(factor.single) - own:
            raise tree.error(
                f"This varies with {min(i.stem for i in loose)}, so its variable needs that index."
            )
        if not own:
            return replace(factor, density=factor.single)
        (index,) = own
        size = next(size for size, each in self.formulas.indices.items() if each == index)
        return replace(
            factor,
            density=product_over(factor.single, index, size),
            index=index,
            is_sample=_is_sample(tree),
        )


def _is_sample(statement: Tree) -> bool:
    return any(index_of(item) for item in statement.left.items if item.kind == "name")
