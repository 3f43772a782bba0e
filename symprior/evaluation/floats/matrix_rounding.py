"""How much of a matrix in floats may be rounding error.

That is a share of its size before anything cancelled: of |y| + |X||β| for y - Xβ. A column within
it counts as zero, as the residuals of a perfect fit must, and so does a combination of columns.
"""

from collections.abc import Callable

import numpy as np

from symprior.core import matrices as nodes
from symprior.core.matrices import Atom, Matrix, Word
from symprior.special.certified import Number

Array = np.ndarray

CANCELLED = 1e-14  # the share after plain arithmetic
_OF_DECIMALS = 2.5e-15  # where only the data were rounded, to 15 digits or more
_OF_WHOLE_NUMBERS = 1e-18  # where not even they were
_LARGEST_WHOLE = 2.0**52  # from here on, rounding makes every number whole


def peaks(array: Array) -> Array:
    """The largest magnitude in each column."""
    return np.maximum(array.max(axis=0), -array.min(axis=0))


def share_of_data(*arrays: Array) -> float:
    """The share for a result that was found from these with no loss of digits."""
    for array in arrays:
        if peaks(array).max() >= _LARGEST_WHOLE or np.any(array != np.rint(array)):
            return _OF_DECIMALS
    return _OF_WHOLE_NUMBERS


def without_noise(array: Array, noise: Array) -> Array:
    """`noise` has a bound for the entries of each column."""
    return np.where(peaks(array) <= noise, 0.0, array)


def uncancelled(
    matrix: Matrix, number: Callable[..., Number], product: Callable[[Word], Array]
) -> Array:
    """For each column, a bound on its entries if every term within it had the same sign."""

    def of_word(word: Word) -> Array:
        if not word:
            return np.ones(1)
        first, *rest = word
        if not rest:
            inner = _sum_within(first)
            return peaks(product(word)) if inner is None else uncancelled(inner, number, product)
        if isinstance(first, nodes.Inverse | nodes.Diagonal) or first.rows == first.columns:
            return peaks(product(word))  # so that no matrix of n by n is written out
        return of_word((first,)) @ np.abs(product(tuple(rest)))

    sizes = [abs(float(number(term.coefficient))) * of_word(term.word) for term in matrix.terms]
    return sum(sizes, np.zeros(1))


def _sum_within(atom: Atom) -> Matrix | None:
    if isinstance(atom, nodes.Named):
        return atom.matrix
    return atom if isinstance(atom, Matrix) else None


def fit_behind(matrix: Matrix) -> nodes.Minimiser | None:
    """The x of c - Ax, if that is the residual of plain least squares on two letters."""
    if [term.coefficient for term in matrix.terms] != [1, -1]:
        return None
    given, fitted = (term.word for term in matrix.terms)
    if len(given) != 1 or len(fitted) != 2:
        return None
    estimate = fitted[1].matrix.atom if isinstance(fitted[1], nodes.Named) else fitted[1]
    if not isinstance(estimate, nodes.Minimiser) or len(estimate.fits) != 1:
        return None
    ((design, weight, target),) = estimate.fits
    letters = (design.atom, target.atom)
    are_letters = all(isinstance(atom, nodes.Letter) for atom in letters)
    is_plain = are_letters and weight.word == () and target.columns == 1
    return estimate if is_plain and letters == (fitted[0], given[0]) else None
