"""Building and taking apart expressions without letting SymPy start an endless calculation.

SymPy evaluates as it builds, and no time limit can interrupt Γ(10⁸) or 3^(10⁸). So `build` wraps
a large number in a `Numeral` wherever SymPy would compute with it, and `bare` takes it out again
where it takes part only in arithmetic.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean
from sympy.printing.str import StrPrinter

from symprior.core.digits import digit_count, shortened
from symprior.core.nodes import (
    Aggregate,
    DataSum,
    Expectation,
    Factors,
    Label,
    Largest,
    Numeral,
    Partial,
    Product,
    Raised,
    Series,
    Shown,
    Smallest,
    Statement,
    Total,
    bound,
    free,
)
from symprior.core.symbols import Index, Indexed
from symprior.special.record import Guard
from symprior.special.table import RECORDS, record_of

_SMALL = 150  # the largest numerator or denominator that SymPy may compute with
_SMALL_ORDER = 8  # likewise, where each unit would become a term of a sum
_HIGHEST_EXPANDED = 12  # power of a sum

# A Numeral with a larger numerator or denominator reaches the user as a float.
_PUBLIC_NUMERATOR = 5000
_PUBLIC_DENOMINATOR = 1000
_PUBLIC_DIGITS = 50

_LONGEST_TYPED = 10**30  # numerator times denominator, past which a message rounds a number
_TYPED_DIGITS = 7


# Building.


@lru_cache(maxsize=50_000)
def bare(expr: Expr) -> Expr:
    """Put plain rationals for the Numerals that take part only in arithmetic."""
    if isinstance(expr, Numeral):
        return expr.value
    if expr.is_Add or expr.is_Mul:
        parts = [bare(a) for a in expr.args]
        if parts == list(expr.args):
            return expr
        return expr.func(*parts)
    if expr.is_Pow and expr.exp.is_Integer:
        base = bare(expr.base)
        if base is expr.base:
            return expr
        return base**expr.exp
    return expr


def _shield(expr: Expr, small: int) -> Expr:
    constant, rest = bare(expr).as_coeff_Add()
    if constant.is_Rational and max(abs(constant.p), constant.q) > small:
        constant = Numeral(constant) if constant.p > 0 else -Numeral(-constant)
    return rest + constant


def _shield_logarithms(expr: Expr) -> Expr:
    """Inside a factor of an exponent, SymPy works out c log 3 as log 3^c."""
    if not expr.has(sp.log):
        return expr
    weighted = [
        term
        for product in sp.Add.make_args(expr)
        for factor in product.args
        for term in factor.atoms(sp.Mul)
        if any(isinstance(f, sp.log) for f in term.args)
    ]
    parts = {term: term.as_coeff_Mul() for term in weighted}
    return expr.xreplace({term: _shield(c, _SMALL) * rest for term, (c, rest) in parts.items()})


def _over_log(exponent: Expr, base: Expr) -> tuple[Expr, Expr]:
    """3^(a/log 3 + b) is e^a 3^b: (a, b). SymPy's own way there passes `_shield_logarithms` by."""
    terms = sp.Add.make_args(exponent)
    log = sp.log(base)
    over = [t for t in terms if 1 / log in sp.Mul.make_args(t)]
    return sp.Add(*(t * log for t in over)), sp.Add(*(t for t in terms if t not in over))


