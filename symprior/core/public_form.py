"""The plain SymPy that users get: no private nodes, and no assumptions."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.building import build, substitute, written_out
from symprior.core.matrices import Atom, MatrixTest, Measure
from symprior.core.nodes import (
    Abbreviation,
    Aggregate,
    DataSum,
    Expectation,
    Factors,
    Label,
    Largest,
    MaxOver,
    Median,
    MinOver,
    MostTies,
    Numeral,
    Over,
    Overlap,
    Partial,
    Product,
    ProductOver,
    Raised,
    Series,
    Shown,
    Smallest,
    Statement,
    SumOver,
    Total,
    bound,
)
from symprior.core.public_matrices import public_matrix
from symprior.core.symbols import Index, Indexed
from symprior.special.table import RECORDS

# A Numeral with a larger numerator or denominator reaches the user as a float.
_PUBLIC_NUMERATOR = 5000
_PUBLIC_DENOMINATOR = 1000
_PUBLIC_DIGITS = 50


def public(expr: Basic) -> Basic:
    """The plain SymPy object that users get: no private nodes, and no assumptions."""
    if isinstance(expr, sp.MatrixBase):
        return sp.ImmutableMatrix(expr.applyfunc(public))
    if isinstance(expr, Numeral):
        return _public_number(expr.value)
    if isinstance(expr, Symbol):
        return _public_symbol(expr)
    if isinstance(expr, Atom | Measure | MatrixTest):
        return public_matrix(expr, public)
    if isinstance(expr, Shown | Abbreviation):
        return public(expr.body)
    if isinstance(expr, Over):
        return _public_over(expr)
    if isinstance(expr, Label):
        return _public_label(expr)
    if isinstance(expr, Statement):
        return public(expr.right if expr.sign == ":" else expr.left)
    if not expr.args:
        return expr
    if isinstance(expr, DataSum):
        body = expr.body
        return sp.Add(*(n * public(substitute(body, row)) for row, n in expr.terms.rows()))
    if isinstance(expr, Expectation):
        return public(written_out(expr))
    if isinstance(expr, Overlap):
        return sp.Function("overlap")(*map(public, sorted(bound(expr), key=str)))
    if isinstance(expr, Total | Product):
        return _public_aggregate(expr)
    parts = [public(a) for a in expr.args]
    if isinstance(expr, sp.Integral | sp.Sum):
        return build(expr.func, *parts)
    if (expr.is_Pow or expr.is_Mul) and sp.Tuple(*parts).has(sp.MatAdd):
        # To merge two powers, SymPy would factor the sums of matrices within, and fail.
        return expr.func(*parts, evaluate=False)
    return _PUBLIC.get(expr.func, expr.func)(*parts)


def _public_number(value: sp.Rational) -> Expr:
    if abs(value.p) <= _PUBLIC_NUMERATOR and value.q <= _PUBLIC_DENOMINATOR:
        return value
    return sp.Float(value, _PUBLIC_DIGITS)


def _public_label(label: Label) -> Expr:
    if not label.arguments:
        return Symbol(label.name)
    return sp.Function(label.name)(*map(public, label.arguments))


def _public_aggregate(expr: Aggregate) -> Expr:
    index = next((y.indices[0].stem for y in bound(expr)), "i")
    kind = sp.Sum if isinstance(expr, Total) else sp.Product
    return kind(public(expr.body), (Symbol(index), 1, public(expr.size)))


def _public_over(node: Over) -> Expr:
    kind, neutral = _OVER[type(node)]
    body = public(node.body)
    if node.restriction != sp.true:
        body = sp.Piecewise((body, public(node.restriction)), (neutral, True))
    limit = sp.Tuple(public(node.index), 1, public(node.size))
    if kind not in (sp.Sum, sp.Product):
        return kind(body, *limit)
    # SymPy's own constructor would lift the cases out of reach of the index.
    whole = Expr.__new__(kind, body, limit)
    whole.is_commutative = True
    return whole


def _public_symbol(x: Symbol) -> Expr:
    if isinstance(x, Index):
        return Symbol(x.stem)
    if isinstance(x, Indexed):
        return sp.IndexedBase(x.stem)[tuple(map(public, x.subscripts))]
    if x.is_Dummy:
        return sp.Dummy(x.name, dummy_index=x.dummy_index)
    return Symbol(x.name)


_OVER: dict[type, tuple[Any, Expr]] = {
    SumOver: (sp.Sum, sp.S.Zero),
    ProductOver: (sp.Product, sp.S.One),
    MaxOver: (sp.Function("max"), -sp.oo),
    MinOver: (sp.Function("min"), sp.oo),
}

_PUBLIC: dict[Any, Callable[..., Any]] = {
    Series: sp.Add,
    Factors: sp.Mul,
    Raised: sp.Pow,
    Partial: sp.Derivative,
    Largest: lambda body, n: sp.Function("max")(body),
    Smallest: lambda body, n: sp.Function("min")(body),
    Median: lambda body, n: sp.Function("median")(body),
    MostTies: lambda body, n: sp.Function("ties")(body),
    **{function: record.public for function, record in RECORDS.items() if record.public},
}
