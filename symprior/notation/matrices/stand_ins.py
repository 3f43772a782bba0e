"""Statements as the scalar reader can take them.

In y ~ Poisson(t exp(Xβ)), each entry of y follows the scalar model y ~ Poisson(t exp(η)). So each
product of matrices gives way to a stand-in, and each vector stands for one of its entries. The
scalar reader then finds the ranges, the density and the mistakes, as for any model.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

from symprior.core.symbols import fresh, symbol
from symprior.families.matrices.table import Slot, variable_of
from symprior.notation.matrices.kinds import COLUMN, Kind, Kinds, index_of, is_of_entries, stem_of
from symprior.syntax.family_names import family_file, is_family, plain
from symprior.syntax.parser import parse
from symprior.syntax.subscripts import taken_apart
from symprior.syntax.trees import Tree

_RANGES = {
    Slot.POSITIVE_VECTOR: "{} > 0",
    Slot.SIMPLEX: "0 < {} < 1",
    Slot.COUNTS: "{} in 0..oo",
    Slot.POSITIVE: "{} > 0",
    Slot.COUNT: "{} in 1..oo",
}


def is_named(statement: Tree) -> bool:
    """Whether it calls a scalar family, or a sum of such. exp(-x'x) holds its x, so it does not."""
    left, right = statement.parts
    built = set(map(plain, family_file("built.toml")))
    own = {taken_apart(name)[0] for name in left.names()}
    terms = right.unbracketed.parts if right.unbracketed.kind == "+" else [right.unbracketed]
    for call in (
        part.as_call() for term in terms for part in (term, term.right if term.parts else term)
    ):
        if call and (is_family(call.value) or plain(call.value) in built):
            names = [name for argument in call.arguments for name in argument.value.names()]
            return own.isdisjoint(taken_apart(name)[0] for name in names)
    return False


@dataclass
class ScalarText:
    kinds: Kinds
    statements: list[Tree] = field(default_factory=list)
    stand_ins: dict[str, Tree] = field(default_factory=dict)
    scalar_form: dict[Tree, Tree] = field(default_factory=dict)  # of each '~' that has one
    whole: set[Tree] = field(default_factory=set)  # typed densities of whole vectors or matrices

    def add(self, tree: Tree) -> None:
        kinds = self.kinds
        if tree in kinds.calls:
            self._add_ranges_of_call(tree)
        elif tree.kind == "~":
            self._add_distribution(tree)
        elif tree.kind == "in" and (
            tree.right.kind == "space" or stem_of(tree.left) in kinds.indices
        ):
            sizes = tree.right.parts or [tree.right]
            for size in (
                sizes if tree.right.kind == "space" else [kinds.indices[stem_of(tree.left)]]
            ):
                for name in size.names():
                    self._add_range(_RANGES[Slot.COUNT], size.made("name", name))
        elif not any(kinds.of.get(name) is Kind.DEFINITE for name in tree.names()):
            self._add_condition(tree)
        elif tree.right.value != "0":
            raise tree.error("A matrix can only be said to be positive definite, as in 'V > 0'.")

    def range_as_real(self) -> None:
        """A typed density's variables that nothing else ranges, if they are plainly real.

        The α of (α, σ) ~ 1/σ is, if it stands only in products and in its prior. So is a y in Rⁿ.
        """
        mentions = Counter(part.value for tree in self.statements for part in tree.walk())
        ranged = {name for tree in self.statements if tree.kind != "~" for name in tree.names()}
        for tree in self.scalar_form.values():
            for name in () if is_named(tree) else tree.left.items:
                has_only_a_space = name.value in self.kinds.spaces and name.value not in ranged
                if mentions[name.value] == 1 or has_only_a_space:
                    self._add_range("{} in R", name)

    def _add_condition(self, tree: Tree) -> None:
        if any(self._is_product(part) for part in tree.walk()):
            raise tree.error("A range can be given to a scalar, or to each entry of a vector.")
        self.statements.append(self._scalar(tree, set()))

    def _add_range(self, template: str, name: Tree) -> None:
        if name.kind == "name" and name.value not in ("e", "pi"):
            (tree,) = parse(template.format(stem_of(name)))
            self.statements.append(_placed_at(tree, name))

    def _add_ranges_of_call(self, tree: Tree) -> None:
        call = self.kinds.calls[tree]
        for slot, value in [(variable_of(call.name), tree.left), *call.arguments]:
            if slot is Slot.DEFINITE:
                for name in _scalar_factors(value, self.kinds):
                    self._add_range(_RANGES[Slot.POSITIVE], name)
            elif slot in _RANGES:
                self._add_range(_RANGES[slot], value.unbracketed)

    def _add_distribution(self, tree: Tree) -> None:
        kinds = self.kinds
        variables = tree.left.items
        shaped = {stem_of(x) for x in variables if x.kind == "name" and stem_of(x) in kinds.of}
        own = {stem_of(x) for x in variables if x.kind == "name"}
        is_typed = not is_named(tree)
        if not is_typed:
            self._require_entries(tree.right.unbracketed)
        if is_typed and shaped and not self._is_entrywise(tree.right, shaped):
            self.whole.add(tree)
            scalars = [x for x in variables if x.kind != "name" or stem_of(x) not in shaped]
            if not scalars:
                return
            factors = [factor for factor in tree.right.factors if not kinds.mentioned(factor)]
            left = scalars[0] if len(scalars) == 1 else tree.left.made("group", "()", *scalars)
            right = tree.right.product_of(factors) if kinds.mentioned(tree.right) else tree.right
        else:
            left, right = (self._scalar(part, own if is_typed else set()) for part in tree.parts)
        self.scalar_form[tree] = tree.made("~", None, left, right)
        self.statements.append(self.scalar_form[tree])

    def _require_entries(self, call: Tree) -> None:
        for argument in call.arguments if call.kind == "call" else ():
            if self.kinds.rank(argument.value).is_wide:
                raise argument.value.error(
                    "The shapes disagree: this has several columns, where a scalar or a vector is "
                    "needed."
                )

    def _is_entrywise(self, formula: Tree, variables: set[str]) -> bool:
        """Whether a typed density holds the entries of its variables, outside any product."""
        if self._is_product(formula):
            return False
        if formula.kind == "name":
            return stem_of(formula) in variables and self.kinds.of[stem_of(formula)] is Kind.VECTOR
        parts = formula.parts
        if formula.kind in ("*", "beside") and (run := self._run_in(list(parts))):
            parts = parts[: run.start] + parts[run.stop :]
        return any(self._is_entrywise(part, variables) for part in parts)

    def _is_product(self, tree: Tree) -> bool:
        """Whether it is a factor that no entry can stand for."""
        if tree.kind == "'" or (tree.kind == "call" and tree.value in ("det", "trace")):
            return True
        if tree.kind == "ones" or is_of_entries(tree):
            return True
        if tree.kind == "call" and tree.value == "abs":
            return self.kinds.rank(tree.operand).is_wide
        if tree.kind == "name" and self.kinds.of.get(stem_of(tree)) is Kind.ROWS:
            return True
        return self.kinds.rank(tree).is_wide

    def _run_in(self, factors: list[Tree]) -> range | None:
        """The places of the factors that multiply as matrices."""
        products = [k for k, factor in enumerate(factors) if self._is_product(factor)]
        if not products:
            return None
        shaped = [k for k, factor in enumerate(factors) if self.kinds.rank(factor)]
        return range(products[0], max(products + shaped) + 1)

    def _scalar(self, tree: Tree, own: set[str]) -> Tree:
        """A sum goes whole into a stand-in, unless it holds one of the `own` variables."""
        if tree.kind == "name" and not self._is_product(tree):
            if stem_of(tree) in self.kinds.of:
                index_of(tree)
                return tree.made("name", stem_of(tree))
            return tree
        if tree.is_assignment:
            return replace(tree, parts=(tree.left, self._scalar(tree.right, own)))
        parts = list(tree.parts)
        if tree.kind in ("*", "beside") and (run := self._run_in(parts)):
            product = replace(tree, parts=tree.parts[run.start : run.stop])
            before, after = (
                [self._scalar(part, own) for part in side]
                for side in (parts[: run.start], parts[run.stop :])
            )
            whole = replace(product, start=product.left.start, end=product.right.end)
            return tree.made("*", None, *before, self._stand_in(whole), *after)
        if self._is_product(tree) or self._is_predictor(tree, own):
            return self._stand_in(tree)
        return replace(tree, parts=tuple(self._scalar(part, own) for part in parts))

    def _is_predictor(self, tree: Tree, own: set[str]) -> bool:
        """A sum such as a + Xβ + log t."""
        if tree.kind != "+" or own & {stem_of(p) for p in tree.walk() if p.kind == "name"}:
            return False
        return any(self._run_in(term.factors) for term in tree.parts)

    def _stand_in(self, tree: Tree) -> Tree:
        for name, earlier in self.stand_ins.items():
            if _outline(earlier) == _outline(tree):
                return tree.made("name", name)
        taken = map(symbol, [*self.kinds.places, *self.stand_ins])
        name = fresh(["eta", "zeta", "xi"], taken).name
        self.stand_ins[name] = tree
        return tree.made("name", name)


def _outline(tree: Tree) -> tuple[object, ...]:
    return tree.kind.replace("beside", "*"), tree.value, *map(_outline, tree.parts)


def _placed_at(tree: Tree, place: Tree) -> Tree:
    return place.made(tree.kind, tree.value, *(_placed_at(part, place) for part in tree.parts))


def _scalar_factors(tree: Tree, kinds: Kinds, is_entry: bool = False) -> list[Tree]:
    """The g and the σ of g σ² V, which a covariance makes positive, and the w of diag(1/w)."""
    tree = tree.unbracketed
    if tree.kind == "name":
        is_scalar = not kinds.rank(tree) or (is_entry and kinds.rank(tree) == COLUMN)
        return [tree] if is_scalar else []
    if tree.kind in ("^", "invert") or tree.value in ("inverse", "sqrt"):
        return _scalar_factors(tree.left, kinds, is_entry)
    if tree.value == "diag":
        base = tree.operand.unbracketed
        has_products = any(kinds.rank(part).is_wide for part in base.walk())
        return _scalar_factors(base, kinds, is_entry=not has_products)
    is_of_matrices = tree.kind == "+" and kinds.rank(tree).is_wide
    if tree.kind in ("*", "beside") or is_of_matrices:
        return [name for part in tree.parts for name in _scalar_factors(part, kinds, is_entry)]
    return []
