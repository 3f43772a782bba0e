"""Puts a regression's formulas in the order of its coefficients: α + βx̄ - ȳ, and not x̄β + α - ȳ."""

from sympy import Basic, Expr, Symbol

from symprior.core.nodes import Factors, Series, free
from symprior.core.parts import size
from symprior.core.symbols import is_indexed
from symprior.verbs.updating.regression.fit import Fit


def in_book_order(formula: Basic, fit: Fit) -> Basic:
    """The same value. Each estimate comes just after its coefficient."""
    estimates = fit.completion.estimates
    leading = [x for b in fit.model.coefficients for x in (b, estimates[b])]
    definitions = fit.assumptions.domain.definitions
    # Sums such as Sxx, and precisions, stay in front of a coefficient.
    means = {x for x, meaning in definitions.items() if meaning.is_Mul}
    covariates = means | (formula.atoms(Symbol) - set(definitions))
    return _ordered(formula, leading, covariates)


def _ordered(formula: Basic, leading: list[Symbol], covariates: set[Symbol]) -> Basic:
    if not formula.args:
        return formula
    if formula.is_Add and (terms := _terms(formula, leading)):
        return Series(*(_ordered(term, leading, covariates) for term in terms))
    if formula.is_Mul and (factors := _factors(formula, leading, covariates)):
        return Factors(*(_ordered(factor, leading, covariates) for factor in factors))
    return formula.func(*(_ordered(part, leading, covariates) for part in formula.args))


def _terms(total: Expr, leading: list[Symbol]) -> list[Expr] | None:
    def place(term: Expr) -> int:
        return next((k for k, x in enumerate(leading) if x in free(term)), len(leading))

    if free(total).isdisjoint(leading):
        is_variance = 1 in total.args and len(total.args) > 2  # as 1 + 1/n + (x - x̄)²/Sxx is
        return sorted(total.args, key=lambda t: (t != 1, size(t))) if is_variance else None
    terms = sorted(total.args, key=place)
    first = next((term for term in terms if not term.could_extract_minus_sign()), terms[0])
    return [first, *(term for term in terms if term is not first)]


def _factors(product: Expr, leading: list[Symbol], covariates: set[Symbol]) -> list[Expr] | None:
    """β before what it multiplies, and a weight before its square."""
    number, rest = product.as_coeff_Mul()
    if not rest.is_Mul or len(rest.args) != 2 or not number.is_Integer:
        return None
    for first, second in (rest.args, rest.args[::-1]):
        is_weight = is_indexed(first) and second.is_Pow and second.exp == 2
        if (first in leading and second in covariates) or is_weight:
            return [number * first, second]
    return None
