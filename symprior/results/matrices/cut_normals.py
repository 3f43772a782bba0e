"""Draws of independent normals whose densities are cut, as a probit's latent variables are."""

import numpy as np
import sympy as sp
from sympy import Expr

from symprior.calculus.matrices.algebra import of, ones, times
from symprior.calculus.matrices.independence import independent_normals
from symprior.calculus.matrices.measures import entry, stacked
from symprior.core.errors import ImproperError
from symprior.core.matrices import Column, Letter, Matrix, holds
from symprior.core.nodes import ProductOver
from symprior.core.parts import linear
from symprior.core.records import record
from symprior.evaluation.floats.matrices import Arrays

Array = np.ndarray


@record
class CutNormals:
    """Each entry's normal density has a weight, which is constant between its cuts."""

    z: Letter
    mean: Matrix
    variances: Matrix
    weights: Column
    cuts: list[Matrix]

    @staticmethod
    def of(kernel: Expr, z: Letter) -> "CutNormals | None":
        factors = sp.Mul.make_args(kernel)
        products = [f for f in factors if isinstance(f, ProductOver) and holds(f, z.symbol)]
        normals = independent_normals(sp.Mul(*(f for f in factors if f not in products)), z)
        if normals is None or len(products) != 1 or products[0].size != z.rows:
            return None
        (product,) = products
        cuts = _cuts(product, z)
        if not cuts:
            return None
        mean, covariance = normals
        return CutNormals(z, mean, times(covariance, ones(z.rows)), Column(*product.args), cuts)

    def draws(self, arrays: Arrays, count: int, generator: np.random.Generator) -> Array:
        from scipy import stats  # slow to import

        mean, spread = arrays(self.mean), np.sqrt(arrays(self.variances))
        cuts = np.sort(np.hstack([arrays(cut) for cut in self.cuts]), axis=1)
        far = np.full_like(mean, np.inf)
        ends = (np.hstack([-far, cuts, far]) - mean) / spread
        with np.errstate(divide="ignore"):
            logs = np.log(self._weights_between(cuts, arrays)) + _log_masses(ends)
        if not np.isfinite(logs.max(axis=1)).all():
            raise ImproperError(f"No value of {self.z.symbol} fits the given ones.")
        # The greatest of these falls on each piece as often as its share of the mass says.
        pieces = np.argmax(logs + generator.gumbel(size=(count, *logs.shape)), axis=2)
        rows = np.arange(len(mean))
        lower, upper = ends[rows, pieces], ends[rows, pieces + 1]
        standard = stats.truncnorm.rvs(lower, upper, size=lower.shape, random_state=generator)
        return mean.T + spread.T * standard

    def _weights_between(self, cuts: Array, arrays: Arrays) -> Array:
        reach = 1 + np.abs(cuts).max()
        middles = (cuts[:, 1:] + cuts[:, :-1]) / 2
        inside = np.hstack([cuts[:, :1] - reach, middles, cuts[:, -1:] + reach])
        return np.hstack([arrays.at({self.z.symbol: z[:, None]})(self.weights) for z in inside.T])


def _cuts(product: ProductOver, z: Letter) -> list[Matrix] | None:
    """None unless z stands only in inequalities, each linear in its own entry."""
    own = sp.Dummy(real=True)
    body = product.body.xreplace({entry(of(z), product.index): own})
    tests = [test for test in body.atoms(sp.Gt, sp.Ge, sp.Lt, sp.Le) if holds(test, own)]
    masked = body.xreplace({test: sp.Dummy() > 0 for test in tests})
    if holds(body, z.symbol) or holds(masked, own):
        return None
    cuts = set()
    for test in tests:
        line = linear(test.lhs - test.rhs, own)
        if line is None or not line[1].is_number:
            return None
        intercept, slope = line
        cuts.add(-intercept / slope)
    return [stacked(cut, product.index, z.rows) for cut in sorted(cuts, key=str)]


def _log_masses(ends: Array) -> Array:
    """Of a standard normal between neighbours, each taken in the lower tail, where digits last."""
    from scipy.special import log_ndtr

    lower, upper = ends[:, :-1], ends[:, 1:]
    is_above = lower > 0
    inner = log_ndtr(np.where(is_above, -lower, upper))
    outer = log_ndtr(np.where(is_above, -upper, lower))
    return inner + np.log(-np.expm1(outer - inner))
