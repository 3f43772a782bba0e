"""The exact search and the certified one, against HiGHS on rows of small whole numbers."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

from symprior.calculus.propriety.separation import is_separated
from symprior.core.cones import has_free_direction


def by_highs(rows):
    if np.linalg.matrix_rank(rows) < rows.shape[1]:
        return True
    return linprog(rows.sum(axis=0), rows, np.zeros(len(rows)), bounds=(-1, 1)).fun < -1e-9


@pytest.mark.parametrize("columns", [1, 2, 3, 4, 8])
def test_they_agree_with_linear_programming(columns):
    rng = np.random.default_rng(columns)
    seen = set()
    for _ in range(40):
        rows = rng.integers(-2, 3, (rng.integers(1, 3 * columns + 3), columns))
        expected = bool(by_highs(rows))
        seen.add(expected)
        assert is_separated(rows / 10) == expected
        if columns <= 4:
            exact = [tuple(map(Fraction, row)) for row in rows.tolist()]
            assert has_free_direction(exact, columns) == expected
    assert seen == {True, False}


@pytest.mark.parametrize(("gap", "expected"), [(1e-12, True), (0, True), (-1e-12, False)])
def test_the_least_overlap_counts(gap, expected):
    failures, successes = [0, 1], [1 + gap, 2]
    rows = np.array([[1, x] for x in failures] + [[-1, -x] for x in successes], float)
    assert is_separated(rows) == expected
