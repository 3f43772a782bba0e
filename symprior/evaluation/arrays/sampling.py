"""A rough value for an integral in many variables, by adaptive importance sampling.

Each range is mapped onto the line. There a Student-t is fitted to the integrand's mass, and drawn
from along a Kronecker sequence, whose random shifts show the error.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special
from sympy import Expr, S

from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.arrays.pieces import Log, Pieces, Rows, gathered
from symprior.evaluation.arrays.samples import Samples
from symprior.evaluation.arrays.trees import difference

_DRAWS, _SHIFTS, _ROUNDS = 4096, 16, 40


@dataclass
class Sampled:
    """As shares of exp(scale)."""

    value: float
    mass: float
    error: float
    scale: float


def sampled(rows: Rows, f: Expr, limits: list[tuple[Any, ...]]) -> Sampled | None:
    """For one row, with the limits from the outermost in. None if the fit does not settle."""
    count, rng = len(limits), np.random.default_rng(0)
    primes = [k for k in range(2, 200) if all(k % j for j in range(2, k))][:count]
    lattice = np.outer(np.arange(_DRAWS), np.sqrt(primes))
    centre, spread = np.zeros(count), 2 * np.eye(count)

    def draw() -> tuple[Array, Log]:
        shares = (lattice + rng.random(count)) % 1
        z = (2 * shares - 1) / np.sqrt(2 * shares * (1 - shares))  # two degrees of freedom
        t = centre + z @ spread.T
        sign, log = _integrand(rows, f, limits, t)
        log = log + 1.5 * np.log(2 + z * z).sum(axis=1) + np.log(np.diag(spread)).sum()
        return t, Log(
            np.broadcast_to(np.nan_to_num(sign), log.shape), np.where(log < np.inf, log, -np.inf)
        )

    with np.errstate(all="ignore"):
        settled = 0
        for _ in range(_ROUNDS):
            t, (_, log) = draw()
            if log.max() == -np.inf:
                spread *= 2
                continue
            weights, tempered = _tempered(log)
            centre = weights @ t
            scatter = (t - centre).T * weights @ (t - centre)
            spread = 0.8 * np.linalg.cholesky(scatter + 1e-4 * spread @ spread.T)
            settled += not tempered
            if settled == 3:
                break
        else:
            return None
        signs, logs = map(np.array, zip(*(draw()[1] for _ in range(_SHIFTS)), strict=True))
        sizes = np.exp(logs - logs.max())
        means = (signs.reshape(_SHIFTS, -1) * sizes).mean(axis=1)
    return Sampled(means.mean(), sizes.mean(), means.std() / np.sqrt(_SHIFTS), logs.max())


def _tempered(log: Array) -> tuple[Array, bool]:
    """Weights, flattened until enough draws share them."""
    for power in 0.5 ** np.arange(200):
        weights = special.softmax(power * log)
        if weights @ weights < 1 / 50:
            break
    return weights, power < 1


def _integrand(rows: Rows, f: Expr, limits: list[tuple[Any, ...]], t: Array) -> Log:
    row, stretch = np.zeros(len(t), int), 0.0
    for limit, column in zip(limits, t.T, strict=True):
        rows, log_slope = _placed(rows, row, limit, column)
        row, stretch = np.arange(len(t)), stretch + log_slope
    sign, log = rows.log(f)
    return Log(sign, log + stretch)


def _placed(rows: Rows, row: Array, limit: tuple[Any, ...], t: Array) -> tuple[Samples, Array]:
    """The variable for each t, and log|dx/dt|. A whole number stands for a unit interval."""
    x, lower, upper, integer = limit
    anchor, way = np.zeros(len(t), int), np.ones(len(t))
    is_line = bool(lower.is_infinite and upper.is_infinite)
    if is_line:
        anchors, way = [S.Zero], np.sign(t)
        distance, slope = np.log(np.abs(np.sinh(t))), np.log(np.cosh(t))
    elif lower.is_infinite or upper.is_infinite:
        anchors, distance, slope = [lower], t, t
        if lower.is_infinite:
            anchors, way = [upper], -way
    else:
        length = np.log(gathered(rows.value(difference(upper, lower)), row) + integer)
        anchors, anchor, way = [lower, upper], (t > 0).astype(int), np.where(t > 0, -1.0, 1.0)
        distance = length + special.log_expit(-np.abs(t))
        slope = distance + special.log_expit(np.abs(t))
    if integer:
        distance = np.log(np.floor(np.exp(distance) + 0.5 * is_line))
    pieces = Pieces(rows, x, integer, anchors, _unknown, row, anchor, way, np.inf, False)
    return Samples(pieces, np.arange(len(t)), distance), slope


def _unknown(rows: Rows, node: Expr) -> Log:
    return Log(np.nan, np.full(rows.count, np.nan))
