"""A weighted sum of families, as in w Beta(1, 2) + (1 - w) Beta(3, 1), and what looks like one."""

from collections.abc import Callable, Collection
from itertools import pairwise
from typing import NamedTuple

from symprior.families.clashes import families_shortened_to, function_also_named
from symprior.syntax.trees import Tree


class _Weighted(NamedTuple):
    weight: list[Tree]  # its factors
    call: Tree


def as_mixture(tree: Tree, is_distribution: Callable[[Tree], bool]) -> Tree | None:
    """The sum as a call of Mixture, if each of its terms is a weight times a distribution."""
    terms = _terms(tree, is_distribution)
    if len(terms) < 2:
        return None
    arguments = []
    for weight, call in terms:
        arguments += [call.product_of(weight), call]
    return tree.made("call", "Mixture", *arguments)


def _terms(tree: Tree, is_distribution: Callable[[Tree], bool]) -> list[_Weighted]:
    """All of them, multiplied out, or none if any has no distribution."""
    tree = tree.unbracketed
    if tree.kind == "+":
        each = [_terms(part, is_distribution) for part in tree.parts]
        if not all(each):
            return []
        return [term for terms in each for term in terms]
    factors = list(map(as_point, tree.factors))
    for k, factor in reversed(list(enumerate(factors))):
        before, after = factors[:k], factors[k + 1 :]
        if is_distribution(factor):
            return [_Weighted(before + after, factor)]
        if before and _is_applied(before[-1], factor):
            call = as_point(_call(before[-1], factor))
            if is_distribution(call):
                return [_Weighted(before[:-1] + after, call)]
        if factor.unbracketed.kind == "+":
            inner = _terms(factor, is_distribution)
            if inner:
                return [_Weighted(before + after + weight, call) for weight, call in inner]
    return []


def as_point(tree: Tree) -> Tree:
    """δ₀ and δ(0) are a point mass at 0."""
    if tree.kind == "name" and tree.value in ("delta0", "delta_0"):
        return tree.made("call", "Point", tree.made("number", "0"))
    if tree.kind == "call" and tree.value == "delta":
        return tree.made("call", "Point", *tree.parts)
    return tree


def _is_applied(name: Tree, bracket: Tree) -> bool:
    return name.kind == "name" and bracket.value == "()"


def _call(name: Tree, bracket: Tree) -> Tree:
    return Tree("call", name.value, bracket.parts, name.text, name.start, bracket.end)


def require_no_family(tree: Tree, variables: set[str], symbols: Collection[str]) -> None:
    """In a typed density, Beta(2, 3) is a number, which is not what its writer meant."""
    is_constant = variables.isdisjoint(tree.names())
    terms = tree.parts if tree.kind == "+" else (tree,)
    for term in terms:
        factors = term.unbracketed.factors
        for call in _calls_among(factors):
            if call.value in symbols or not variables.isdisjoint(call.names()):
                continue
            _refuse_shared_name(call, call.value.capitalize() if is_constant else call.value)
            if is_constant and len(factors) <= 2:
                _refuse_letter(call)


def _calls_among(factors: list[Tree]) -> list[Tree]:
    whole = [factor.unbracketed for factor in factors if factor.unbracketed.kind == "call"]
    return whole + [_call(*pair) for pair in pairwise(factors) if _is_applied(*pair)]


def _refuse_shared_name(call: Tree, name: str) -> None:
    function = function_also_named(name)
    if function and len(call.parts) == 2:
        raise call.error(
            f"This is ambiguous. For {function['meaning']}, write {function['spelling']}(...). For "
            f"the distribution, let it stand alone, or in a sum such as w {call} + (1 - w) ..."
        )


def _refuse_letter(call: Tree) -> None:
    if families := families_shortened_to(call.value):
        raise call.error(
            f"This would be a constant. Name the family, as {' or '.join(families)}, or write Flat."
        )
