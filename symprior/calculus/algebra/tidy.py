"""The most compact spelling of a formula: collected, squares completed, B(a, b) restored.

This is a search among spellings of one value, scored by `size`. It starts from the normal form,
and from its variants under the recurrences and under sin² + cos² = 1. In each, factors are put
together again (`regrouping`), and each sum is written term by term, collected in one of its
generators, or as a completed square. The search is shallow where a formula is long. Nothing here
changes a value, so no limit here changes a result.
"""

from collections.abc import Callable

import sympy as sp
from sympy import Basic, Expr, FunctionClass, S

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import Pair, Powers, with_binomials
from symprior.calculus.algebra.recurrences import RECURRENCES, simplified
from symprior.calculus.algebra.regrouping import (
    absorb_exponential,
    absorb_minus_sign,
    name_gammas,
    with_shared_exponents,
)
from symprior.core.building import build, power
from symprior.core.domain import Domain, per_domain
from symprior.core.nodes import Node, free
from symprior.core.parts import coefficients, size, subexpressions
from symprior.special.additions import Phi

_LONG = 600  # no grouping makes a formula of this size readable, and the search for one is slow
_SIMPLE = 3  # the size of a term that has no shorter spelling
_MOST_COLLECTED = 80  # terms of a sum
_MOST_SQUARED = 24  # terms of a sum in which a square is completed
_MOST_GENERATORS = 6  # that a sum is collected in, one at a time
_MOST_NESTED = 3  # sums of a product that are spread one inside another: each doubles the work
_MOST_WAVES = 4  # powers of sines and cosines that are tried the other way
_LONGEST_REMAINDER = 4  # of a completed square that is searched further, against the sum's size
_LEAST_GAIN = 2  # in size, for which a fraction is split into terms
_HIGHEST_IN_LOGARITHM = 29  # power of a number
_HIGHEST_MOVED = 8  # power of a number that moves from an exponent into the coefficient

_SQUARES: dict[FunctionClass, Callable[[Expr], Expr]] = {
    sp.sin: lambda z: 1 - sp.cos(z) ** 2,
    sp.cos: lambda z: 1 - sp.sin(z) ** 2,
    sp.sinh: lambda z: sp.cosh(z) ** 2 - 1,
    sp.cosh: lambda z: sp.sinh(z) ** 2 + 1,
}

_Grouping = list[tuple[Expr, Expr]]  # Σ key · coefficient


def tidy(expr: Basic, domain: Domain) -> Basic:
    """The shortest spelling found, of a formula or of each entry of a matrix."""
    if isinstance(expr, sp.MatrixBase):
        return sp.ImmutableMatrix(expr.applyfunc(lambda entry: tidy(entry, domain)))
    if expr.is_Mul:
        expr = _with_cases_outside(expr)
    if isinstance(expr, sp.Piecewise):
        return _by_branch(expr, domain)
    if expr.is_Atom or (expr.has(sp.oo, -sp.oo) and not expr.has(sp.Integral, sp.Sum)):
        return expr
    return _shortest(expr, domain)


def spelt(product: Powers, domain: Domain) -> Expr:
    """A product, with each factor tidied and none multiplied into another."""
    number, pairs = _regrouped(product, _compact, domain)
    pairs = with_binomials(pairs)
    options = [_assembled(number, with_shared_exponents(pairs, loosely=False), domain)]
    if any(not e.is_Rational and b is not S.Exp1 for b, e in pairs):
        loose = with_shared_exponents(pairs, loosely=True, respelt=lambda b: _shorter(b, domain))
        options.append(_assembled(number, loose, domain))
    return min(options, key=size)


def _shorter(expr: Expr, domain: Domain) -> Expr:
    return min(expr, tidy(expr, domain), key=size)


# Cases.


def _with_cases_outside(product: Expr) -> Expr:
    """The other factors go into the branches of a piecewise one, unless it is an indicator."""
    piecewise = [f for f in product.args if isinstance(f, sp.Piecewise)]
    if len(piecewise) != 1:
        return product
    rows = piecewise[0].args
    if rows[0].expr == 1:
        return product
    others = sp.Mul(*(f for f in product.args if f not in piecewise))
    return sp.Piecewise(*((others * value, test) for value, test in rows))


