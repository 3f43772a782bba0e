"""A weighted sum of families, as in w Beta(1, 2) + (1 - w) Beta(3, 1), and what looks like one."""

from collections.abc import Callable, Collection

from symprior.notation.trees import Tree

Term = tuple[list[Tree], Tree]  # the factors of a weight, and a distribution

# Each is also a function, so that a slip would give a constant density.
_TWO_FACED = {
    "Beta": "the beta function, write B",
    "Gamma": "the incomplete gamma function, write uppergamma",
}  # fmt: skip
_SHORTHANDS = {"B": "Beta or Binomial", "C": "Cauchy", "E": "Exponential"}


def as_mixture(tree: Tree, is_law: Callable[[Tree], bool]) -> Tree | None:
    """The sum as a call of Mixture, if each of its terms is a weight times a distribution."""
    terms = _terms(tree, is_law)
    if not terms or len(terms) < 2:
        return None
    parts = []
    for factors, law in terms:
        parts += [law.made("*", None, law.made("number", "1"), *factors), law]
    return tree.made("call", "Mixture", *parts)


def _terms(tree: Tree, is_law: Callable[[Tree], bool]) -> list[Term] | None:
    tree = tree.unbracketed
    if tree.kind == "+":
        each = [_terms(part, is_law) for part in tree.parts]
        return [term for terms in each for term in terms or []] if all(each) else None
    factors = list(map(_as_point, factors_of(tree)))
    for k, factor in reversed(list(enumerate(factors))):
        before, after = factors[:k], factors[k + 1 :]
        if is_law(factor):
            return [([*before, *after], factor)]
        if before and (call := _applied(before[-1], factor)) and is_law(_as_point(call)):
            return [([*before[:-1], *after], _as_point(call))]
        if factor.unbracketed.kind == "+" and (inner := _terms(factor, is_law)):
            return [([*before, *after, *weights], law) for weights, law in inner]
    return None


def _as_point(tree: Tree) -> Tree:
    """δ₀ and δ(0) are a point mass at 0."""
    if tree.kind == "name" and tree.value in ("delta0", "delta_0"):
        return tree.made("call", "Point", tree.made("number", "0"))
    if tree.kind == "call" and tree.value == "delta":
        return tree.made("call", "Point", *tree.parts)
    return tree


def factors_of(tree: Tree) -> list[Tree]:
    if tree.kind == "negate":
        return [tree.made("number", "-1"), *factors_of(tree.parts[0])]
    if tree.kind in ("*", "beside"):
        return [factor for part in tree.parts for factor in factors_of(part)]
    return [tree]


def _applied(name: Tree, bracket: Tree) -> Tree | None:
    if name.kind != "name" or bracket.value != "()":
        return None
    return Tree("call", name.value, bracket.parts, name.text, name.start, bracket.end)


def require_no_family(tree: Tree, variables: Collection[str], symbols: Collection[str]) -> None:
    """In a typed density, Beta(2, 3) is a number, which is not what its writer meant."""
    is_constant = set(variables).isdisjoint(tree.names())
    for term in tree.parts if tree.kind == "+" else [tree]:
        factors = factors_of(term.unbracketed)
        calls = [f.unbracketed for f in factors if f.unbracketed.kind == "call"]
        calls += filter(None, map(_applied, factors, factors[1:]))
        for call in calls:
            if call.value in symbols or not set(variables).isdisjoint(call.names()):
                continue
            name = call.value.capitalize() if is_constant else call.value
            if name in _TWO_FACED and len(call.parts) == 2:
                raise call.error(
                    f"This is ambiguous. For {_TWO_FACED[name]}(...). For the distribution, let "
                    f"it stand alone, or in a sum such as w {call} + (1 - w) ..."
                )
            if is_constant and call.value in _SHORTHANDS and not factors[2:]:
                raise call.error(
                    f"This would be a constant. Name the family, as {_SHORTHANDS[call.value]}, or "
                    "write Flat."
                )
