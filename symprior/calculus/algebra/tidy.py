"""The most compact spelling of a formula: collected, squares completed, B(a, b) restored."""

from itertools import combinations_with_replacement
from typing import Any

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.normal_form import Powers, flat, powers, with_binomials
from symprior.calculus.algebra.recurrences import RECURRENCES, simplified
from symprior.core.domain import Domain, per_domain
from symprior.core.expressions import (
    bare,
    build,
    coefficients,
    multiply_out,
    power,
    size,
    subexpressions,
)
from symprior.core.nodes import Node, free
from symprior.special.additions import Phi

_LONG = 600  # no grouping makes a formula of this size readable, and the search for one is slow


def tidy(expr: Any, domain: Domain) -> Any:
    if isinstance(expr, sp.MatrixBase):
        return sp.ImmutableMatrix(expr.applyfunc(lambda entry: tidy(entry, domain)))
    if (
        expr.is_Mul
        and len(cases := [f for f in expr.args if isinstance(f, sp.Piecewise)]) == 1
        and cases[0].args[0][0] != 1
    ):
        others = sp.Mul(*(f for f in expr.args if f != cases[0]))
        expr = sp.Piecewise(*((others * value, test) for value, test in cases[0].args))
    if isinstance(expr, sp.Piecewise):
        return _by_branch(expr, domain)
    if expr.is_Atom or (expr.has(sp.oo, -sp.oo) and not expr.has(sp.Integral, sp.Sum)):
        return expr
    return _shortest(expr, domain)


@per_domain
def _shortest(expr: Expr, domain: Domain) -> Expr:
    calls = subexpressions(expr, Phi)
    mirrored = {
        c: 1 - Phi(-c.args[0])
        for c in calls
        if Phi(-c.args[0]) in calls and c.args[0].could_extract_minus_sign()
    }
    plainer = expr.xreplace(mirrored)
    shifts = (0, 1) if any(map(_has_two_homes, subexpressions(expr, *RECURRENCES))) else (0,)
    forms = [simplified(plainer, domain, shift) for shift in shifts]
    forms += [simplified(other, domain) for other in _by_pythagoras(forms[0].expr)]
    found = min((_best(f, domain, deep=size(f.expr) < _LONG) for f in forms), key=size)
    # What the user typed stays, unless something is gained.
    plain = not expr.has(sp.Float) and all(
        domain.nonnegative(f.base) or not domain.nonnegative(-f.base)
        for f in subexpressions(expr, sp.Pow)
        if f.base.is_Add
    )
    return expr if plain and size(expr) < size(found) else found


def _has_two_homes(call: Expr) -> bool:
    """Whether the formula may be shorter a step along the call's recurrence, as in ψ(a + 1)."""
    recurrence = RECURRENCES[call.func]
    is_symbolic = bool(free(call.args[recurrence.position]))
    return is_symbolic and recurrence.is_movable and recurrence.may_gain(*call.args)


