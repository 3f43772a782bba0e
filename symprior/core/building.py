"""Building expressions without letting SymPy start an endless calculation.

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

from symprior.core.errors import UndecidedError
from symprior.core.nodes import (
    Aggregate,
    Expectation,
    Numeral,
    Over,
    Shown,
    bound,
    free,
    indices_in,
)
from symprior.core.symbols import Indexed
from symprior.special.record import Guard
from symprior.special.table import RECORDS, record_of

_SMALL = 150  # the largest numerator or denominator that SymPy may compute with
_SMALL_ORDER = 8  # likewise, where each unit would become a term of a sum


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
    if free(expr).isdisjoint(values) and indices_in(expr).isdisjoint(values):
        return expr
    if isinstance(expr, Indexed):
        return Indexed(expr.stem, *(substitute(s, values) for s in expr.subscripts))
    if isinstance(expr, Over):
        return _within_over(expr, values, small)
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


def _within_over(node: Over, values: Mapping[Basic, Any], small: int) -> Over:
    held = free(node) | indices_in(node)
    inner = {x: value for x, value in values.items() if x in held}
    if any(node.index in indices_in(S(value)) for value in inner.values()):
        raise UndecidedError(f"The index {node.index.stem} is needed in two roles at once.")
    body, restriction = (substitute(part, inner, small) for part in (node.body, node.restriction))
    return type(node)(body, node.index, substitute(node.size, values, small), restriction)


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
