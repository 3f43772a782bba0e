"""A claim's text as a formula in the symbols of a result, and in the names on its page."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.calculus.matrices.algebra import is_symmetric, of
from symprior.calculus.matrices.rewriting import put
from symprior.core.errors import NotationError
from symprior.core.matrices import DefiniteLetter, Letter, Matrix, Named, RowsLetter
from symprior.core.matrix_model import MatrixModel, Space
from symprior.core.nodes import Abbreviation, free
from symprior.core.parts import conjuncts
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import symbol
from symprior.core.typed_form import typed
from symprior.data.reading.names import meant, suggestion
from symprior.notation.matrices.calls import family_of
from symprior.notation.matrices.reading import read_matrices
from symprior.results.matrices.values import Formula
from symprior.syntax.family_names import is_family, matrix_family
from symprior.syntax.functions import function_name
from symprior.syntax.matrices import parse_with_matrices
from symprior.syntax.trees import Tree


@record
class Claimed:
    value: Expr
    space: Space  # the result's, within the ranges that the claim gives
    rests_on_sizes: bool  # those of the data, as a vector that is written out may


def read_claim(text: str, result: Formula, model: MatrixModel, page: Basic) -> Claimed:
    """A family is claimed by its density."""
    space = model.space
    names = _names_on(page, space)
    text = _with_products_apart(text, names, space)
    first, *ranges = trees = parse_with_matrices(text)
    meanings = _names_used(trees, names, space)
    extended = replace(model, factors=(), space=_with_names(space, meanings))
    sizes = result.known.sizes
    call = first.as_call()
    if first.kind != "~" and not (call and _is_family(call)):
        formula = first.right if first.is_equation else first
        _require_known(formula, extended.space, names)
        reading = read_matrices([extended], [formula], ranges, data_sizes=sizes)
        (value,) = reading.values
    elif len(result.variables) == 1:
        _require_known(call or first.right.as_call() or first.right, extended.space, names)
        statement = text if first.kind == "~" else f"{result.variables[0]} ~ {text}"
        statement = "; ".join([statement, *_ranges_in(first, result)])
        reading = read_matrices([extended, statement], data_sizes=sizes)
        value = reading.model.factors[0].density
    else:
        raise NotationError("A family is a claim about the density of one variable.")
    read = reading.model.space
    for x in free(value).difference(extended.space.domain.ranges, read.domain.indices):
        raise NotationError(_unknown(x.name, extended.space, names))
    ranged = {symbol(name) for tree in ranges for name in tree.names()} & set(space.domain.ranges)
    domain = space.domain.with_ranges({x: read.domain[x] for x in ranged})
    equations = [test for test in conjuncts(read.premises) if isinstance(test, sp.Eq)]
    rests_on_sizes = not set(equations) <= set(conjuncts(space.premises))
    return Claimed(put(value, meanings), replace(space, domain=domain), rests_on_sizes)


def _is_family(call: Tree) -> bool:
    """exp and gamma are functions first."""
    is_scalar_family = is_family(call.value)
    return bool(family_of(call) or is_scalar_family) and call.value.lower() not in ("exp", "gamma")


def _with_products_apart(text: str, names: Mapping[str, Expr], space: Space) -> str:
    """The page sets X'WX, where WX would read as one name."""
    known = [*names, *(x.name for x in space.domain.ranges)]
    shaped = [x.name for x in space.letters]
    shaped += [name for name, value in names.items() if isinstance(value, Matrix)]
    factor = "|".join(map(re.escape, sorted(shaped, key=len, reverse=True)))

    def apart(match: re.Match[str]) -> str:
        word = match[0]
        factors = re.findall(factor, word)
        is_taken = word in known or function_name(word) or matrix_family(word) or is_family(word)
        return word if is_taken or "".join(factors) != word else " ".join(factors)

    return re.sub(r"(?<![\\_])[A-Z][A-Za-z0-9_]+", apart, text)


def _ranges_in(claim: Tree, result: Formula) -> list[str]:
    """What the result knows of the claim's scalars, which a family's arguments may need."""
    space = result.known.space
    scalars = set(space.symbols_of(*map(symbol, claim.names()))) & set(space.domain.ranges)
    scalars -= {*space.letters, *result.variables}
    tests = [test for x in space.domain.ordered(scalars) for test in space.domain[x].conditions(x)]
    tests += conjuncts(space.premises & result.conditions)
    inequalities = [test for test in tests if isinstance(test, sp.Gt | sp.Ge | sp.Lt | sp.Le)]
    return [typed(test) for test in inequalities if free(test) <= scalars]


def _names_on(page: Basic, space: Space) -> dict[str, Expr]:
    """With X for the array of the rows x[i]."""
    names: dict[str, Expr] = {str(node.name): node for node in page.atoms(Abbreviation)}
    names |= {node.name: of(node) for node in page.atoms(Named)}
    for x, letter in space.letters.items():
        if isinstance(letter, RowsLetter):
            names.setdefault(x.name.upper(), of(letter))
    return {name: value for name, value in names.items() if symbol(name) not in space.domain.ranges}


def _names_used(
    trees: Sequence[Tree], names: Mapping[str, Expr], space: Space
) -> dict[Symbol, Expr]:
    meanings = {}
    for word in (word for tree in trees for word in tree.names()):
        name = meant(word, names)
        if name is not None and symbol(word) not in space.domain.ranges:
            meanings[symbol(word)] = names[name]
    return meanings


def _with_names(space: Space, meanings: Mapping[Symbol, Expr]) -> Space:
    """Each name is a symbol of its own while the claim is read."""
    letters = dict(space.letters)
    for x, value in meanings.items():
        if isinstance(value, Matrix):
            kind = DefiniteLetter if is_symmetric(value) else Letter
            letters[x] = kind(x, *value.shape)
    domain = space.domain.with_ranges(dict.fromkeys(meanings, Range()))
    return replace(space, domain=domain, letters=letters)


def _require_known(formula: Tree, space: Space, names: Mapping[str, Expr]) -> None:
    """Before it is read, as a capital with no range would be blamed for its shape."""
    known = [x.name for x in space.domain.ranges]
    keywords = {part.left for part in formula.walk() if part.is_assignment}
    for part in formula.walk():
        is_capital = part.kind == "name" and part.value[0].isupper() and part.value[0] != "I"
        if (
            is_capital
            and part not in keywords
            and meant(part.value.partition("[")[0], known) is None
        ):
            raise part.error(_unknown(part.value, space, names))


def _unknown(name: str, space: Space, names: Mapping[str, Expr]) -> str:
    symbols = [x.name for x in space.symbols_of(*space.domain.ranges)]
    known = list(dict.fromkeys([*symbols, *sorted(names)]))
    return f"The result has no symbol {name}.{suggestion(name, known)} It has: {', '.join(known)}."
