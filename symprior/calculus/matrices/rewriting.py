"""Values in place of symbols, and brackets multiplied out."""

from collections.abc import Callable, Mapping
from itertools import product

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.calculus.matrices.algebra import (
    block,
    content,
    identity,
    of,
    of_term,
    plus,
    sandwich,
    scaled,
    times,
    transposed,
    turned,
    zero,
)
from symprior.calculus.matrices.measures import (
    det,
    diagonal,
    entry,
    inverted,
    quadratic,
    stacked,
    total,
    trace,
    word_of,
)
from symprior.core import matrices as nodes
from symprior.core.matrices import Atom, Matrix, holds, measures_in
from symprior.core.nodes import Abbreviation, Over, SumOver

Fit = tuple[Matrix, Matrix, Matrix]  # A, W and c, for the square (c - Ax)'W(c - Ax)


def minimiser(fits: list[Fit]) -> Matrix:
    """The x at which the sum of these squares is least."""
    (design, weight, target), *others = fits
    scalar, rest = content(target)
    if not others and scalar != 1:
        return scaled(scalar, minimiser([(design, weight, rest)]))
    precision = plus(*(sandwich(design, weight) for design, weight, _ in fits))
    pulls = plus(*(times(turned(design), weight, target) for design, weight, target in fits))
    formula = times(inverted(precision), pulls)
    if not formula.terms:
        return formula
    return of(nodes.Minimiser(sp.Tuple(*(sp.Tuple(*fit) for fit in fits)), formula))


def put(node: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """With a matrix in place of each of some letters, or a formula in place of a scalar."""
    if not holds(node, *values):
        return of(node) if isinstance(node, Atom) else node
    if isinstance(node, Atom):
        return _in_atom(node, values)
    changes: dict[Basic, Expr] = {m: _in_measure(m, values) for m in measures_in(node)}
    return node.xreplace({**values, **changes})


def _in_measure(node: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    if not holds(node, *values):
        return node
    if isinstance(node, Abbreviation):
        return put(node.body, values)
    if isinstance(node, SumOver):
        return total(put(node.body, values), node.index, node.size)
    if isinstance(node, Over):
        return node.of(put(node.body, values))
    rules: dict[type, Callable[..., Expr]] = {
        nodes.Trace: trace,
        nodes.Det: det,
        nodes.Quadratic: quadratic,
        nodes.Entry: entry,
    }
    return rules.get(type(node), node.func)(*(put(part, values) for part in node.args))


def _in_atom(atom: Atom, values: Mapping[Symbol, Expr]) -> Matrix:
    def inner(part: Expr) -> Expr:
        return put(part, values)

    match atom:
        case Matrix():
            terms = [
                scaled(inner(t.coefficient), times(identity(atom.rows), *map(inner, t.word)))
                for t in atom.terms
            ]
            return plus(zero(*atom.shape), *terms)
        case nodes.Letter():
            return values.get(atom.symbol, of(atom))
        case nodes.Transposed():
            return turned(inner(atom.atom))
        case nodes.Inverse():
            return inverted(inner(atom.matrix))
        case nodes.Minimiser():
            return minimiser([(inner(a), inner(w), inner(c)) for a, w, c in atom.fits])
        case nodes.Named():
            return inner(atom.matrix)
        case nodes.Block():
            return block([list(map(inner, row)) for row in atom.cells])
        case nodes.Column():
            return stacked(inner(atom.body), atom.index, atom.size)
        case nodes.Diagonal():
            return diagonal(inner(atom.body), atom.index, atom.size)
    raise TypeError(f"cannot put a value into {type(atom).__name__}")


def expanded(matrix: Matrix, opens: Callable[[Basic], bool]) -> Matrix:
    """With those brackets and names multiplied out that `opens` picks."""
    terms = [zero(*matrix.shape)]
    for term in matrix.terms:
        sums = [_opened(atom, opens) for atom in term.word]
        for choice in product(*sums):
            word = times(identity(matrix.rows), *choice)
            terms.append(scaled(term.coefficient, word))
    return plus(*terms)


def _opened(atom: Atom, opens: Callable[[Basic], bool]) -> list[Matrix]:
    inner = atom.atom if isinstance(atom, nodes.Transposed) else atom
    if not (isinstance(inner, Matrix | nodes.Named | nodes.Minimiser) and opens(inner)):
        return [of(atom)]
    whole = expanded(inner if isinstance(inner, Matrix) else inner.matrix, opens)
    if inner is not atom:
        whole = transposed(whole)
    return [of_term(term, whole) for term in whole.terms]


def with_open_traces(expr: Expr, opens: Callable[[Basic], bool]) -> Expr:
    """The same for the traces, the quadratic forms and the names in a scalar."""
    changes = {}
    for node in filter(opens, measures_in(expr)):
        if isinstance(node, Abbreviation):
            changes[node] = with_open_traces(node.body, opens)
        elif isinstance(node, nodes.Trace | nodes.Quadratic):
            opened = trace(expanded(word_of(node), opens))
            changes[node] = node if opened == node else with_open_traces(opened, opens)
    return expr.xreplace(changes)
