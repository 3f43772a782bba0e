"""Whether some d ≠ 0 has R d ≤ 0, for a matrix R of floats with many rows and columns.

Linear programming only proposes each answer. There is no such d if weights w ≥ 1 make |R'w| less
than the least singular value of R, since a unit d with R d ≤ 0 has -w'R d ≥ |R d|. A proposed d is
held to every row in exact arithmetic. Failing both, a few columns are left to the exact search.
"""

from fractions import Fraction

import numpy as np

from symprior.core.cones import has_free_direction
from symprior.special.rounding import Array

_COLLINEAR = 1e-12  # the least singular value, beside the greatest
_ROUNDING = 1e-14
_SIMPLEST = 10**6  # denominator of a proposed direction
_FEW_COLUMNS = 6


def is_separated(rows: Array) -> bool | None:
    """None if it could not be told."""
    sizes = np.abs(rows).max(axis=0, initial=0)
    if len(rows) <= len(sizes) or not sizes.all():
        return True
    rows = np.unique(rows, axis=0)
    scaled = rows / sizes
    if _has_balancing_weights(scaled):
        return False
    exact = [tuple(Fraction(repr(entry)) for entry in row) for row in rows.tolist()]
    for proposal in _proposed_directions(scaled):
        for direction in _as_fractions(proposal / sizes):
            heights = (sum(a * b for a, b in zip(row, direction, strict=True)) for row in exact)
            if all(height <= 0 for height in heights):
                return True
    if len(sizes) > _FEW_COLUMNS:
        return None
    order = np.random.default_rng(0).permutation(len(exact))
    return has_free_direction((exact[k] for k in order), len(sizes))


def _has_balancing_weights(rows: Array) -> bool:
    from scipy.optimize import linprog

    count, columns = rows.shape
    weights = linprog(np.ones(count), A_eq=rows.T, b_eq=np.zeros(columns), bounds=(1, None)).x
    if weights is None or count <= columns:
        return False
    imbalance = np.linalg.norm(weights @ rows) + _ROUNDING * weights.sum() * np.sqrt(columns)
    return bool(2 * imbalance < np.linalg.svd(rows, compute_uv=False)[-1] * weights.min())


def _proposed_directions(rows: Array) -> list[Array]:
    """One that leaves the rows as they are, and one that lowers them all or only some."""
    from scipy.optimize import linprog

    count = len(rows)
    _, values, axes = np.linalg.svd(rows, full_matrices=False)
    proposals = [axes[-1]] if values[-1] < _COLLINEAR * values[0] else []
    cost = rows.sum(axis=0)
    proposals.append(linprog(0 * cost, rows, -np.ones(count), bounds=(None, None)).x)
    proposals.append(linprog(cost, rows, np.zeros(count), bounds=(-1, 1)).x)
    return [proposal for proposal in proposals if proposal is not None and proposal.any()]


def _as_fractions(direction: Array) -> list[list[Fraction]]:
    exact = [Fraction(entry) for entry in (direction / np.abs(direction).max()).tolist()]
    return [[entry.limit_denominator(_SIMPLEST) for entry in exact], exact]