def _is_long(number: Expr) -> bool:
    """Whether it has many digits that count, as 1e18 does not."""
    digits = abs(number.p) * number.q
    return bool(digits > 10**12 and digits // math.gcd(digits, 10**400) > 10**9)


def _is_irrational_root(base: Expr, exponent: Expr) -> bool:
    if not (exponent.is_Rational and 1 < exponent.q <= _SMALL):
        return False
    roots = (sp.integer_nthroot(k, exponent.q) for k in (base.p, base.q))
    return not all(is_exact for _, is_exact in roots)


def _binds_cases(body: Expr) -> bool:
    return any(inner.has(sp.Piecewise) for inner in body.atoms(sp.Integral, sp.Sum))


def _nested(kind: Any, body: Expr, *limits: Any) -> Expr:
    """SymPy would lift an inner integral's cases to the top, out of reach of their variable."""
    if isinstance(body, kind):
        return build(kind, *body.args, *limits)
    node = Expr.__new__(kind, body, *(sp.Tuple(*limit) for limit in limits))
    node.is_commutative = True
    return node


def _power(base: Expr, exponent: Expr, small: int = _SMALL) -> Expr:
    if base is S.Exp1:
        return _exponential(exponent)
    if base.is_Rational and exponent.has(sp.log):
        of_e, of_base = _over_log(exponent, base)
        if of_e != 0:
            return _exponential(of_e) * _power(base, of_base)
    if base.is_Rational and _is_long(base) and _is_irrational_root(base, exponent):
        base = Numeral(base)  # SymPy would move its denominator under the root
    coefficient, _ = base.as_coeff_Mul()
    exponent = _shield(exponent, _SMALL if coefficient in (1, -1) else small)
    is_held = isinstance(exponent, Numeral) and (base.is_Symbol or base.is_Add)
    return sp.Pow(base, exponent, evaluate=not is_held)


def _exponential(exponent: Expr) -> Expr:
    terms = [t.as_coeff_Mul() for t in sp.Add.make_args(exponent)]
    logs = [(c, t) for c, t in terms if isinstance(t, sp.log)]
    powers = [_power(t.args[0], c) for c, t in logs]
    rest = exponent - sp.Add(*(c * t for c, t in logs))
    return sp.Mul(*powers, sp.exp(_shield_logarithms(rest)))


def _guarded_call(function: Any, guard: Guard, args: tuple[Expr, ...], small: int) -> Expr:
    if guard is Guard.NUMBERS:
        return function(*(_shield(a, small) for a in args))
    if guard is Guard.ALWAYS:
        return Expr.__new__(function, *(_shield(a, small) for a in args))
    if guard is Guard.ORDER:
        order, *rest = args
        return function(_shield(order, _SMALL_ORDER), *rest)
    if guard is Guard.FORMULAS and not all(a.is_number for a in args):
        return function(*args, evaluate=False)
    return function(*args)


def build(function: Any, *args: Any, small: int = _SMALL) -> Basic:
    """function(*args), with numbers above `small` kept out of SymPy's reach."""
    if function is sp.Pow:
        base, exponent = args
        return _power(base, exponent, small)
    if function is sp.exp:
        return _exponential(args[0])
    if record := record_of(function):
        return _guarded_call(function, record.guard, args, small)
    if function in (sp.Integral, sp.Sum) and _binds_cases(args[0]):
        return _nested(function, *args)
    return function(*args)


def by_definition(call: Expr) -> Expr:
    """The call in terms of more basic functions. Its record must have a definition."""
    definition = RECORDS[call.func].definition
    assert definition is not None
    return definition.formula(build, *call.args)


def power(base: Expr, exponent: Expr | int) -> Expr:
    return _power(base, S(exponent))


def substitute(expr: Basic, values: Mapping[Basic, Any], small: int = _SMALL) -> Basic:
    """Replace free symbols, all at once."""
    if expr in values:
        return sp.sympify(values[expr], strict=True)
    if free(expr).isdisjoint(values):
        return expr
    if hidden := bound(expr):
        values = {s: v for s, v in values.items() if s not in hidden}
        if not isinstance(expr, Aggregate):
            expr = _without_capture(expr, hidden, values)
    if isinstance(expr, Shown):
        return Shown(expr.appearance, substitute(expr.body, values, small))
    if isinstance(expr, sp.Piecewise):
        # Only the branches that can be reached: the others may be undefined here.
        tests = [(value, substitute(test, values, small)) for value, test in expr.args]
        return sp.Piecewise(*((substitute(v, values, small), t) for v, t in tests if t != S.false))
    if isinstance(expr, sp.MatrixBase):
        return expr.applyfunc(lambda entry: substitute(entry, values, small))
    parts = [substitute(a, values, small) for a in expr.args]
    if expr.is_Relational:
        if any(p.has(S.NaN, S.ComplexInfinity) or p.is_extended_real is False for p in parts):
            return S.false
        parts = [bare(p) for p in parts]
    return build(expr.func, *parts, small=small)


def _without_capture(expr: Basic, hidden: list[Symbol], values: Mapping[Basic, Any]) -> Basic:
    """With a new name for each bound symbol that a value would bring in."""
    arriving = frozenset().union(*(free(S(values[s])) for s in free(expr) if s in values))
    return expr.xreplace({s: sp.Dummy(s.name, real=True) for s in hidden if s in arriving})


def rewrite(expr: Basic, rule: Callable[[Basic], Basic]) -> Basic:
    """Apply `rule` to every node, leaves first."""
    if isinstance(expr, sp.MatrixBase):
        return expr.applyfunc(lambda entry: rewrite(entry, rule))
    parts = [rewrite(a, rule) for a in expr.args]
    changed = any(new is not old for new, old in zip(parts, expr.args, strict=True))
    if changed:
        expr = build(expr.func, *parts)
    return rule(expr)


def point_masses(body: Expr, x: Symbol, atoms: Sequence[Expr], apart: bool = False) -> list[Expr]:
    """body at each atom. Unless they are known to be `apart`, those that coincide count once."""
    masses = []
    for k, atom in enumerate(atoms):
        repeated = sp.Or(*(sp.Eq(atom, other) for other in atoms[:k] if not apart))
        masses.append(sp.Piecewise((0, repeated), (substitute(body, {x: atom}), True)))
    return masses


def spread_out(body: Expr, x: Symbol, lower: Expr, upper: Expr, integer: bool) -> Expr:
    """The unevaluated integral or sum of body, without point masses."""
    # Inner integrals stand alone if they can, so that even SymPy's own methods leave them whole.
    terms = sp.Add.make_args(body) if _binds_cases(body) else (body,)
    kind = sp.Sum if integer else sp.Integral
    return sp.Add(*(build(kind, term, (x, lower, upper)) for term in terms))


def written_out(expectation: Expectation) -> Expr:
    """An expectation as the integral or sum that it is."""
    body = expectation.body * expectation.density
    for x, lower, upper, integer, atoms in reversed(expectation.limits):
        masses = point_masses(body, x, atoms)
        body = sp.Add(spread_out(body, x, lower, upper, integer), *masses)
    return body


# Taking apart.


def conjuncts(condition: Boolean) -> tuple[Boolean, ...]:
    if isinstance(condition, sp.And):
        return tuple(condition.args)
    return (condition,)


def alternatives(condition: Boolean) -> tuple[Boolean, ...]:
    """Conjunctions, of which at least one holds exactly when the condition does."""
    spread = sp.to_dnf(condition)
    if isinstance(spread, sp.Or):
        return tuple(spread.args)
    return (spread,)


def subexpressions(expr: Basic, *kinds: type) -> list[Basic]:
    """The distinct nodes of these kinds, outermost first, in an order that never varies."""
    return list(dict.fromkeys(e for e in sp.preorder_traversal(expr) if isinstance(e, kinds)))


@lru_cache(maxsize=50_000)
def multiply_out(expr: Expr) -> Expr:
    """Expand products and small whole powers of sums, and nothing inside a function."""
    if expr.is_Add:
        return sp.Add(*map(multiply_out, expr.args))
    if expr.is_Mul:
        factors = list(expr.args)
    elif (
        expr.is_Pow
        and expr.base.is_Add
        and expr.exp.is_Integer
        and 1 < expr.exp <= _HIGHEST_EXPANDED
    ):
        factors = [expr.base] * int(expr.exp)
    else:
        return bare(expr)
    product = S.One
    for factor in factors:
        terms = sp.Add.make_args(multiply_out(factor))
        product = sp.Add(*(a * b for a in sp.Add.make_args(product) for b in terms))
    return product


def split(product: Expr, *variables: Symbol) -> tuple[Expr, Expr]:
    """The factors that are free of the variables, and the others."""
    factors = sp.Mul.make_args(product)
    constant = [f for f in factors if free(f).isdisjoint(variables)]
    return sp.Mul(*constant), sp.Mul(*(f for f in factors if f not in constant))


def coefficients(expr: Expr, x: Expr) -> list[Expr] | None:
    """[c0, c1, ...] if expr is a polynomial in x, which may be any subexpression."""
    by_degree: dict[int, Expr] = {}
    for term in sp.Add.make_args(multiply_out(expr)):
        degree = 0
        rest = []
        for factor in sp.Mul.make_args(term):
            if factor == x:
                degree += 1
            elif factor.is_Pow and factor.base == x and factor.exp.is_Integer and factor.exp > 0:
                degree += int(factor.exp)
            elif x in free(factor):
                return None
            else:
                rest.append(factor)
        by_degree[degree] = by_degree.get(degree, S.Zero) + sp.Mul(*rest)
    return [by_degree.get(k, S.Zero) for k in range(max(by_degree) + 1)]


def linear(expr: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """(intercept, slope) if expr is of degree one in x."""
    polynomial = coefficients(expr, x)
    if polynomial is None or len(polynomial) != 2:
        return None
    intercept, slope = polynomial
    return intercept, slope


@lru_cache(maxsize=50_000)
def size(expr: Basic) -> int:
    """Roughly the ink that an expression takes."""
    if expr.is_Rational:
        numbers = 1 if expr.is_Integer else 2
        return numbers + digit_count(expr.p * expr.q) // 4
    if expr.is_Mul:
        return sum(size(a) for a in expr.args if a != -1)
    if isinstance(expr, DataSum):
        return 1 + size(expr.body)
    if expr.is_Pow and expr.exp == -1:
        return size(expr.base)
    return 1 + sum(map(size, expr.args))


def is_open(expr: Basic) -> bool:
    """Whether an integral or a sum is left in it."""
    return bool(expr.has(sp.Integral, sp.Sum, Expectation))


# The plain SymPy that users get.


def public(expr: Basic) -> Basic:
    """The plain SymPy object that users get: no private nodes, and no assumptions."""
    if isinstance(expr, sp.MatrixBase):
        return sp.ImmutableMatrix(expr.applyfunc(public))
    if isinstance(expr, Numeral):
        return _public_number(expr.value)
    if isinstance(expr, Symbol):
        return _public_symbol(expr)
    if isinstance(expr, Shown):
        return public(expr.body)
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
    if isinstance(expr, Total | Product):
        return _public_aggregate(expr)
    parts = [public(a) for a in expr.args]
    if isinstance(expr, sp.Integral | sp.Sum):
        return build(expr.func, *parts)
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


def _public_symbol(x: Symbol) -> Expr:
    if isinstance(x, Index):
        return Symbol(x.stem)
    if isinstance(x, Indexed):
        return sp.IndexedBase(x.stem)[tuple(map(_public_symbol, x.indices))]
    if x.is_Dummy:
        return sp.Dummy(x.name, dummy_index=x.dummy_index)
    return Symbol(x.name)


_PUBLIC: dict[Any, Callable[..., Any]] = {
    Series: sp.Add,
    Factors: sp.Mul,
    Raised: sp.Pow,
    Partial: sp.Derivative,
    Largest: lambda body, n: sp.Function("max")(body),
    Smallest: lambda body, n: sp.Function("min")(body),
    **{function: record.public for function, record in RECORDS.items() if record.public},
}


# The text that users would type.


def _is_unwieldy(number: Expr) -> bool:
    return bool(number.is_Rational and abs(number.p) * number.q > _LONGEST_TYPED)


class _Notation(StrPrinter):
    def _print_And(self, expr: Basic) -> str:
        return " and ".join(
            f"({self._print(a)})" if a.func is sp.Or else self._print(a) for a in expr.args
        )

    def _print_Or(self, expr: Basic) -> str:
        return " or ".join(map(self._print, expr.args))

    def _print_Relational(self, expr: Relational) -> str:
        return f"{self._print(expr.lhs)} {expr.rel_op.replace('==', '=')} {self._print(expr.rhs)}"

    def _print_Mul(self, expr: Expr) -> str:
        number, rest = expr.as_coeff_Mul()
        if _is_unwieldy(number):
            expr = number.evalf(_TYPED_DIGITS) * rest
        return str(super()._print_Mul(expr))

    def _print_Rational(self, expr: Expr) -> str:
        if _is_unwieldy(expr):
            return str(expr.evalf(_TYPED_DIGITS))
        return str(super()._print_Rational(expr))

    def _print_Dummy(self, expr: Symbol) -> str:
        return str(expr.name)


def typed(expr: Basic) -> str:
    """An expression as a user would type it, for messages."""
    return str(_Notation().doprint(shortened(expr, _TYPED_DIGITS))).replace("**", "^")
