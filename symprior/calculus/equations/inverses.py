"""Solutions of g(x) = y, found by undoing one operation at a time, with what each needs of y.

Where x occurs once, the outermost operation is undone: u + c = y gives u = y - c, and u² = y gives
u = ±√y, which needs y ≥ 0. A function's record lists its inverses. Where x occurs more than once,
the equation is tried in turn as a quadratic, a polynomial of a polynomial, a sum of logarithms, in
its normal form, and as an equation in one of its own parts.

No sign is asked for here. The candidates include every real solution, and the caller tests needs.
"""

from functools import reduce

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_unreal
from symprior.calculus.algebra.normal_form import normal, powers
from symprior.calculus.algebra.products import Powers
from symprior.core.building import build, power, substitute
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import coefficients, linear, split, subexpressions
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.records import record
from symprior.core.signs import NONNEGATIVE, NONZERO, POSITIVE
from symprior.special.table import record_of

Need = tuple[Expr, int]  # a quantity, and the signs that it may have

_DEPTH = 2  # how many times in a row the equation may be rewritten, where x occurs more than once


@record
class Preimage:
    """`value` solves the equation where the needs are met. Each need presumes those before it."""

    value: Expr
    needs: tuple[Need, ...] = ()

    @property
    def is_defined(self) -> bool:
        return not is_unreal(self.value)


def preimages(g: Expr, x: Symbol, y: Expr, domain: Domain) -> list[Expr] | None:
    """Formulas that include every real solution of g(x) = y, and may include others."""
    candidates = inverted(g, x, y, domain)
    if candidates is None:
        return None
    return [candidate.value for candidate in candidates if candidate.is_defined]


def is_excluded(candidate: Preimage, where: Range, domain: Domain) -> bool:
    """True only if the candidate is nowhere a solution that lies in the range."""
    if any(not domain.signs(quantity) & signs for quantity, signs in candidate.needs):
        return True
    return is_outside(normal(candidate.value, domain), where, domain)


def is_outside(value: Expr, where: Range, domain: Domain) -> bool:
    """True only if the value is nowhere in the range."""
    return any(domain.truth(test) is False for test in where.conditions(value))


def occurrences(expr: Expr, x: Symbol) -> int:
    return sum(node == x for node in sp.preorder_traversal(expr))


def inverted(
    g: Expr, x: Symbol, y: Expr, domain: Domain, depth: int = _DEPTH
) -> list[Preimage] | None:
    """Every real solution of g(x) = y, or None if they cannot be listed."""
    if g == x:
        return [Preimage(y)]
    varying = [a for a in g.args if x in free(a)]
    if not varying:
        return None
    if len(varying) > 1:
        return _with_repeats(g, x, y, domain, depth)
    (inner,) = varying
    targets = _undone(g, inner, y, domain)
    if targets is None:
        return None
    return _at_each(inner, x, targets, domain, depth)


def _undone(g: Expr, inner: Expr, y: Expr, domain: Domain) -> list[Preimage] | None:
    """The values of its argument `inner` at which g is y."""
    others = [a for a in g.args if a is not inner]
    if g.is_Add:
        return [Preimage(y - sp.Add(*others))]
    if g.is_Mul:
        factor = sp.Mul(*others)
        return [Preimage(y / factor, ((factor, NONZERO),))]
    if g.is_Pow and inner is g.exp:
        return [Preimage(sp.log(y) / sp.log(g.base), ((y, POSITIVE), (g.base - 1, NONZERO)))]
    if g.is_Pow:
        return _bases(g, y, domain)
    record = record_of(g.func)
    if record is None or record.inverses is None:
        return None
    margins = record.image.margins(y)
    needs = tuple((margin, NONNEGATIVE if closed else POSITIVE) for margin, closed in margins)
    return [Preimage(value, needs) for value in record.inverses(build, y)]


def _bases(raised: Expr, y: Expr, domain: Domain) -> list[Preimage]:
    """The values of a power's base at which the power is y."""
    exponent = raised.exp
    if exponent == -1:
        return [Preimage(power(y, -1), ((y, NONZERO),))]
    signs = NONNEGATIVE if domain.positive(exponent) else POSITIVE
    bases = [Preimage(power(y, 1 / exponent), ((exponent, NONZERO), (y, signs)))]
    if exponent.is_Integer and not domain.nonnegative(raised.base):
        mirrored = y if exponent.is_even else -y
        bases.append(Preimage(-power(mirrored, 1 / exponent), ((mirrored, signs),)))
    return bases


def _at_each(
    g: Expr, x: Symbol, targets: list[Preimage], domain: Domain, depth: int
) -> list[Preimage] | None:
    """The solutions of g(x) = target, for all the targets."""
    solutions = []
    for target in {t.value: t for t in targets}.values():
        if not target.is_defined:  # its needs tell where it is, as √(-a²) is at a = 0
            solutions.append(target)
            continue
        more = inverted(g, x, target.value, domain, depth)
        if more is None:
            return None
        solutions += [Preimage(p.value, (*target.needs, *p.needs)) for p in more]
    return solutions


