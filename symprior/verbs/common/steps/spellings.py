"""Spellings of a formula that only the page uses. Each keeps the value, or the kernel."""

import math
from collections.abc import Iterable, Sequence

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.building import bare, build
from symprior.core.digits import rounded
from symprior.core.nodes import Series, Shown, Within, free
from symprior.core.parts import is_open, split
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number

DIGITS = 6
_MOST_DIGITS = 20
_PLACES = 10**4  # a decimal that ends within these is given exactly
_SMALL_FRACTION = 12  # a denominator up to which a fraction is easier to read than its decimal


def kernel_in(density: Expr, variables: Sequence[Symbol]) -> Expr:
    """The factors that hold the variables, as they are spelt."""
    _, kernel = split(density, *variables)
    return kernel


def with_one_exponential(*kernels: Expr) -> Expr:
    """Their product, in which the exponents stand side by side."""
    factors = [factor for kernel in kernels for factor in sp.Mul.make_args(kernel)]
    exponents = [factor.exp for factor in factors if isinstance(factor, sp.exp)]
    others = sp.Mul(*(factor for factor in factors if not isinstance(factor, sp.exp)))
    if len(exponents) < 2:
        return sp.Mul(*kernels)
    return others * build(sp.exp, Series(*exponents))


def with_rates_collected(kernel: Expr, variables: Sequence[Symbol]) -> Expr:
    """exp(-(b + n)x) for exp(-bx - nx)."""

    def collected(exponent: Expr) -> Expr:
        rates, functions = zip(*(split(t, *variables) for t in exponent.args), strict=True)
        if len(set(functions)) > 1:
            return exponent
        rate = sp.Add(*rates)
        if rate.could_extract_minus_sign():
            return sp.Mul(-1, -rate, functions[0])
        return rate * functions[0]

    sums = [call for call in kernel.atoms(sp.exp) if call.exp.is_Add]
    return kernel.xreplace({call: build(sp.exp, collected(call.exp)) for call in sums})


def digits_for(numbers: Iterable[Expr]) -> int:
    """Enough to tell a location from its neighbours, where the spread is far smaller."""
    sizes = [abs(value) for value in map(_approximately, numbers) if value]
    if not sizes:
        return DIGITS
    span = math.ceil(max(sizes).context.log10(max(sizes) / min(sizes)))
    return min(max(DIGITS, span + 3), _MOST_DIGITS)


def _approximately(number: Expr, digits: int = 15) -> Number | None:
    if free(number) or is_open(number) or not number.is_number:
        return None
    try:
        return Point({}, digits)(number)
    except NoValueError:
        return None


def decimal_of(number: Expr, digits: int) -> Expr:
    """The number itself, if it is easy to read."""
    plain = bare(number)
    if plain.is_Rational and (_PLACES % plain.q == 0 or plain.q <= _SMALL_FRACTION):
        return number
    value = None if plain.is_Float else _approximately(number, 2 * digits)
    return number if value is None else rounded(value, digits)


def with_decimals(formula: Basic, digits: int) -> Basic:
    """With each number that is hard to read rounded. Whole and simple exponents stay."""
    if isinstance(formula, Expr) and formula.is_number:
        return decimal_of(formula, digits)
    if formula.is_Add or formula.is_Mul:
        others, numbers = sp.sift(formula.args, lambda part: not part.is_number, binary=True)
        number = decimal_of(formula.func(*numbers), digits)
        return formula.func(number, *(with_decimals(part, digits) for part in others))
    if not formula.args:
        return formula
    return formula.func(*(with_decimals(part, digits) for part in formula.args))


def shown_in_decimals(formula: Expr, digits: int) -> Expr:
    """It prints rounded, and keeps its value."""
    appearance = with_decimals(formula, digits)
    return formula if appearance == formula else Shown(appearance, formula)


def with_parts_named(formula: Basic, parts: dict[Symbol, Expr]) -> Basic:
    """α₃ + y₃ for α₃ + n - y₁ - y₂, where the user has named the last part of a whole."""
    if not formula.args or isinstance(formula, Within):
        return formula
    if isinstance(formula, Shown):
        return Shown(with_parts_named(formula.appearance, parts), formula.body)
    for name, rest in parts.items():
        held = [term for term in rest.args if free(term)]
        if formula.is_Add and set(held) <= set(formula.args):
            others = formula - rest
            if others == 0 or rest.as_coeff_Add()[0] == 0:
                return others + Shown(name, rest)
    arguments = [with_parts_named(part, parts) for part in formula.args]
    return formula if arguments == list(formula.args) else formula.func(*arguments)
