"""Solutions of g(x) = y, found by undoing one operation at a time, with what each needs of y."""

from dataclasses import dataclass
from functools import reduce

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import Powers, normal, powers
from symprior.core.domain import Domain
from symprior.core.expressions import (
    build,
    coefficients,
    multiply_out,
    power,
    split,
    subexpressions,
    substitute,
)
from symprior.core.nodes import free
from symprior.core.ranges import POSITIVE_REALS, Range, image_of
from symprior.core.signs import NONNEGATIVE, NONZERO, POSITIVE
from symprior.special.table import record_of

Need = tuple[Expr, int]  # a quantity, and the signs that it may have


@dataclass(frozen=True)
class Preimage:
    """`value` solves the equation where the needs are met. Each need presumes those before it."""

    value: Expr
    needs: tuple[Need, ...] = ()

    @property
    def is_defined(self) -> bool:
        return not self.value.has(S.NaN, S.ComplexInfinity, sp.I)


def within(y: Expr, where: Range) -> tuple[Need, ...]:
    """What puts y in the range."""
    needs = []
    if not where.lower.is_infinite:
        needs.append((y - where.lower, NONNEGATIVE if where.lower_closed else POSITIVE))
    if not where.upper.is_infinite:
        needs.append((where.upper - y, NONNEGATIVE if where.upper_closed else POSITIVE))
    return tuple(needs)


def inverted(g: Expr, x: Symbol, y: Expr, domain: Domain, depth: int = 2) -> list[Preimage] | None:
    """Every real solution of g(x) = y, or None if they cannot be listed."""
    if g == x:
        return [Preimage(y)]
    inner = [a for a in g.args if x in free(a)]
    if len(inner) != 1:
        return _repeated(g, x, y, domain, depth) if inner else None
    others = [a for a in g.args if x not in free(a)]
    record = record_of(g.func)
    if g.is_Add:
        targets = [Preimage(y - sp.Add(*others))]
    elif g.is_Mul:
        targets = [Preimage(y / sp.Mul(*others), ((sp.Mul(*others), NONZERO),))]
    elif g.is_Pow and inner[0] is g.exp:
        targets = [Preimage(sp.log(y) / sp.log(g.base), ((y, POSITIVE), (g.base - 1, NONZERO)))]
    elif g.is_Pow:
        targets = _bases(g, y, domain)
    elif record and record.inverses:
        needs = within(y, image_of(g.func))
        targets = [Preimage(value, needs) for value in record.inverses(build, y)]
    else:
        return None
    return _each(inner[0], x, targets, domain, depth)


def _bases(raised: Expr, y: Expr, domain: Domain) -> list[Preimage]:
    """The values of a power's base at which the power is y."""
    exponent = raised.exp
    if exponent == -1:
        return [Preimage(power(y, -1), ((y, NONZERO),))]
    signs = NONNEGATIVE if domain.positive(exponent) else POSITIVE
    found = [Preimage(power(y, 1 / exponent), ((exponent, NONZERO), (y, signs)))]
    if exponent.is_Integer and not domain.nonnegative(raised.base):
        mirrored = y if exponent.is_even else -y
        found.append(Preimage(-power(mirrored, 1 / exponent), ((mirrored, signs),)))
    return found


def _each(
    g: Expr, x: Symbol, targets: list[Preimage], domain: Domain, depth: int
) -> list[Preimage] | None:
    found = []
    for target in {t.value: t for t in targets}.values():
        if not target.is_defined:  # its needs tell where it is, as √(-a²) is at a = 0
            found.append(target)
            continue
        more = inverted(g, x, target.value, domain, depth)
        if more is None:
            return None
        found += [Preimage(p.value, (*target.needs, *p.needs)) for p in more]
    return found