# Where x occurs more than once.


def _with_repeats(g: Expr, x: Symbol, y: Expr, domain: Domain, depth: int) -> list[Preimage] | None:
    zeros = _as_quadratic(g, x, y)
    if zeros is not None:
        return zeros
    if free(g) == {x} and g.is_polynomial(x):
        outer, *inner = sp.decompose(g, x)
        if inner:  # a polynomial of a polynomial
            targets = inverted(outer, x, y, Domain())
            if targets is None:
                return None
            return _at_each(reduce(sp.compose, inner), x, targets, domain, depth)
    if equation := _without_logarithms(g, x, y):
        product, value = equation
        return inverted(product, x, value, domain, depth)
    if not depth:
        return None
    plainer = normal(g, domain)
    if occurrences(plainer, x) == 1:
        return inverted(plainer, x, y, domain, depth - 1)
    return _through_a_part(g, x, y, domain, depth)


def _as_quadratic(g: Expr, x: Symbol, y: Expr) -> list[Preimage] | None:
    """If the equation is of degree two at most, once cleared of fractions and a square root."""
    top, bottom = sp.fraction(sp.together(g))
    cleared, genuine = _without_root(top - y * bottom, x)
    zeros = _of_polynomial(coefficients(cleared, x))
    if zeros is None:
        return None
    return [
        Preimage(z.value, (*z.needs, (substitute(genuine, {x: z.value}), NONNEGATIVE)))
        for z in zeros
    ]


def _without_root(expr: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """a + b√r times its conjugate, and -ab, which is negative only at the conjugate's zeros."""
    radicals = [p for p in subexpressions(expr, sp.Pow) if p.exp == S.Half and x in free(p)]
    if len(radicals) != 1:
        return expr, S.One
    (radical,) = radicals
    w = sp.Dummy("w")
    in_root = expr.xreplace({radical: w})
    line = linear(in_root, w)
    if not line or radical.base == x or occurrences(in_root, x) == 0:
        return expr, S.One
    a, b = line
    return a**2 - b**2 * radical.base, -a * b


def _of_polynomial(polynomial: list[Expr] | None) -> list[Preimage] | None:
    match polynomial:
        case [c] if c.is_nonzero:
            return []
        case [c, b]:
            return [Preimage(-c / b, ((b, NONZERO),))]
        case [c, b, a]:
            discriminant = sp.expand_mul(b**2 - 4 * a * c)
            root = _smooth_root(discriminant)
            needs = ((a, NONZERO), (discriminant, NONNEGATIVE))
            return [Preimage((-b + way * root) / (2 * a), needs) for way in (1, -1)]
    return None


def _smooth_root(square: Expr) -> Expr:
    """√(y² r) as y√r. With |y|, the two solutions of a quadratic would change places at 0."""
    product = powers(square, Domain())
    halves = {b: e // 2 for b, e in product.exponents.items() if e.is_Integer and e > 1 and free(b)}
    if not halves:
        return sp.sqrt(square)
    outside = Powers(S.One, halves)
    return outside.expr * sp.sqrt((product * outside.scaled(S(-2))).expr)


def _without_logarithms(g: Expr, x: Symbol, y: Expr) -> tuple[Expr, Expr] | None:
    """a log u + b log v + c = y as the two sides of u v^(b/a) = exp((y - c)/a)."""
    if not g.is_Add:
        return None
    parts = [split(term, x) for term in g.args]
    logs = [(weight, log) for weight, log in parts if log != 1]
    if not all(isinstance(log, sp.log) for _, log in logs):
        return None
    constant = sp.Add(*(weight for weight, log in parts if log == 1))
    unit, _ = logs[0]
    product = sp.Mul(*(power(log.args[0], weight / unit) for weight, log in logs))
    return product, build(sp.exp, (y - constant) / unit)


def _through_a_part(
    g: Expr, x: Symbol, y: Expr, domain: Domain, depth: int
) -> list[Preimage] | None:
    """If g is a function of one of its parts, as e^(2x) + eˣ is of w = eˣ, solve for that first."""
    w = sp.Dummy("w", real=True)
    for part in reversed(subexpressions(g, sp.Pow, sp.Function)):
        if part == g or occurrences(part, x) != 1 or (part.is_Pow and part.exp == -1):
            continue
        inside = domain
        if domain.nonnegative(part):
            inside = domain.with_ranges({w: POSITIVE_REALS})
        backs = preimages(part, x, w, domain) or []
        forms = {normal(substitute(g.xreplace({part: w}), {x: back}), inside) for back in backs}
        if len(forms) != 1:
            continue
        if targets := inverted(forms.pop(), w, y, inside, depth - 1):
            return _at_each(part, x, targets, domain, depth)
    return None
