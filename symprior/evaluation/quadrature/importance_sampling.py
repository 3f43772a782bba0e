"""A rough value for an integral in many variables, by adaptive importance sampling.

Each range is mapped onto the line: by sinh, exp or the logistic function, as it has no finite end,
one or two. There the integral is the mean of f/q under a proposal q, which is a linear map of
independent Student-t variables with two degrees of freedom. Their tails are heavy, and their
quantile is (2u - 1)/√(2u(1 - u)).

The proposal is fitted to the weighted mean and scatter of its own draws, round after round. The u
come from the Kronecker sequence k√p mod 1, with a prime p for each variable. Each random shift of
that sequence gives an unbiased estimate, so their spread shows the error.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sympy as sp
from sympy import Expr, S

from symprior.evaluation.quadrature.anchored_pieces import Pieces, Rows
from symprior.evaluation.quadrature.integrands import Limit, difference
from symprior.evaluation.quadrature.samples import Samples
from symprior.evaluation.quadrature.signed_logs import Log, gathered
from symprior.special import in_scipy
from symprior.special.rounding import Array

_DRAWS = 4096
_SHIFTS = 16
_ROUNDS = 40
_CALM_ROUNDS = 3  # in which the weights need no tempering, after which the fit has settled
_EFFECTIVE_DRAWS = 50  # the fewest that a fit may rest on
_MOST_HALVINGS = 200  # of the power that tempers the weights


@dataclass(eq=False, repr=False)
class Sampled:
    """As shares of exp(scale)."""

    value: float
    mass: float
    error: float
    scale: float


def sampled(rows: Rows, f: Expr, limits: Sequence[tuple]) -> Sampled | None:
    """For one row, with the limits from the outermost in. None if the fit does not settle."""
    proposal = _Proposal(rows, f, [Limit(*limit) for limit in limits])
    with np.errstate(all="ignore"):
        if not proposal.fit():
            return None
        ratios = [proposal.draw()[1] for _ in range(_SHIFTS)]
        signs, logs = map(np.array, zip(*ratios, strict=True))
        sizes = np.exp(logs - logs.max())
        means = (signs * sizes).mean(axis=1)
    return Sampled(means.mean(), sizes.mean(), means.std() / np.sqrt(_SHIFTS), logs.max())


class _Proposal:
    def __init__(self, rows: Rows, f: Expr, limits: list[Limit]) -> None:
        self.rows = rows
        self.f = f
        self.limits = limits
        self.rng = np.random.default_rng(0)
        primes = [int(sp.prime(k + 1)) for k in range(len(limits))]
        self.lattice = np.outer(np.arange(_DRAWS), np.sqrt(primes))
        self.centre = np.zeros(len(limits))
        self.spread = 2 * np.eye(len(limits))  # lower triangular

    def draw(self) -> tuple[Array, Log]:
        """Places, and f/q at each."""
        u = (self.lattice + self.rng.random(len(self.limits))) % 1
        z = (2 * u - 1) / np.sqrt(2 * u * (1 - u))
        t = self.centre + z @ self.spread.T
        sign, log = self._integrand(t)
        log = log + 1.5 * np.log(2 + z * z).sum(axis=1) + np.log(np.diag(self.spread)).sum()
        sign = np.broadcast_to(np.nan_to_num(sign), log.shape)
        return t, Log(sign, np.where(log < np.inf, log, -np.inf))

    def fit(self) -> bool:
        """Move onto the mass of the integrand, and say whether that has settled."""
        calm_rounds = 0
        for _ in range(_ROUNDS):
            t, (_, log) = self.draw()
            if log.max() == -np.inf:
                self.spread *= 2
                continue
            weights, power = _tempered(log)
            self.centre = weights @ t
            scatter = (t - self.centre).T * weights @ (t - self.centre)
            self.spread = 0.8 * np.linalg.cholesky(scatter + 1e-4 * self.spread @ self.spread.T)
            if power == 1:
                calm_rounds += 1
            if calm_rounds == _CALM_ROUNDS:
                return True
        return False

    def _integrand(self, t: Array) -> Log:
        """The places of each variable are the rows of the next."""
        rows = self.rows
        row = np.zeros(len(t), int)
        log_jacobian = 0.0
        for limit, column in zip(self.limits, t.T, strict=True):
            rows, log_slope = _placed(rows, row, limit, column)
            row = np.arange(len(t))
            log_jacobian = log_jacobian + log_slope
        sign, log = rows.log(self.f)
        if isinstance(rows, Samples):  # far out, rounding can make a mass of terms that cancel
            log = np.where(rows.noise(self.f) > 1, -np.inf, log)
        return Log(sign, log + log_jacobian)


def _tempered(log: Array) -> tuple[Array, float]:
    """Weights, and the power to which they were raised so that enough draws share them."""
    for power in 0.5 ** np.arange(_MOST_HALVINGS):
        weights = in_scipy.softmax(power * log)
        if weights @ weights < 1 / _EFFECTIVE_DRAWS:
            break
    return weights, power


def _placed(rows: Rows, row: Array, limit: Limit, t: Array) -> tuple[Samples, Array]:
    """The variable for each t, and log|dx/dt|. A whole number stands for a unit interval."""
    x, lower, upper, integer = limit
    anchor = np.zeros(len(t), int)
    shift = 0.0
    if lower.is_infinite and upper.is_infinite:
        anchors = [S.Zero]
        way = np.sign(t)
        log_distance = np.log(np.abs(np.sinh(t)))
        log_slope = np.log(np.cosh(t))
        shift = 0.5  # both sides share the interval of 0
    elif upper.is_infinite:
        anchors = [lower]
        way = np.ones(len(t))
        log_distance = log_slope = t
    elif lower.is_infinite:
        anchors = [upper]
        way = -np.ones(len(t))
        log_distance = log_slope = t
    else:
        anchors = [lower, upper]
        anchor = (t > 0).astype(int)
        way = np.where(t > 0, -1.0, 1.0)
        length = gathered(rows.value(difference(upper, lower)), row) + int(integer)
        log_distance = np.log(length) + in_scipy.log_expit(-np.abs(t))
        log_slope = log_distance + in_scipy.log_expit(np.abs(t))
    if integer:
        log_distance = np.log(np.floor(np.exp(log_distance) + shift))
    pieces = Pieces(rows, x, integer, anchors, _unknown, row, anchor, way, np.inf, False)
    return Samples(pieces, np.arange(len(t)), log_distance), log_slope


def _unknown(rows: Rows, node: Expr) -> Log:
    return Log(np.nan, np.full(rows.count, np.nan))