def _by_branch(expr: sp.Piecewise, domain: Domain) -> Expr:
    rows = []
    for value, test in expr.args:
        rows.append((tidy(value, domain.assuming(test)), test))
        if not isinstance(test, sp.Eq):
            domain = domain.assuming(~test)
    return sp.Piecewise(*rows)


# The forms that the search starts from.


@per_domain
def _shortest(expr: Expr, domain: Domain) -> Expr:
    plainer = _without_mirrored_phi(expr)
    forms = [simplified(plainer, domain)]
    if any(map(_has_two_homes, subexpressions(expr, *RECURRENCES))):
        forms.append(simplified(plainer, domain, shift=1))
    forms += [simplified(other, domain) for other in _by_pythagoras(forms[0].expr)]
    best = min((_best(form, domain, deep=size(form.expr) < _LONG) for form in forms), key=size)
    # What the user typed stays, unless something is gained.
    if _may_stay(expr, domain) and size(expr) < size(best):
        return expr
    return best


def _may_stay(expr: Expr, domain: Domain) -> bool:
    """Whether it is free of floats, and of powers of negative sums."""
    if expr.has(sp.Float):
        return False
    sums = [p.base for p in subexpressions(expr, sp.Pow) if p.base.is_Add]
    return all(domain.nonnegative(total) or not domain.nonnegative(-total) for total in sums)


def _without_mirrored_phi(expr: Expr) -> Expr:
    """Beside Φ(z), Φ(-z) becomes 1 - Φ(z)."""
    calls = subexpressions(expr, Phi)
    mirrors = {c: Phi(-c.args[0]) for c in calls if c.args[0].could_extract_minus_sign()}
    return expr.xreplace({call: 1 - mirror for call, mirror in mirrors.items() if mirror in calls})


def _has_two_homes(call: Expr) -> bool:
    """Whether the formula may be shorter a step along the call's recurrence, as in ψ(a + 1)."""
    recurrence = RECURRENCES[call.func]
    is_symbolic = bool(free(call.args[recurrence.position]))
    return is_symbolic and recurrence.is_movable and recurrence.may_gain(*call.args)


