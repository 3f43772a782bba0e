"""QR and Cholesky factors of arrays, their ranks, and least squares that survive cancellation."""

import math
from functools import cached_property

import numpy as np
import scipy

from symprior.core.records import record
from symprior.evaluation.floats.exact_errors import product_and_error, sum_and_error
from symprior.evaluation.floats.matrix_rounding import CANCELLED, peaks

Array = np.ndarray

WORST_CONDITION = 1e12  # of columns scaled alike, beyond which they count as collinear
_MILD_CONDITION = 1e3  # up to which a fit keeps ten digits unrefined
_MILD_CANCELLATION = 1e-5  # the same, for the residuals beside their terms
_DIGITS_OF_CONDITION = 4  # that one step of refinement makes up for


@record
class Fit:
    estimate: Array
    residuals: Array


@record
class Reduction:
    """Householder's QR of some stacked rows."""

    reflectors: Array
    scales: Array

    @staticmethod
    def of(rows: Array) -> "Reduction":
        missing = rows.shape[1] - rows.shape[0]
        if missing > 0:
            rows = np.vstack([rows, np.zeros((missing, rows.shape[1]))])
        (reflectors, scales), _ = scipy.linalg.qr(rows, mode="raw", check_finite=False)
        return Reduction(reflectors, scales)

    @cached_property
    def triangle(self) -> Array:
        return np.triu(self.reflectors[: len(self.scales)])

    @cached_property
    def condition(self) -> float:
        """Whatever the units of the columns."""
        largest = peaks(self.triangle)
        if not np.all(largest > 0):
            return math.inf
        sizes = scipy.linalg.svdvals(self.triangle / largest)
        return float(sizes[0]) / float(sizes[-1]) if sizes[-1] else math.inf

    def has_full_rank(self, noise: Array | None = None) -> bool:
        """`noise` has the norm of each column's rounding error, where cancellation made it."""
        if self.condition >= WORST_CONDITION:
            return False
        if noise is None or not noise.any():
            return True
        noise_in_each_direction = scipy.linalg.solve_triangular(self.triangle, np.diag(noise), "T")
        return bool(scipy.linalg.svdvals(noise_in_each_direction)[0] < 1)

    def fit(self, rows: Array, targets: Array) -> Fit:
        """Least squares on the rows that were reduced."""
        turned = self._turned(targets, "T")
        estimate = scipy.linalg.solve_triangular(self.triangle, turned[: len(self.scales)])
        fit = Fit(estimate, targets - rows @ estimate)
        if targets.shape[1] > 1 or not self._has_lost_digits(fit):
            return fit
        steps = max(1, math.ceil(math.log10(self.condition) / _DIGITS_OF_CONDITION))
        refined = fit
        with np.errstate(all="ignore"):  # the halves of a number near the largest float overflow
            for _ in range(steps):
                refined = self._refined(refined, rows, targets)
        return refined if np.isfinite(refined.residuals).all() else fit

    def _turned(self, columns: Array, transpose: str) -> Array:
        room = 64 * max(columns.shape[1], 1)
        turned, *_ = scipy.linalg.lapack.dormqr(
            "L", transpose, self.reflectors, self.scales, columns, room
        )
        return turned

    def _has_lost_digits(self, fit: Fit) -> bool:
        terms = peaks(self.triangle) @ np.abs(fit.estimate[:, 0])
        has_cancelled = scipy.linalg.norm(fit.residuals[:, 0]) < _MILD_CANCELLATION * terms
        return bool(has_cancelled or self.condition > _MILD_CONDITION)

    def _refined(self, fit: Fit, rows: Array, targets: Array) -> Fit:
        """Björck's step towards r + Ax = c and A'r = 0, whose misses need twice the digits."""
        count = len(self.scales)
        residuals = fit.residuals[:, 0]
        misfit = _misfit(targets[:, 0], residuals, rows, fit.estimate[:, 0])
        slant = np.array([[-_dot(column, residuals)] for column in rows.T])
        within = scipy.linalg.solve_triangular(self.triangle, slant, "T", check_finite=False)
        turned = self._turned(misfit[:, None], "T")
        step = scipy.linalg.solve_triangular(
            self.triangle, turned[:count] - within, check_finite=False
        )
        turned[:count] = within
        return Fit(fit.estimate + step, fit.residuals + self._turned(turned, "N"))


def definite_triangle(dense: Array) -> Array | None:
    """Cholesky's, unless the matrix is not positive definite, or is so only by its rounding."""
    try:
        triangle: Array = scipy.linalg.cholesky(dense)
    except scipy.linalg.LinAlgError:
        return None
    return triangle if np.all(np.diag(triangle) ** 2 > CANCELLED * np.diag(dense)) else None


def _misfit(targets: Array, residuals: Array, rows: Array, estimate: Array) -> Array:
    """c - r - Ax, with the rounding error of each operation carried along."""
    total, errors = sum_and_error(targets, -residuals)
    for column, coefficient in zip(rows.T, estimate, strict=True):
        product, of_product = product_and_error(column, -coefficient)
        total, of_sum = sum_and_error(total, product)
        errors += of_product + of_sum
    return total + errors


def _dot(first: Array, second: Array) -> float:
    """Each product is cut at one binary place, above which the parts add up exactly."""
    products, errors = product_and_error(first, second)
    _, exponent = np.frexp(np.abs(products).max() * (len(products) + 2))
    ceiling = np.ldexp(1.0, exponent)
    leading = (products + ceiling) - ceiling
    return float(leading.sum() + ((products - leading).sum() + errors.sum()))
