"""Holds someone's formula, matrix, family, condition or number against a derived one.

Two formulas differ if there is a point at which they do. They are proved equal only by algebra, or
by exact arithmetic at every point of a small domain. Between the two lies "no counterexample was
found", and every answer says which it is.

    reading     what kind of claim a text makes
    comparison  what became of it
    laws        distributions: supports, point masses and densities
    formulas    equal, proportional or different
    proof       equality by the normal form, case by case
    search      the hunt for a counterexample
    places      where to look for one, from the `zeros` of a formula's `levels`
    judge       whether two sides differ at one point
    sides       the value of one side there, or why it has none
    quadrature  the integrals and infinite sums in it
"""

from symprior.results.claims.comparison import Comparison
from symprior.results.claims.reading import compare

__all__ = ["Comparison", "compare"]
