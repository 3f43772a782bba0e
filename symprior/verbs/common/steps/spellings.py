"""Spellings of a formula that only the page uses. Each keeps the value, or the kernel."""

from collections.abc import Sequence

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.building import build
from symprior.core.nodes import Series, Shown, Within, free
from symprior.core.parts import split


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
