"""Expectations of polynomials in a random vector x = m + e, where e has covariance V.

Every such polynomial is made of forms a'e and e'Ae. Stein's lemma takes them out one at a time:

    E[a'e F] = E[∂F along Va]        E[e'Ae F] = tr(AV) E[F] + E[∂F along VA'e]

That holds for any distribution up to the second degree, and for a normal in every degree.
"""

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.matrices.algebra import of, of_word, plus, times, transposed
from symprior.calculus.matrices.coefficients import factored, summands
from symprior.calculus.matrices.differentials import (
    Differential,
    between,
    coefficients_of,
    direction_for,
)
from symprior.calculus.matrices.measures import trace, word_of
from symprior.calculus.matrices.rewriting import put, with_open_traces
from symprior.core import matrices as nodes
from symprior.core.errors import UndecidedError
from symprior.core.matrices import Letter, Matrix, holds, measures_in
from symprior.core.nodes import Abbreviation, SumOver
from symprior.core.parts import split
from symprior.core.records import record

HIGHEST_DEGREE = 8


def degree(node: Basic, x: Symbol) -> int | None:
    """At most that of the polynomial in x, or None if it may be no polynomial."""
    if not holds(node, x):
        return 0
    if isinstance(node, Letter | Symbol):
        return 1
    if node.is_Pow and node.exp.is_Integer and node.exp > 0:
        inner = degree(node.base, x)
        return None if inner is None else inner * int(node.exp)
    parts = list(node.args)
    if isinstance(node, nodes.Quadratic):
        parts.append(node.matrix)
    elif isinstance(node, nodes.Minimiser):
        parts = [node.matrix]
    each = [inner for part in parts if (inner := degree(part, x)) is not None]
    if len(each) < len(parts):
        return None
    if isinstance(node, sp.Mul | nodes.Term | nodes.Quadratic):
        return sum(each)
    return max(each) if isinstance(node, _LINEAR) else None


_LINEAR = (
    sp.Add, sp.Tuple, Matrix, SumOver, Abbreviation, nodes.Transposed, nodes.Named, nodes.Block,
    nodes.Minimiser, nodes.Column, nodes.Diagonal, nodes.Trace, nodes.Entry,
)  # fmt: skip


@record
class Moments:
    x: Letter
    mean: Matrix
    covariance: Matrix | None  # None for a random matrix
    is_normal: bool

    def expected(self, value: Expr) -> Expr:
        """Of a scalar or a matrix."""
        own = self.x.symbol
        order = degree(value, own)
        if order is not None and order < 2:
            return put(value, {own: self.mean})
        highest = HIGHEST_DEGREE if self.is_normal else 2
        if self.covariance is None:
            highest = 1
        if order is None or order > highest:
            raise UndecidedError(
                f"Only a polynomial in {own} up to degree {highest} has a formula for its mean."
            )
        _require_whole_vectors(value, own)
        if isinstance(value, Matrix):
            return self._of_matrix(value)
        if any(holds(node, own) for node in value.atoms(nodes.Diagonal)):
            return self._term_by_term(value)
        return self._of_scalar(value)

    def _term_by_term(self, value: Expr) -> Expr:
        """A term such as u' diag(x) v is linear in x, though it is no product with x."""
        own = self.x.symbol

        def holds_x(node: Basic) -> bool:
            return holds(node, own)

        means = []
        for term in summands(with_open_traces(value, holds_x), holds_x):
            is_linear = degree(term, own) in (0, 1)
            means.append(put(term, {own: self.mean}) if is_linear else self._of_scalar(term))
        return collected(sp.Add(*means))

    def _of_scalar(self, value: Expr) -> Expr:
        own = self.x.symbol
        e = direction_for(self.x)
        return collected(self._centred(put(value, {own: plus(self.mean, of(e))}), e))

    def _of_matrix(self, matrix: Matrix) -> Matrix:
        u, v = (Letter(sp.Dummy(real=True), size, S.One) for size in matrix.shape)
        if matrix.columns == 1:
            return coefficients_of(self.expected(trace(times(transposed(of(u)), matrix))), u)
        return between(self.expected(trace(times(transposed(of(u)), matrix, of(v)))), u, v)

    def _centred(self, expr: Expr, e: Letter) -> Expr:
        def holds_e(node: Basic) -> bool:
            return holds(node, e.symbol)

        terms = summands(with_open_traces(expr, holds_e), holds_e, powers=True)
        means = []
        for core, scalar in _by_core(terms, e.symbol).items():
            means.append(scalar * (S.One if core == 1 else self._of_product(core, e)))
        return sp.Add(*means)

    def _of_product(self, product: Expr, e: Letter) -> Expr:
        assert self.covariance is not None
        form = sp.Mul.make_args(product)[0].as_base_exp()[0]
        rest = product / form
        if not isinstance(form, nodes.Trace | nodes.Quadratic):
            raise UndecidedError("Write the entries' sum as a product of vectors, such as x'x.")
        if degree(form, e.symbol) == 1:
            direction = times(self.covariance, coefficients_of(form, e))
            return self._centred(Differential(e.symbol, direction)(rest), e)
        middle = of_word((word_of(form).word or ())[1:-1], e.rows)
        direction = times(self.covariance, transposed(middle), of(e))
        moved = self._centred(Differential(e.symbol, direction)(rest), e)
        return trace(times(middle, self.covariance)) * self._centred(rest, e) + moved


def _require_whole_vectors(value: Expr, x: Symbol) -> None:
    if any(degree(node, x) not in (0, 1) for node in value.atoms(nodes.Column, nodes.Diagonal)):
        raise UndecidedError(
            f"A power of each entry of {x} has no formula for its mean. Write it with products: "
            f"the squares are on the diagonal of {x} {x}', and their sum is {x}'{x}."
        )


def _by_core(terms: list[Expr], x: Symbol) -> dict[Expr, Expr]:
    weights: dict[Expr, Expr] = {}
    for term in terms:
        scalar, core = split(term, x)
        weights[core] = weights.get(core, S.Zero) + scalar
    return weights


def collected(expr: Expr) -> Expr:
    """With one term for each product of measures."""
    weights: dict[Expr, Expr] = {}
    for term in summands(expr, lambda part: bool(measures_in(part)), powers=True):
        core = sp.Mul(*(f for f in sp.Mul.make_args(term) if measures_in(f)))
        weights[core] = weights.get(core, S.Zero) + term / core
    return sp.Add(*(factored(weight) * core for core, weight in weights.items()))