def _by_pythagoras(expr: Expr) -> list[Expr]:
    """The formula with the square of a sine put in terms of the cosine, and the other way."""
    raised = [p for p in subexpressions(expr, sp.Pow) if p.base.func in _SQUARES]
    raised = [p for p in raised if p.exp.is_Integer and p.exp > 1]
    variants = []
    for call in dict.fromkeys(p.base for p in raised[:_MOST_WAVES]):
        square = _SQUARES[call.func](*call.args)
        own = [p for p in raised if p.base == call]
        variants.append(
            expr.xreplace({p: square ** (p.exp // 2) * call ** (p.exp % 2) for p in own})
        )
    return variants


# Products.


def _best(product: Powers, domain: Domain, deep: bool) -> Expr:
    """The product as it stands or, if shorter, with its other factors taken into its main sum."""
    if not deep:
        return _roughly_spelt(product, domain)
    whole = spelt(product, domain)
    sums = _sums_in(product)
    if not sums:
        return whole
    main = max(sums, key=size)
    rest = product.over(main)
    may_cancel = any(e.as_coeff_Add()[0] < 0 or b is S.Exp1 for b, e in rest.exponents.items())
    if not may_cancel:
        return whole
    spread = _collected(main, rest, domain)
    if spread is None:
        return whole
    # Special functions read better outside a fraction, even at a little more ink.
    has_special = any(_is_special(g) and free(g) for g in _generators(main))
    least_gain = 0 if has_special else _LEAST_GAIN
    if size(whole) - size(spread) >= least_gain:
        return spread
    return whole


def _sums_in(product: Powers) -> list[Expr]:
    return [b for b, e in product.exponents.items() if b.is_Add and e == 1]


def _roughly_spelt(product: Powers, domain: Domain) -> Expr:
    """As `spelt`, with no search in its sums."""
    number, pairs = _regrouped(product, _roughly_compact, domain)
    return sp.Mul(number, *(power(b, e) for b, e in pairs))


def _regrouped(
    product: Powers, spell_base: Callable[[Expr, Domain], Expr], domain: Domain
) -> tuple[Expr, list[Pair]]:
    number = product.number
    factors = dict(product.exponents)
    name_gammas(factors, domain)
    absorb_exponential(factors)
    if number.is_extended_negative and absorb_minus_sign(factors, domain):
        number = -number
    pairs = [(spell_base(base, domain), exponent) for base, exponent in factors.items()]
    if number.is_Rational and number.q > 1 and len(pairs) > 1:
        for k, (base, exponent) in enumerate(pairs):
            if exponent == 1 and _takes_divisor(base, number.q):
                pairs[k] = (base / number.q, exponent)
                return number * number.q, pairs
    return number, pairs


def _takes_divisor(base: Expr, divisor: int) -> bool:
    if not base.is_Add or _is_plain_sum(base):
        return False
    allowance = 0 if free(base) else 1
    return size(base / divisor) <= size(base) + allowance


def _assembled(number: Expr, pairs: list[Pair], domain: Domain) -> Expr:
    """2^(a + 1)/2 becomes 2^a."""
    factors = []
    for base, exponent in pairs:
        if base.is_Integer and free(exponent):
            whole = int(exponent.as_coeff_Add()[0])
            if 0 < abs(whole) <= _HIGHEST_MOVED and size(number * base**whole) <= size(number):
                number *= base**whole
                exponent -= whole
        factors.append(power(base, _argument(exponent, domain)))
    return sp.Mul(number, *factors)


# Bases.


def _roughly_compact(base: Expr, domain: Domain) -> Expr:
    if base.is_Add:
        return _termwise(base, domain)
    return _with_tidy_arguments(base, domain)


def _compact(base: Expr, domain: Domain) -> Expr:
    if not base.is_Add:
        return _with_tidy_arguments(base, domain)
    options = _spellings(base, domain)
    if not options:
        options.append(_termwise(base, domain))
        if len(base.args) == 2 and base.as_coeff_Add()[0] == 1 and isinstance(1 - base, Phi):
            (z,) = (1 - base).args
            options.append(Phi(tidy(-z, domain)))
        if len(base.args) > 2 and _has_repeated_generator(base):
            grouped = _collected(base, Powers(), domain)
            if grouped is not None:
                options.append(grouped)
    return min(options, key=size)


@per_domain
def _spellings(total: Expr, domain: Domain) -> list[Expr]:
    """Those found so far: the search for a better one may come back to the same sum."""
    return []


def _with_tidy_arguments(call: Expr, domain: Domain) -> Expr:
    if isinstance(call, sp.Piecewise):
        return tidy(call, domain)
    if not call.is_Function or isinstance(call, Node):
        return call
    return build(call.func, *(_argument(a, domain) for a in call.args))


def _argument(expr: Expr, domain: Domain) -> Expr:
    """An argument or an exponent, in which a sum of simple terms stays."""
    if all(size(t) <= _SIMPLE for t in sp.Add.make_args(expr)):
        return expr
    return _shorter(expr, domain)


# Sums.


def _is_plain_sum(total: Expr) -> bool:
    """Whether it is like 2a + b + 1."""
    return all(t.as_coeff_Mul()[1].is_Atom for t in sp.Add.make_args(total))


def _termwise(total: Expr, domain: Domain) -> Expr:
    if _is_plain_sum(total):
        return total
    parts = [t.as_coeff_Mul() for t in sp.Add.make_args(total)]
    logs = [(c, log) for c, log in parts if isinstance(log, sp.log) and log.args[0].is_Rational]
    if len(logs) > 1:  # log 2 + log 5 is log 10
        unit = sp.gcd_list([c for c, _ in logs])
        if all(abs(c / unit) <= _HIGHEST_IN_LOGARITHM for c, _ in logs):
            product = sp.Mul(*(log.args[0] ** (c / unit) for c, log in logs))
            rest = total - sp.Add(*(c * log for c, log in logs))
            return unit * sp.log(product, evaluate=False) + _termwise(rest, domain)
    return sp.Add(*(_roughly_spelt(powers(t, domain), domain) for t in sp.Add.make_args(total)))


def _is_special(generator: Expr) -> bool:
    return not generator.is_Symbol and not isinstance(generator, sp.exp) and not generator.is_Pow


def _generators(total: Expr) -> list[Expr]:
    """What the sum is a polynomial in."""
    factors = (f for term in total.args for f in sp.Mul.make_args(term) if not f.is_Rational)
    return list(dict.fromkeys(f.base if f.is_Pow and f.exp.is_Integer else f for f in factors))


def _has_repeated_generator(total: Expr) -> bool:
    monomials = [t.as_coeff_Mul()[1] for t in total.args if not t.is_Rational]
    return sum(len(sp.Mul.make_args(m)) for m in monomials) > len(_generators(total))


def _collected(total: Expr, rest: Powers, domain: Domain) -> Expr | None:
    """total · rest, grouped in whichever way looks shortest before its parts are tidied."""

    def part(product: Powers, deep: bool) -> Expr:
        if deep and len(_sums_in(rest)) > _MOST_NESTED:
            return spelt(product, domain)
        return _best(product, domain, deep)

    def written(grouping: _Grouping, deep: bool) -> Expr:
        parts = [
            _with_tidy_arguments(key, domain) * part(powers(c, domain) * rest, deep)
            for key, c in grouping
        ]
        return sp.Add(*parts)

    options = _groupings(total, rest, domain)
    if not options:
        return None
    chosen = min(options, key=lambda option: size(written(option, deep=False)))
    is_square = any(key.is_Pow and key.base.is_Add for key, _ in chosen)
    # The remainder of a square has no more generators than the sum had, but it may be longer.
    _, remainder = chosen[-1]
    return written(chosen, deep=not is_square or size(remainder) < _LONGEST_REMAINDER * size(total))


def _groupings(total: Expr, rest: Powers, domain: Domain) -> list[_Grouping]:
    if len(total.args) > _MOST_COLLECTED:
        return []
    choices = _choices_of_generators(total, rest)
    options = [_grouped(total, generators) for generators in choices]
    options = [option for option in options if len(option) > 1]
    if len(total.args) <= _MOST_SQUARED:
        squares = [_as_square(total, choice[0], domain) for choice in choices if len(choice) == 1]
        options += [square for square in squares if square]
    return options


def _choices_of_generators(total: Expr, rest: Powers) -> list[list[Expr]]:
    """All the special functions together, and then single generators, the special ones first."""
    generators = _generators(total)
    special = [g for g in generators if _is_special(g)]
    first = sorted(generators, key=lambda g: g not in special)[:_MOST_GENERATORS]
    choices = [[g] for g in first if g not in rest.exponents]
    if len(special) > 1:
        return [special, *choices]
    if not choices and len(total.args) == 2:
        return [generators]
    return choices


def _grouped(total: Expr, generators: list[Expr]) -> _Grouping:
    """The sum by the products of these generators."""
    groups: dict[Expr, Expr] = {}
    for term in total.args:
        factors = sp.Mul.make_args(term)
        key = sp.Mul(
            *(f for f in factors if f in generators or (f.is_Pow and f.base in generators))
        )
        groups[key] = groups.get(key, S.Zero) + term / key
    return list(groups.items())


def _as_square(total: Expr, g: Expr, domain: Domain) -> _Grouping | None:
    """ag² + bg + c = a(g + b/2a)² + c - b²/4a."""
    match coefficients(total, g):
        case [c, b, a] if b != 0:
            centre = _roughly_spelt(powers(b / (2 * a), domain), domain)
            return [((g + centre) ** 2, a), (S.One, c - b**2 / (4 * a))]
    return None


def in_terms(quotient: Expr, domain: Domain) -> Expr:
    """(a + bc)/c as a/c + b."""
    sums = [factor for factor in sp.Mul.make_args(quotient) if factor.is_Add]
    if not sums:
        return quotient
    longest = max(sums, key=size)
    return sp.Add(*(tidy(term * (quotient / longest), domain) for term in longest.args))
