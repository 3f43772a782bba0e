"""Adds up the cells of a mesh, for every row at once.

An integral is ∫ f(anchor ± eᵗ) eᵗ dt over each cell, by the Gauss-Legendre rule in t. Its n nodes
also give the Legendre series of the polynomial through them, whose last two coefficients c measure
how far that polynomial is from the integrand. The rule is exact to degree 2n - 1, so it has about
twice the digits of the polynomial. Its error is taken as c · (c/mass)^0.6, which is a little more
cautious, and a cell is halved until that is within the tolerance.

A sum is added term by term, but for long smooth runs. For those, the midpoint form of the
Euler-Maclaurin formula is

    f(a + 1) + ... + f(b) = ∫ f(x) dx - (f'(b + ½) - f'(a + ½))/24 + ...,   over a + ½ < x < b + ½,

with f'(k + ½) taken as f(k + 1) - f(k).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from sympy import Expr, S, Symbol

from symprior.core.nodes import Factors
from symprior.evaluation.quadrature.anchored_pieces import Pieces, Rows, divide
from symprior.evaluation.quadrature.integrands import outermost
from symprior.evaluation.quadrature.mesh import NARROWEST, Care, Cells, Mesh, Mesher, refined
from symprior.evaluation.quadrature.samples import Samples
from symprior.evaluation.quadrature.signed_logs import Log
from symprior.special.rounding import Array

_STEPS = (2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 512.0, 2.0**13, 2.0**17, 2.0**21)
_NEAR_STEPS = (3.0, 9.0, 27.0, 81.0, 243.0)

# For integrals in one, two and three variables.
SINGLE = Care(1e-9, 1e-11, order=14, bend=12, fineness=0.5, cells=400, steps=_STEPS)
DOUBLE = Care(1e-8, 1e-10, order=12, bend=12, fineness=1, cells=200, steps=(*_NEAR_STEPS, 2e4))
TRIPLE = Care(1e-5, 1e-9, order=8, bend=12, fineness=2, cells=120, steps=_NEAR_STEPS)

_ROUGHEST = 1e-3  # an integral that rounding leaves in more doubt has no value
_FAINT = 300  # a weight so far below the peak, in the logarithm, is lost in a product
_TERMS = 40_000  # the most of one sum that are added one by one
_RUN = 600  # a smooth run of more terms is integrated
_RUN_START = 50  # if it keeps farther than this from the anchor, where the terms may be singular
_ROWS = 1500  # of an inner integral at a time, to keep the arrays small


@dataclass(eq=False, repr=False)
class Totals:
    """For each body and row, the integral is value · exp(scale). It is NaN if it did not settle."""

    value: Array
    mass: Array  # the integral of the size
    scale: Array
    tolerance: Array  # for each row, the error as a share of the mass
    pieces: Pieces
    mesh: Mesh


@dataclass(eq=False, repr=False)
class _Integrand:
    """body · weight · exp(-scale), for each body."""

    weight: Expr
    bodies: Sequence[Expr]
    scale: Array

    def __call__(self, samples: Samples) -> Array:
        """The terms of a sum, or the integrand in t."""
        sign, log = samples.log(self.weight)
        log = log - self.scale[samples.row]
        if not samples.integer:
            log = log + samples.t
        weights = sign * np.exp(log)
        terms = np.array([samples.value(body) * weights for body in self.bodies])
        return np.where((log == -np.inf) | (weights == 0), 0, terms)


def integrate(
    rows: Rows,
    weight: Expr,
    limit: tuple[Symbol, Expr, Expr, bool],
    care: Care,
    bodies: Sequence[Expr] = (S.One,),
    mesher: Mesher = refined,
) -> Totals:
    """∫ body · weight for each body. The bounds look at the weight alone."""
    with np.errstate(all="ignore"):
        pieces = divide(rows, Factors(weight, *bodies), limit, partial(inner_integral, care=care))
        mesh = mesher(pieces, weight, care)
        terms = _Integrand(weight, bodies, np.where(np.isfinite(mesh.scale), mesh.scale, 0))
        row = pieces.row[mesh.cells.piece]
        kept = mesh.matters
        failed = mesh.failed.copy()
        failed[row[kept & _is_outermost(pieces, mesh.cells, care)]] = True
        if list(bodies) != [S.One]:
            raised = _raised_by_a_body(pieces, mesh, terms, care)
            is_faint = np.fmax.reduce(mesh.heights) < terms.scale[row] - _FAINT
            failed[row[raised & ~kept & is_faint]] = True
            kept = kept | raised
        tolerance = care.tolerance + 3 * mesh.rounding(pieces) + 1e-15 * np.abs(terms.scale)
        failed |= tolerance > _ROUGHEST
        kept = kept & ~failed[row]
        if pieces.integer:
            value, mass = _summed(pieces, mesh, kept, terms, care, tolerance)
        else:
            value, mass = _by_gauss(pieces, mesh.cells.chosen(kept), terms, care, tolerance)
        value[:, failed] = np.nan
        return Totals(value, mass, terms.scale, tolerance, pieces, mesh)


def inner_integral(rows: Samples, node: Expr, care: Care) -> Log:
    """An Integral or a Sum, at each place of the one outside it."""
    integrand, limit = outermost(node)
    care = replace(care, tolerance=care.tolerance / 3)
    signs, logs = np.empty((2, rows.count))
    for start in range(0, rows.count, _ROWS):
        block = slice(start, start + _ROWS)
        some = Samples(rows.pieces, rows.piece[block], rows.t[block])
        totals = integrate(some, integrand, limit, care)
        is_rounding = np.abs(totals.value[0]) < 0.01 * totals.tolerance * totals.mass[0]
        signs[block], log = Log.of(np.where(is_rounding, 0, totals.value[0]))
        logs[block] = log + totals.scale
    return Log(signs, logs)


def _by_row(values: Array, row: Array, count: int) -> Array:
    """For each body, the sum of the values that belong to each row."""
    return np.array([np.bincount(row, each, count) for each in values], dtype=float)


def _is_outermost(pieces: Pieces, cells: Cells, care: Care) -> Array:
    """If such a cell matters, the integrand does not fall away."""
    start = np.minimum(np.log(pieces.reach), 0)[cells.piece] - care.steps[-1]
    return (cells.high >= care.steps[-1]) | (cells.low <= start)


def _raised_by_a_body(pieces: Pieces, mesh: Mesh, terms: _Integrand, care: Care) -> Array:
    """The cells where a body grows enough to make up for a negligible weight."""
    row = pieces.row[mesh.cells.piece]
    near = np.fmax.reduce(mesh.heights) > mesh.scale[row] - 2 * _FAINT
    samples = mesh.cells.chosen(near).samples(pieces)
    sizes = np.abs(terms(samples))
    if pieces.integer:
        sizes = sizes * np.exp(samples.t)
    sizes = np.nan_to_num(sizes, nan=0, posinf=0).reshape(len(sizes), 3, -1).max(axis=1)
    totals = _by_row(sizes, row[near], pieces.rows.count)
    raised = np.zeros_like(near)
    raised[near] = (sizes > 0.1 * care.negligible * totals[:, row[near]]).any(axis=0)
    return raised


class _Rule(NamedTuple):
    nodes: Array  # in (0, 1)
    weights: Array
    last_coefficients: Array  # takes the heights to the last two of their Legendre series


@lru_cache
def _rule(order: int) -> _Rule:
    nodes, weights = legendre.leggauss(order)
    last = legendre.legvander(nodes, order - 1)[:, -2:] * weights[:, None] * (order - 1)
    return _Rule((nodes + 1) / 2, weights / 2, last)


def _on_each_cell(
    pieces: Pieces, cells: Cells, terms: _Integrand, order: int
) -> tuple[Array, Array, Array]:
    """For each body and cell: the integral, that of the size, and the error."""
    rule = _rule(order)
    width = cells.width
    t = cells.low[:, None] + width[:, None] * rule.nodes
    heights = terms(Samples(pieces, np.repeat(cells.piece, order), t.ravel()))
    heights = heights.reshape(len(heights), -1, order)
    areas = heights @ rule.weights * width
    sizes = np.abs(heights) @ rule.weights * width
    tail = np.abs(heights @ rule.last_coefficients).sum(axis=2) * width
    return areas, sizes, tail * np.minimum(1, tail / sizes) ** 0.6


def _by_gauss(
    pieces: Pieces, cells: Cells, terms: _Integrand, care: Care, tolerance: Array
) -> tuple[Array, Array]:
    """The value and the mass."""
    count = pieces.rows.count
    value, mass = 0.0, 0.0
    while True:
        row = pieces.row[cells.piece]
        areas, sizes, errors = _on_each_cell(pieces, cells, terms, care.order)
        totals = mass + _by_row(sizes, row, count)
        unsettled = (errors > tolerance[row] * totals[:, row]).any(axis=0)
        is_crowded = np.bincount(row[unsettled], minlength=count) * 2 > care.cells
        is_narrow = cells.width < NARROWEST * np.maximum(1, np.abs(cells.low))
        hopeless = unsettled & (is_crowded[row] | is_narrow)
        areas[:, hopeless] = np.nan
        settled = ~unsettled | hopeless
        value = value + _by_row(areas[:, settled], row[settled], count)
        mass = mass + _by_row(sizes[:, settled], row[settled], count)
        if settled.all():
            return value, mass
        cells = cells.chosen(~settled).cut(2)


def _summed(
    pieces: Pieces, mesh: Mesh, kept: Array, terms: _Integrand, care: Care, tolerance: Array
) -> tuple[Array, Array]:
    before, last = np.rint(np.exp(mesh.cells.low)), np.rint(np.exp(mesh.cells.high))
    is_run = kept & ~mesh.sharp & (before > _RUN_START) & ~(last - before < _RUN)
    value, mass = _term_by_term(pieces, mesh.cells.chosen(kept & ~is_run), terms)
    if not is_run.any():
        return value, mass
    area, size = _by_euler_maclaurin(pieces, mesh.cells.chosen(is_run), terms, care, tolerance)
    return value + area, mass + size


def _by_euler_maclaurin(
    pieces: Pieces, runs: Cells, terms: _Integrand, care: Care, tolerance: Array
) -> tuple[Array, Array]:
    piece, low, high = runs
    half_way = Cells(piece, np.logaddexp(low, np.log(0.5)), np.logaddexp(high, np.log(0.5)))
    area, size = _by_gauss(replace(pieces, integer=False), half_way, terms, care, tolerance)
    for end, sign in ((low, 1), (high, -1)):
        here, after = (terms(Samples(pieces, piece, t)) for t in (end, np.logaddexp(end, 0)))
        area += _by_row(sign * (after - here) / 24, pieces.row[piece], pieces.rows.count)
    return area, size


def _term_by_term(pieces: Pieces, cells: Cells, terms: _Integrand) -> tuple[Array, Array]:
    count = pieces.rows.count
    row = pieces.row[cells.piece]
    first, last = np.rint(np.exp(cells.low)) + 1, np.rint(np.exp(cells.high))
    too_long = ~(np.bincount(row, last - first + 1, count) <= _TERMS)
    lengths = np.where(too_long[row], 0, last - first + 1).astype(int)
    within = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    distances = np.repeat(first, lengths) + within
    samples = Samples(pieces, np.repeat(cells.piece, lengths), np.log(distances))
    values = terms(samples)
    value = _by_row(values, samples.row, count)
    value[:, too_long] = np.nan
    return value, _by_row(np.abs(values), samples.row, count)