def _smooth_root(square: Expr) -> Expr:
    """√(y² r) as y√r. With |y|, the two solutions of a quadratic would change places at 0."""
    product = powers(square, Domain())
    halves = {b: e // 2 for b, e in product.exponents.items() if e.is_Integer and e > 1 and free(b)}
    if not halves:
        return sp.sqrt(square)
    outside = Powers(S.One, halves)
    return outside.expr * sp.sqrt((product * outside.scaled(S(-2))).expr)


def under_one_root(total: Expr) -> Expr:
    """√(1 - x) √(1 + x), as the normal form has it, becomes √(1 - x²) in each term."""
    terms = []
    for term in sp.Add.make_args(total):
        roots = [f for f in sp.Mul.make_args(term) if f.is_Pow and f.exp == S.Half]
        others = [f for f in sp.Mul.make_args(term) if f not in roots]
        terms.append(sp.Mul(*others, sp.sqrt(multiply_out(sp.Mul(*(r.base for r in roots))))))
    return sp.Add(*terms)


def _without_root(expr: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """a + b√r times its conjugate, and -ab, which is negative only at the conjugate's zeros."""
    found = [p for p in subexpressions(expr, sp.Pow) if p.exp == S.Half and x in free(p)]
    w = sp.Dummy("w")
    if len(found) != 1 or occurrences(expr.xreplace({found[0]: w}), x) == 0:
        return expr, S.One
    line = coefficients(expr.xreplace({found[0]: w}), w) or []
    if len(line) != 2 or found[0].base == x:
        return expr, S.One
    return line[0] ** 2 - line[1] ** 2 * found[0].base, -line[0] * line[1]


def _of_polynomial(polynomial: list[Expr]) -> list[Preimage] | None:
    if len(polynomial) == 1 and polynomial[0].is_nonzero:
        return []
    if len(polynomial) == 2:
        return [Preimage(-polynomial[0] / polynomial[1], ((polynomial[1], NONZERO),))]
    if len(polynomial) != 3:
        return None
    c, b, a = polynomial
    discriminant = sp.expand_mul(b**2 - 4 * a * c)
    root, needs = _smooth_root(discriminant), ((a, NONZERO), (discriminant, NONNEGATIVE))
    return [Preimage((-b + way * root) / (2 * a), needs) for way in (1, -1)]


def _repeated(g: Expr, x: Symbol, y: Expr, domain: Domain, depth: int) -> list[Preimage] | None:
    """x occurs more than once: look for a quadratic in x or in some function of x."""
    top, bottom = sp.fraction(sp.together(g))
    cleared, genuine = _without_root(top - y * bottom, x)
    zeros = _of_polynomial(coefficients(cleared, x) or [])
    if zeros is not None:
        return [
            Preimage(z.value, (*z.needs, (substitute(genuine, {x: z.value}), NONNEGATIVE)))
            for z in zeros
        ]
    if free(g) == {x} and g.is_polynomial(x) and len(layers := sp.decompose(g, x)) > 1:
        targets = inverted(layers[0], x, y, Domain())  # a polynomial of a polynomial
        return targets and _each(reduce(sp.compose, layers[1:]), x, targets, domain, depth)
    parts = [split(t, x) for t in g.args] if g.is_Add else []
    if parts and all(isinstance(f, sp.log) or f == 1 for _, f in parts):
        unit = next(c for c, f in parts if f != 1)
        joined = sp.Mul(*(power(f.args[0], c / unit) for c, f in parts if f != 1))
        return inverted(
            joined,
            x,
            build(sp.exp, (y - sp.Add(*(c for c, f in parts if f == 1))) / unit),
            domain,
            depth,
        )
    product = powers(g, domain)
    if depth and occurrences(product.expr, x) == 1:
        return inverted(product.expr, x, y, domain, depth - 1)
    w = sp.Dummy("w", real=True)
    for part in reversed(subexpressions(g, sp.Pow, sp.Function) if depth else []):
        if part == g or occurrences(part, x) != 1 or (part.is_Pow and part.exp == -1):
            continue
        inside = domain.with_ranges({w: POSITIVE_REALS}) if domain.nonnegative(part) else domain
        forms = {
            normal(substitute(g.xreplace({part: w}), {x: back.value}), inside)
            for back in inverted(part, x, w, domain) or []
            if back.is_defined
        }
        if len(forms) == 1 and (targets := inverted(forms.pop(), w, y, inside, depth - 1)):
            return _each(part, x, targets, domain, depth)
    return None


def occurrences(expr: Expr, x: Symbol) -> int:
    return sum(node == x for node in sp.preorder_traversal(expr))
