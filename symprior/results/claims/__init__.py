"""Holds someone's formula, matrix, family, condition or number against a derived one.

Two formulas differ if there is a point at which they do, and they are proved equal only by algebra.
Between the two lies "no counterexample was found", and every answer says which it is.

    reading     what kind of claim a text makes
    laws        distributions: supports, point masses and densities
    formulas    equal, proportional or different
    proof       equality by the normal form, case by case
    search      the hunt for a counterexample
    places      where to look for one
    balls       the value of a formula at a point, exact or with a bound on its error
"""

from symprior.results.claims.comparison import Comparison
from symprior.results.claims.reading import compare

__all__ = ["Comparison", "compare"]
