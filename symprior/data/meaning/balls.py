"""Observations as balls that hold the decimals which they mean."""

from collections.abc import Mapping

from flint import arb
from sympy import Symbol

from symprior.data.meaning.decimals import Array, Decimals, exact
from symprior.evaluation.balls.columns import BallColumns


def as_balls(
    columns: Mapping[Symbol, Array], decimals: Mapping[Symbol, Decimals], bits: int
) -> BallColumns:
    """One block of rows, with the decimals of the columns that will be used."""
    balls = {}
    for y, numbers in decimals.items():
        multiples, unit = numbers.as_multiples()
        balls[y] = multiples * (arb(unit.numerator) / unit.denominator)
    count = len(next(iter(columns.values())))
    return BallColumns(balls, lambda y, k: exact(columns[y][k]), count, bits)