def _by_pythagoras(expr: Expr) -> list[Expr]:
    """The formula with the square of a sine put in terms of the cosine, and the other way."""
    squares = {
        sp.sin: lambda z: 1 - sp.cos(z) ** 2,
        sp.cos: lambda z: 1 - sp.sin(z) ** 2,
        sp.sinh: lambda z: sp.cosh(z) ** 2 - 1,
        sp.cosh: lambda z: sp.sinh(z) ** 2 + 1,
    }
    raised = [
        p
        for p in subexpressions(expr, sp.Pow)
        if p.base.func in squares and p.exp.is_Integer and p.exp > 1
    ]
    return [
        expr.xreplace(
            {
                p: squares[call.func](*call.args) ** (p.exp // 2) * call ** (p.exp % 2)
                for p in raised
                if p.base == call
            }
        )
        for call in dict.fromkeys(p.base for p in raised[:4])
    ]


def _by_branch(expr: sp.Piecewise, domain: Domain) -> Expr:
    rows = []
    for value, test in expr.args:
        rows.append((tidy(value, domain.assuming(test)), test))
        domain = domain.assuming(~test) if not isinstance(test, sp.Eq) else domain
    return sp.Piecewise(*rows)


def spelt(product: Powers, domain: Domain) -> Expr:
    """A product, with each factor tidied and none multiplied into another."""
    return _product(product, domain, deep=True)


def _best(product: Powers, domain: Domain, deep: bool) -> Expr:
    """The product as it stands or, if shorter, with its other factors taken into its main sum."""
    whole = _product(product, domain, deep)
    sums = [b for b, e in product.exponents.items() if b.is_Add and e == 1]
    if not deep or not sums:
        return whole
    main = max(sums, key=size)
    rest = product * Powers(S.One, {main: S.NegativeOne})
    if rest == Powers() or not any(
        e.as_coeff_Add()[0] < 0 or b is S.Exp1 for b, e in rest.exponents.items()
    ):
        return whole
    spread = _collected(main, rest, domain)
    if spread is None:
        return whole
    # Special functions read better outside a fraction, even at a little more ink.
    allowance = 0 if any(_is_special(g) and free(g) for g in _generators(main)) else -2
    return spread if size(spread) <= size(whole) + allowance else whole


def _is_special(generator: Expr) -> bool:
    return not generator.is_Symbol and not isinstance(generator, sp.exp) and not generator.is_Pow


def _generators(total: Expr) -> list[Expr]:
    factors = (f for term in total.args for f in sp.Mul.make_args(term) if not f.is_Rational)
    return list(dict.fromkeys(f.base if f.is_Pow and f.exp.is_Integer else f for f in factors))


def _groups(total: Expr, generators: list[Expr]) -> dict[Expr, Expr]:
    """The sum as {product of these generators: coefficient}."""
    found: dict[Expr, Expr] = {}
    for term in total.args:
        key = sp.Mul(
            *(
                f
                for f in sp.Mul.make_args(term)
                if f in generators or (f.is_Pow and f.base in generators)
            )
        )
        found[key] = found.get(key, S.Zero) + term / key
    return found


def _collected(total: Expr, rest: Powers, domain: Domain) -> Expr | None:
    """total · rest, grouped in whichever way looks shortest before its parts are tidied."""
    if len(total.args) > 80:
        return None
    generators = _generators(total)
    special = [g for g in generators if _is_special(g)]
    choices = [special] if len(special) > 1 else []
    choices += [
        [g]
        for g in sorted(generators, key=lambda g: g not in special)[:6]
        if g not in rest.exponents
    ]
    if not choices and len(total.args) == 2:
        choices = [generators]
    options = [
        list(groups.items()) for choice in choices if len(groups := _groups(total, choice)) > 1
    ]
    for g in [c[0] for c in choices if len(c) == 1 and len(total.args) <= 24]:
        polynomial = coefficients(total, g)
        if polynomial and len(polynomial) == 3 and polynomial[1] != 0:
            c, b, a = polynomial
            centre = _product(powers(b / (2 * a), domain), domain, deep=False)
            options.append([((g + centre) ** 2, a), (S.One, c - b**2 / (4 * a))])

    def written(option: list[tuple[Expr, Expr]], deep: bool) -> Expr:
        return sp.Add(
            *(
                _arguments(key, domain) * _best(powers(c, domain) * rest, domain, deep)
                for key, c in option
            )
        )

    if not options:
        return None
    chosen = min(options, key=lambda option: size(written(option, False)))
    square = any(key.is_Pow and key.base.is_Add for key, _ in chosen)
    # The remainder of a square has no more generators than the sum had, but it may be longer.
    return written(chosen, not square or size(chosen[-1][1]) < 4 * size(total))


def _compact(base: Expr, domain: Domain) -> Expr:
    if not base.is_Add:
        return _arguments(base, domain)
    options = _spellings(base, domain)
    if not options:
        options.append(_termwise(base, domain))
        if base.as_coeff_Add()[0] == 1 and len(base.args) == 2 and isinstance(1 - base, Phi):
            options.append(Phi(tidy(-(1 - base).args[0], domain)))
        factors = [sp.Mul.make_args(t.as_coeff_Mul()[1]) for t in base.args if not t.is_Rational]
        has_repeats = sum(map(len, factors)) > len(_generators(base))
        if len(base.args) > 2 and has_repeats:
            grouped = _collected(base, Powers(), domain)
            if grouped is not None:
                options.append(grouped)
    return min(options, key=size)


@per_domain
def _spellings(total: Expr, domain: Domain) -> list[Expr]:
    """Those found so far: the search for a better one may come back to the same sum."""
    return []


def _termwise(total: Expr, domain: Domain) -> Expr:
    if all(t.as_coeff_Mul()[1].is_Atom for t in sp.Add.make_args(total)):
        return total
    logs = [
        t.as_coeff_Mul()
        for t in sp.Add.make_args(total)
        if isinstance(t.as_coeff_Mul()[1], sp.log) and t.as_coeff_Mul()[1].args[0].is_Rational
    ]
    unit = sp.gcd_list([c for c, _ in logs])
    if len(logs) > 1 and all(abs(c / unit) < 30 for c, _ in logs):  # log 2 + log 5 is log 10
        joined = sp.log(sp.Mul(*(log.args[0] ** (c / unit) for c, log in logs)), evaluate=False)
        return unit * joined + _termwise(total - sp.Add(*(c * log for c, log in logs)), domain)
    return sp.Add(
        *(_product(powers(t, domain), domain, deep=False) for t in sp.Add.make_args(total))
    )


def _arguments(call: Expr, domain: Domain) -> Expr:
    if isinstance(call, sp.Piecewise):
        return tidy(call, domain)
    if isinstance(call, sp.Integral | sp.Sum):
        return call
    if not call.is_Function or isinstance(call, Node):
        return call
    return build(call.func, *(_exponent(a, domain) for a in call.args))


def _exponent(expr: Expr, domain: Domain) -> Expr:
    simple = all(size(t) <= 3 for t in sp.Add.make_args(expr))
    return expr if simple else min(expr, tidy(expr, domain), key=size)


def _product(product: Powers, domain: Domain, deep: bool) -> Expr:
    number, factors = product.number, _named_gammas(dict(product.exponents), domain)
    _decaying_exponentials(factors)
    for base in list(factors):
        odd = factors[base].is_Integer and factors[base].is_odd
        mixed = base.is_Add and any(t.as_coeff_Mul()[0] < 0 for t in base.args)
        if number < 0 and odd and mixed and not domain.nonnegative(base):
            number, factors[-base] = -number, factors.pop(base) + factors.get(-base, 0)
    pairs = [
        (
            _compact(b, domain)
            if deep
            else _termwise(b, domain)
            if b.is_Add
            else _arguments(b, domain),
            e,
        )
        for b, e in factors.items()
    ]
    if number.is_Rational and number.q > 1:
        for k, (base, exponent) in enumerate(pairs):
            if (
                base.is_Add
                and exponent == 1
                and size(base / number.q) <= size(base) + (not free(base))
                and len(pairs) > 1
                and number.q > 1
                and not all(t.as_coeff_Mul()[1].is_Atom for t in base.args)
            ):
                pairs[k], number = (base / number.q, exponent), number * number.q
    if not deep:
        return sp.Mul(number, *(power(b, e) for b, e in pairs))
    pairs = with_binomials(pairs)
    options = [
        _assembled(number, _same_exponents(pairs, loosely, domain), domain)
        for loosely in (False, True)[
            : 1 + any(not e.is_Rational and b is not S.Exp1 for b, e in pairs)
        ]
    ]
    return min(options, key=size)


def _assembled(number: Expr, pairs: list[tuple[Expr, Expr]], domain: Domain) -> Expr:
    """2^(a + 1)/2 becomes 2^a."""
    factors = []
    for base, exponent in pairs:
        whole = int(exponent.as_coeff_Add()[0]) if base.is_Integer and free(exponent) else 0
        if whole and abs(whole) < 9 and size(number * base**whole) <= size(number):
            number, exponent = number * base**whole, exponent - whole
        factors.append(power(base, _exponent(exponent, domain)))
    return sp.Mul(number, *factors)


def _decaying_exponentials(factors: dict[Expr, Expr]) -> None:
    """e^(-r) (e^r - 1) becomes 1 - e^(-r)."""
    for base, exponent in list(factors.items()):
        inner = (
            [f.args[0] for t in base.args for f in sp.Mul.make_args(t) if isinstance(f, sp.exp)]
            if base.is_Add
            else []
        )
        if len(set(inner)) == 1 and S.Exp1 in factors:
            left = multiply_out(factors[S.Exp1] + exponent * inner[0])
            turned = multiply_out(base * build(sp.exp, -inner[0]))
            if size(left) + size(turned) < size(factors[S.Exp1]) + size(base) + (left == 0):
                factors[S.Exp1], factors[turned] = left, factors.pop(base) + factors.get(turned, 0)


def _same_exponents(
    pairs: list[tuple[Expr, Expr]], loosely: bool, domain: Domain
) -> list[tuple[Expr, Expr]]:
    """x^k λ^(-k) becomes (x/λ)^k. `loosely` also joins exponents that differ by a number."""
    groups: dict[Expr, list[tuple[Expr, Expr, Expr]]] = {}
    done = []
    for base, exponent in pairs:
        if exponent.is_Rational or base is S.Exp1:
            done.append((base, exponent))
            continue
        varying = exponent.as_coeff_Add()[1] if loosely else exponent
        count, unit = varying.as_content_primitive()
        way = -1 if unit.could_extract_minus_sign() else 1
        groups.setdefault(multiply_out(way * unit), []).append((base, way * count, exponent))
    for members in groups.values():
        _, count, exponent = max(
            members, key=lambda m: (not m[0].is_Integer, size(m[0]), bool(m[1] > 0))
        )
        if all(base.is_Integer for base, _, _ in members):
            _, count, exponent = min(members, key=lambda m: (abs(m[1]), bool(m[1] < 0)))
        joining = [
            m
            for m in members
            if (m[1] / count).is_Integer and abs(m[1] / count) <= (12 if m[0].is_Integer else 1)
        ]
        joining = [
            (b, c, e)
            for b, c, e in joining
            if b.is_number or abs(bare(multiply_out(e - exponent * c / count))) <= 1
        ]
        symbolic = [c for base, c, _ in joining if not base.is_number]
        if len(joining) < 2 or (len(symbolic) > 1 and len({c > 0 for c in symbolic}) == 1):
            joining = []
        done += [(base, e) for base, c, e in members if (base, c, e) not in joining]
        if joining:
            if count < 0 and any(c > 0 for c in symbolic):
                count, exponent = -count, -exponent
            joined = sp.Mul(*(base ** (c / count) for base, c, _ in joining))
            done.append(
                (min(joined, tidy(joined, domain), key=size) if loosely else joined, exponent)
            )
            done += [(base, multiply_out(e - exponent * c / count)) for base, c, e in joining]
    return done


def _named_gammas(factors: dict[Expr, Expr], domain: Domain) -> dict[Expr, Expr]:
    """Put binomial coefficients, beta functions and factorials for products of Γ."""

    def take(new: Expr, way: int, parts: list[tuple[Expr, int]]) -> None:
        for old, sign in parts:
            factors[old] -= way * sign
        factors[new] = factors.get(new, S.Zero) + way

    def calls(way: int) -> list[Expr]:
        return [
            b
            for b, e in factors.items()
            if isinstance(b, sp.gamma) and e.is_Integer and way * e > 0
        ]

    for counting in (True, False):
        for way in (1, -1):
            for first, second in combinations_with_replacement(calls(way), 2):
                a, b = bare(first.args[0]), bare(second.args[0])
                whole = build(sp.gamma, flat(a + b - int(counting), domain))
                if whole not in calls(-way) or min(
                    way * factors[first], way * factors[second]
                ) < 1 + int(first == second):
                    continue
                parts = [(first, 1), (second, 1), (whole, -1)]
                if counting and domain.is_integer(a) and domain.is_integer(b):
                    take(
                        build(sp.binomial, a + b - 2, min(a, b, key=size) - 1),
                        -way,
                        [(g, -s) for g, s in parts],
                    )
                elif not counting and domain.positive(a) and domain.positive(b):
                    take(build(sp.beta, a, b), way, parts)
    for call in [b for b in factors if isinstance(b, sp.gamma)]:
        less = bare(call.args[0]) - 1
        if domain.is_integer(less) and size(less) < size(call.args[0]):
            factors[build(sp.factorial, less)] = factors.pop(call)
    return {b: e for b, e in factors.items() if e != 0}
