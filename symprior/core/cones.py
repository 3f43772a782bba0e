"""Whether some direction d ≠ 0 has row · d ≤ 0 for every row, in exact arithmetic.

Keep one d that meets the rows so far. If the next row rules out both d and -d, then any d' that
meets it too can be slid towards d until it lies in that row's plane. So the search goes on within
the plane, in one dimension fewer. This is Seidel's incremental method, without an objective.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

Vector = tuple[Fraction, ...]


def has_free_direction(rows: Iterable[Vector], size: int, tolerance: Fraction = Fraction()) -> bool:
    """A product this small beside its terms counts as 0, for rows that have been rounded."""
    axes = [tuple(Fraction(j == k) for j in range(size)) for k in range(size)]
    return _direction(rows, axes, tolerance) is not None


def _direction(
    rows: Iterable[Vector], basis: Sequence[Vector], tolerance: Fraction
) -> Vector | None:
    """One within the span of the basis."""
    if not basis:
        return None
    direction: Vector | None = basis[0]
    earlier: list[Vector] = []
    for row in rows:
        assert direction is not None
        if _product(row, direction, tolerance) > 0:
            direction = tuple(-entry for entry in direction)
            if any(_product(other, direction, tolerance) > 0 for other in earlier):
                direction = _direction(earlier, _within_plane(row, basis, tolerance), tolerance)
            if direction is None:
                return None
        earlier.append(row)
    return direction


def _product(row: Vector, direction: Vector, tolerance: Fraction) -> Fraction:
    terms = [a * b for a, b in zip(row, direction, strict=True)]
    total = sum(terms, Fraction())
    return total if abs(total) > tolerance * max(map(abs, terms)) else Fraction()


def _within_plane(row: Vector, basis: Sequence[Vector], tolerance: Fraction) -> list[Vector]:
    heights = [_product(row, vector, tolerance) for vector in basis]
    pivot = max(range(len(basis)), key=lambda k: abs(heights[k]))
    plane = []
    for k, (vector, height) in enumerate(zip(basis, heights, strict=True)):
        if k != pivot:
            weights = (Fraction(1), -height / heights[pivot])
            pairs = zip(vector, basis[pivot], strict=True)
            plane.append(tuple(_product(weights, pair, tolerance) for pair in pairs))
    return plane
