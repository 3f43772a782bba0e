"""Sums and products over an index, with the variables in focus taken outside.

If a term's logarithm is Σₘ m(x) cₘ(i), with each m free of the index and each c free of x, then

    Πᵢ exp(Σₘ m(x) cₘ(i)) = exp(Σₘ m(x) Σᵢ cₘ(i)),

and the sums Σᵢ cₘ(i) are all that x needs of the elements. What does not split so keeps x inside
its sum or product. Cases become sums that are restricted by their conditions, and so does a 0-1
symbol that switches between formulas: z a + (1 - z) b is a where z = 1, and b where z = 0.

    sum_of        Σ of a formula, with its constant factor outside
    total         Σ of a formula, with the focus outside
    product       Π of a formula, likewise
    exposed       a formula, with the focus taken out of the sums that it holds already
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import negation
from symprior.calculus.algebra.monomials import terms
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import separate
from symprior.calculus.algebra.tidy import spelt
from symprior.core.building import build, power, substitute
from symprior.core.domain import Domain
from symprior.core.nodes import Abbreviation, Over, ProductOver, SumOver, free
from symprior.core.parts import split, subexpressions
from symprior.core.signs import is_mixed
from symprior.core.spans import Span
from symprior.core.symbols import is_index

Focus = Collection[Symbol]
_FEW = 10  # values of a selector that are tried one by one


def count(span: Span, domain: Domain) -> Expr:
    """The number of terms. It is k for i ≤ k, if k is known to lie between 0 and the size."""
    if span.restriction == S.true:
        return span.size
    if isinstance(span.restriction, sp.Ne) and all(map(is_index, span.restriction.args)):
        return span.size - 1  # an element has been singled out
    is_bound = isinstance(span.restriction, sp.Lt | sp.Le | sp.Gt | sp.Ge)
    if is_bound and span.varying(span.restriction) == [span.index]:
        difference = span.restriction.gts - span.restriction.lts
        if span.restriction.func in (sp.Lt, sp.Gt):
            difference -= 1
        # The restriction is now that the difference, a whole number, is not negative.
        up_to, from_on = difference + span.index, difference - span.index
        for number in (up_to, span.size + 1 + from_on):
            is_count = span.index not in free(number) and domain.is_integer(number)
            if is_count and domain.nonnegative(number) and domain.nonnegative(span.size - number):
                return number
    return span.sum(S.One)


def sum_of(body: Expr, span: Span, domain: Domain) -> Expr:
    varying = span.varying(body)
    if not varying:
        return body * count(span, domain)
    if not body.is_Add and body.has(Abbreviation):  # it is as short as its names make it
        constant, term = split(body, *varying)
        return constant * span.sum(term)
    outside, inside = separate(powers(body, domain), varying)
    if not inside.exponents:
        return spelt(outside, domain) * count(span, domain)
    constant, term = spelt(outside, domain), spelt(inside, domain)
    if constant.could_extract_minus_sign() and is_mixed(domain.signs(term)) and term.has(sp.Add):
        constant, term = -constant, _negated(term)
    return constant * span.sum(term)


def _negated(term: Expr) -> Expr:
    """-x (a - z) as x (z - a)."""
    factors = sp.Mul.make_args(term)
    difference = next((factor for factor in reversed(factors) if factor.is_Add), None)
    if difference is None or factors[0] == -1:
        return -term
    return sp.Mul(*(-factor if factor is difference else factor for factor in factors))


def total(body: Expr, span: Span, focus: Focus, domain: Domain) -> Expr:
    if free(body).isdisjoint(focus) or _is_entangled(body, span, focus):
        return sum_of(body, span, domain)
    apart = []
    entangled = []
    for monomial, coefficient in terms(body, focus, domain).items():
        if span.varying(monomial):
            entangled.append(monomial * coefficient)
        else:
            apart.append(monomial * sum_of(coefficient, span, domain))
    if entangled:
        apart.append(sum_of(sp.Add(*entangled), span, domain))
    return sp.Add(*apart)


def _is_entangled(body: Expr, span: Span, focus: Focus) -> bool:
    """Whether the focus stands beside the index where no multiplying out can part them."""
    for factor in sp.Mul.make_args(body):
        if not span.varying(factor) or free(factor).isdisjoint(focus):
            continue
        is_divisor = factor.is_Pow and factor.base.is_Add and factor.exp.is_negative
        names = subexpressions(factor, Abbreviation)
        if is_divisor or any(not free(name).isdisjoint(focus) for name in names):
            return True
    return False


def product(body: Expr, spans: Sequence[Span], focus: Focus, domain: Domain) -> Expr:
    """The outermost span comes first."""
    for span in reversed(spans):
        parts = _cases(body, span, focus, domain)
        body = sp.Mul(*(_of_one_case(value, part, focus, domain) for value, part in parts))
    return body


def unopened_product(body: Expr, spans: Sequence[Span], focus: Focus, domain: Domain) -> Expr:
    """With the same cases as `product`, but the focus stays inside the sums, as in Σ (yᵢ - μ)²."""
    for span in reversed(spans):
        parts = _cases(body, span, focus, domain)
        body = sp.Mul(*(_of_one_case(value, part, (), domain) for value, part in parts))
    return body


def _of_one_case(body: Expr, span: Span, focus: Focus, domain: Domain) -> Expr:
    # The normal form would put the terms of an exponent over one denominator.
    exponentials, others = sp.sift(
        sp.Mul.make_args(body), lambda f: isinstance(f, sp.exp), binary=True
    )
    logarithms = (term for factor in exponentials for term in sp.Add.make_args(factor.exp))
    factors = [build(sp.exp, total(term, span, focus, domain)) for term in logarithms]
    form = powers(sp.Mul(*others), domain)
    factors.append(power(form.number, count(span, domain)))
    kept = []
    for base, exponent in form.exponents.items():
        if not span.varying(base):
            factors.append(power(base, total(exponent, span, focus, domain)))
        elif _has_logarithm(base, exponent, focus, domain):
            factors.append(build(sp.exp, total(exponent * sp.log(base), span, focus, domain)))
        else:
            kept.append(power(base, exponent))
    for part in sp.sift(kept, lambda factor: free(factor).isdisjoint(focus), binary=True):
        if part:
            factors.append(span.product(spelt(powers(sp.Mul(*part), domain), domain)))
    return sp.Mul(*factors)


def _has_logarithm(base: Expr, exponent: Expr, focus: Focus, domain: Domain) -> bool:
    """Whether Π base^exponent is better as exp(Σ exponent · log base), to take the focus out."""
    is_in_exponent = free(base).isdisjoint(focus) and not free(exponent).isdisjoint(focus)
    return is_in_exponent and domain.positive(base)


def _cases(body: Expr, span: Span, focus: Focus, domain: Domain) -> Iterator[tuple[Expr, Span]]:
    """The formula on each part of the span where it has no more cases."""
    fork = _by_test(body, span, focus, domain) or _by_switch(body, span, focus, domain)
    if fork is None:
        yield body, span
        return
    for value, test in fork:
        restriction = span.restriction & test
        if restriction != S.false:
            yield from _cases(value, replace(span, restriction=restriction), focus, domain)


def _by_test(
    body: Expr, span: Span, focus: Focus, domain: Domain
) -> list[tuple[Expr, Boolean]] | None:
    """A test that holds the focus is taken only if it is on the index, as at a change point."""
    for node in _outermost_cases(body):
        tests = sp.Tuple(*(case.cond for case in node.args))
        is_on_index = span.varying(tests) == [span.index]
        has_focus = not free(tests).isdisjoint(focus)
        if not span.varying(tests) or (has_focus and not is_on_index):
            continue
        rows = []
        earlier = S.true
        for value, test in node.args:
            own = test if _excludes(test, earlier) else _plainest(earlier & test, domain)
            rows.append((body.xreplace({node: value}), own))
            earlier &= negation(test)
        if not any(value.has(S.NaN, S.ComplexInfinity) or value == 0 for value, _ in rows):
            return rows
    return None


def _outermost_cases(expr: Expr) -> Iterator[sp.Piecewise]:
    if isinstance(expr, sp.Piecewise):
        yield expr
    elif not isinstance(expr, Over | Abbreviation | sp.Integral | sp.Sum):
        for part in expr.args:
            yield from _outermost_cases(part)


def _excludes(test: Boolean, earlier: Boolean) -> bool:
    """Whether it is z = 2, which says already that z ≠ 1."""
    if not (isinstance(test, sp.Eq) and test.rhs.is_Number):
        return False
    others = sp.And.make_args(earlier)
    return all(isinstance(o, sp.Ne) and o.lhs == test.lhs and o.rhs.is_Number for o in others)


def _plainest(test: Boolean, domain: Domain) -> Boolean:
    """z = 3, for a z in 1..3 that is neither 1 nor 2."""
    if not free(test):
        return test
    z, *others = free(test)
    where = domain[z]
    if others or not (where.integer and where.length.is_Integer and where.length < _FEW):
        return test
    values = (where.lower + k for k in range(where.length + 1))
    left = [value for value in values if substitute(test, {z: value}) != S.false]
    return sp.Eq(z, left[0]) if len(left) == 1 else test


def _by_switch(
    body: Expr, span: Span, focus: Focus, domain: Domain
) -> list[tuple[Expr, Boolean]] | None:
    z = _switch(body, span.varying(body), focus, domain)
    if z is None:
        return None
    return [(substitute(body, {z: value}), sp.Eq(z, value)) for value in (1, 0)]


def _switch(body: Expr, among: list[Symbol], focus: Focus, domain: Domain) -> Symbol | None:
    """A 0-1 symbol that multiplies the focus inside a power. As an exponent it is only counted."""
    bases = [node.base for node in subexpressions(body, sp.Pow) if not node.has(Over)]
    products = [free(term) for base in bases for term in subexpressions(base, sp.Mul)]
    for z in among:
        where = domain[z]
        is_binary = where.integer and (where.lower, where.upper) == (0, 1) and z not in focus
        if is_binary and any(z in held and held.intersection(focus) for held in products):
            return z
    return None


def without_switch(body: Expr, focus: Focus, domain: Domain) -> Expr:
    """f(z) as f(1)^z f(0)^(1 - z)."""
    z = _switch(body, domain.ordered(free(body)), focus, domain)
    if z is None:
        return body
    on, off = (substitute(body, {z: value}) for value in (1, 0))
    if not (domain.positive(on) and domain.positive(off)):
        return body
    return raised_singly(on, z) * raised_singly(off, 1 - z)


def raised_singly(body: Expr, zero_or_one: Expr) -> Expr:
    """A product to the power 0 or 1, factor by factor, and term by term in an exponential."""
    factors = []
    for factor in sp.Mul.make_args(body):
        base, exponent = factor.as_base_exp()
        factors += [power(base, zero_or_one * term) for term in sp.Add.make_args(exponent)]
    return sp.Mul(*factors)


def exposed(expr: Expr, focus: Focus, domain: Domain) -> Expr:
    if free(expr).isdisjoint(focus) or not expr.has(Over) or isinstance(expr, Abbreviation):
        return expr
    if isinstance(expr, SumOver):
        return total(exposed(expr.body, focus, domain), Span.of(expr), focus, domain)
    if isinstance(expr, ProductOver):
        return product(exposed(expr.body, focus, domain), [Span.of(expr)], focus, domain)
    if isinstance(expr, Over | sp.Integral | sp.Sum | sp.Piecewise):
        return expr
    return build(expr.func, *(exposed(part, focus, domain) for part in expr.args))
