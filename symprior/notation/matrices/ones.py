"""Which plain 1 is the vector of ones: that of x'1, of Σ⁻¹ 1 and of 1 1'."""

from dataclasses import replace

from symprior.notation.matrices.kinds import Kinds, Rank
from symprior.syntax.trees import Tree

_ROW = Rank(is_wide=True)


def with_ones(tree: Tree, kinds: Kinds) -> Tree:
    parts = [with_ones(part, kinds) for part in tree.parts]
    if tree.kind == "'" and _is_one(tree.operand.unbracketed):
        parts = [tree.operand.made("ones", None)]
    if tree.kind in ("*", "beside"):
        for k, part in enumerate(parts):
            if _is_one(part) and _is_vector(k, parts, tree, kinds):
                parts[k] = part.made("ones", None)
    return replace(tree, parts=tuple(parts))


def _is_one(tree: Tree) -> bool:
    return tree.kind == "number" and tree.value == "1"


def _is_vector(k: int, factors: list[Tree], product: Tree, kinds: Kinds) -> bool:
    """The 1 of V * 1/g is a number, and so is that of an indicator."""
    following = factors[k + 1 : k + 2]
    if any(factor.is_condition for factor in following):
        return False
    before = kinds.rank(product.made("*", None, *factors[:k]))
    if product.kind == "*":
        return before == _ROW
    opens_an_outer_product = not before and list(map(kinds.rank, following)) == [_ROW]
    return before.is_wide or opens_an_outer_product
