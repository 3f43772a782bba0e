"""Whether the second argument of N(μ, ·) is a standard deviation or a variance. Books have both.

It is a variance where it is plainly written with squares, and a standard deviation where nothing
hints at a variance. All between is refused, and so is a model that has some of each.
"""

from sympy import Symbol

from symprior.core.errors import NotationError
from symprior.core.symbols import symbol
from symprior.families.family import Family
from symprior.printing.names import Name
from symprior.syntax.family_names import plain
from symprior.syntax.formulas import Scope
from symprior.syntax.trees import Tree

_PRECISIONS = ("tau", "lambda", "phi", "kappa", "prec", "precision")
_VARIANCES = ("sigma2", "sigmasq", "var", "variance")


def spread_parameter(family: Family, call: Tree, value: Tree, scope: Scope) -> Symbol:
    """The parameter for a positional argument in the place of the family's spread."""
    keyword, *_ = family.parameters[family.spread].split()
    squares = set(scope.spelling.squares.values())
    variance = family.further_keywords.get("var")
    if variance is None:
        if _has_square(value, squares):
            raise value.error(
                f"This is ambiguous: in this place {family.name} takes a scale, not its square. "
                f"Write {keyword}=sqrt({value}) or {keyword}={value}."
            )
        return symbol(family.spread)
    hints_at_variance = _is_defined_by_square(value, squares, scope) or _may_be_variance(value)
    if hints_at_variance and value.value not in squares:
        raise _ambiguous(value, keyword)
    if not _has_square(value, squares):
        if len(call.parts) > 1 and value.value != "1":
            scope.plain_spreads.append((value, keyword))
        return symbol(family.spread)
    if not _is_variance(value, squares):
        raise _ambiguous(value, keyword)
    scope.variances.append(value)
    return variance


def require_one_convention(scope: Scope) -> None:
    """Beside N(μ, σ²), the 10 of N(0, 10) may be a variance too."""
    if scope.variances and scope.plain_spreads:
        value, keyword = scope.plain_spreads[0]
        raise _ambiguous(value, keyword, f", as {scope.variances[0]} is a variance")


def _ambiguous(value: Tree, keyword: str, reason: str = "") -> NotationError:
    return value.error(f"This is ambiguous{reason}. Write var={value} or {keyword}={value}.")


def _is_defined_by_square(tree: Tree, squares: set[str], scope: Scope) -> bool:
    if tree.kind != "name":
        return False
    meaning = scope.definitions.get(tree.value)
    return isinstance(meaning, Tree) and _has_square(meaning, squares)


def _may_be_variance(tree: Tree) -> bool:
    """10^6, σ·σ and one over a precision are how a variance is often written."""
    tree = tree.unbracketed
    if tree.kind == "^":
        base = tree.left
        is_power_of_ten = base.value == "10" and not tree.is_square
        is_inverse = base.kind == "name" and tree.right.unbracketed.kind == "negate"
        return is_power_of_ten or (is_inverse and _is_precision(base))
    if tree.kind not in ("*", "beside"):
        return False
    names = [part.value for part in tree.parts if part.kind == "name"]
    if names:
        return len(set(names)) < len(names)
    has_call = any(part.kind == "call" for part in tree.walk())
    divisors = [part.operand for part in tree.parts if part.kind == "invert"]
    return not has_call and any(map(_is_precision, divisors))


def _is_precision(tree: Tree) -> bool:
    return any(Name.of(name).stem in _PRECISIONS for name in tree.names())


def _has_square(tree: Tree, squares: set[str]) -> bool:
    """Whether it holds a square that is not under a root or another function."""
    if tree.kind == "name":
        return tree.value in squares or plain(tree.value) in _VARIANCES
    if tree.kind in ("*", "beside", "+", "group", "invert"):
        return any(_has_square(part, squares) for part in tree.parts)
    return tree.is_square


def _is_variance(tree: Tree, squares: set[str], is_whole: bool = True) -> bool:
    """σ², g σ²/n and 1 + τ² are, but 1/τ² and σ (1 + x²) may not be."""
    tree = tree.unbracketed
    if tree.kind == "+":
        terms = [term for term in tree.parts if term.names() or not is_whole]
        return all(_is_variance(term, squares, is_whole=False) for term in terms)
    if tree.kind in ("*", "beside"):
        return any(_is_variance(factor, squares, is_whole=False) for factor in tree.parts)
    return tree.is_square or (tree.kind == "name" and tree.value in squares)
