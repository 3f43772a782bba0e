"""Adds up the cells of a mesh: by Gauss's rule, halving until it settles, or term by term."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy as sp
from numpy.polynomial import legendre
from sympy import Expr, S

from symprior.core.expressions import split
from symprior.core.nodes import Factors
from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.arrays.mesh import Care, Cells, Mesh, Mesher, refined
from symprior.evaluation.arrays.pieces import Log, Pieces, Rows, divide
from symprior.evaluation.arrays.samples import Samples

_STEPS = (2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 512.0, 2.0**13, 2.0**17, 2.0**21)

_NEAR_STEPS = (3.0, 9.0, 27.0, 81.0, 243.0)

SINGLE = Care(1e-9, 1e-11, order=14, bend=12, fineness=0.5, cells=400, steps=_STEPS)
DOUBLE = Care(1e-8, 1e-10, order=12, bend=12, fineness=1, cells=200, steps=(*_NEAR_STEPS, 2e4))
TRIPLE = Care(1e-5, 1e-9, order=8, bend=12, fineness=2, cells=120, steps=_NEAR_STEPS)

_FAINT = 300  # a weight so far below the peak, in the logarithm, is lost in a product
_TERMS = 40_000  # the most of one sum that are added one by one
_RUN = 600  # a smooth run of more terms is integrated
_ROWS = 1500  # of an inner integral at a time, to keep the arrays small


@dataclass
class Totals:
    """For each body and row, the integral is value · exp(scale). It is NaN if it did not settle."""

    value: Array
    mass: Array  # the integral of the size
    scale: Array
    tolerance: Array  # for each row, the error as a share of the mass
    pieces: Pieces
    mesh: Mesh


@dataclass
class _Integrand:
    """body · weight · exp(-scale), for each body."""

    weight: Expr
    bodies: Sequence[Expr]
    scale: Array

    def __call__(self, samples: Samples) -> Array:
        """The terms of a sum, or the integrand in t."""
        sign, log = samples.log(self.weight)
        log = log - self.scale[samples.row]
        weights = sign * np.exp(log if samples.pieces.integer else log + samples.t)
        terms = np.array([samples.value(body) * weights for body in self.bodies])
        return np.where((log == -np.inf) | (weights == 0), 0, terms)


def integrate(
    rows: Rows,
    weight: Expr,
    limit: tuple[Any, ...],
    care: Care,
    bodies: Sequence[Expr] = (S.One,),
    mesher: Mesher = refined,
) -> Totals:
    """∫ body · weight for each body. The bounds look at the weight alone."""
    with np.errstate(all="ignore"):
        inner = partial(inner_integral, care=care)
        pieces = divide(rows, Factors(weight, *bodies), limit, inner)
        mesh = mesher(pieces, weight, care)
        terms = _Integrand(weight, bodies, np.where(np.isfinite(mesh.scale), mesh.scale, 0))
        row, kept = pieces.row[mesh.cells.piece], mesh.matters
        failed = mesh.failed | _any(row[kept & _is_outermost(pieces, mesh.cells, care)], rows)
        if list(bodies) != [S.One]:
            raised = _raised_by_a_body(pieces, mesh, terms, care)
            is_faint = np.fmax.reduce(mesh.heights) < terms.scale[row] - _FAINT
            failed |= _any(row[raised & ~kept & is_faint], rows)
            kept = kept | raised
        tolerance = care.tolerance + 3 * mesh.rounding(pieces) + 1e-15 * np.abs(terms.scale)
        failed |= tolerance > 1e-3
        kept = kept & ~failed[row]
        if pieces.integer:
            value, mass = _summed(pieces, mesh, kept, terms, care, tolerance)
        else:
            value, mass = _by_gauss(pieces, mesh.cells.chosen(kept), terms, care, tolerance)
        value[:, failed] = np.nan
        return Totals(value, mass, terms.scale, tolerance, pieces, mesh)


def _any(row: Array, rows: Rows) -> Array:
    return np.bincount(row, minlength=rows.count) > 0


def _by_row(values: Array, row: Array, count: int) -> Array:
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
    sizes = np.abs(terms(samples)) * (np.exp(samples.t) if pieces.integer else 1)
    sizes = np.nan_to_num(sizes, nan=0, posinf=0).reshape(len(sizes), 3, -1).max(axis=1)
    totals = _by_row(sizes, row[near], pieces.rows.count)
    near[near] = (sizes > 0.1 * care.negligible * totals[:, row[near]]).any(axis=0)
    return near


@lru_cache
def _rule(order: int) -> tuple[Array, Array, Array]:
    """Nodes and weights on (0, 1), and what gives the last two Legendre coefficients."""
    nodes, weights = legendre.leggauss(order)
    last = legendre.legvander(nodes, order - 1)[:, -2:] * weights[:, None] * (order - 1)
    return (nodes + 1) / 2, weights / 2, last


def _by_gauss(
    pieces: Pieces, cells: Cells, terms: _Integrand, care: Care, tolerance: Array
) -> tuple[Array, Array]:
    (nodes, weights, last), count = _rule(care.order), pieces.rows.count
    value, mass = 0.0, 0.0
    while True:
        row, width = pieces.row[cells.piece], cells.high - cells.low
        t = cells.low[:, None] + width[:, None] * nodes
        heights = terms(Samples(pieces, np.repeat(cells.piece, care.order), t.ravel()))
        heights = heights.reshape(len(heights), -1, care.order)
        areas, sizes = heights @ weights * width, np.abs(heights) @ weights * width
        # Gauss's rule has twice the digits of the polynomial through its nodes.
        tail = np.abs(heights @ last).sum(axis=2) * width
        error = tail * np.minimum(1, tail / sizes) ** 0.6
        totals = mass + _by_row(sizes, row, count)
        unsettled = (error > tolerance[row] * totals[:, row]).any(axis=0)
        crowded = np.bincount(row[unsettled], minlength=count) * 2 > care.cells
        hopeless = unsettled & (crowded[row] | (width < 1e-14 * np.maximum(1, np.abs(cells.low))))
        areas[:, hopeless] = np.nan
        unsettled &= ~hopeless
        value = value + _by_row(areas[:, ~unsettled], row[~unsettled], count)
        mass = mass + _by_row(sizes[:, ~unsettled], row[~unsettled], count)
        if not unsettled.any():
            return value, mass
        cells = cells.chosen(unsettled).cut(2)


def _summed(
    pieces: Pieces, mesh: Mesh, kept: Array, terms: _Integrand, care: Care, tolerance: Array
) -> tuple[Array, Array]:
    """A long smooth run is Σ f(k) = ∫ f - [f']/24, between half-way points (Euler-Maclaurin)."""
    before, last = np.rint(np.exp(mesh.cells.low)), np.rint(np.exp(mesh.cells.high))
    is_run = kept & ~mesh.sharp & (before > 50) & ~(last - before < _RUN)
    value, mass = _term_by_term(pieces, mesh.cells.chosen(kept & ~is_run), terms)
    if not is_run.any():
        return value, mass
    piece, low, high = mesh.cells.chosen(is_run)
    runs = Cells(piece, *(np.logaddexp(end, np.log(0.5)) for end in (low, high)))
    area, size = _by_gauss(replace(pieces, integer=False), runs, terms, care, tolerance)
    for end, way in ((low, 1), (high, -1)):
        here, after = (terms(Samples(pieces, piece, t)) for t in (end, np.logaddexp(end, 0)))
        area += _by_row(way * (after - here) / 24, pieces.row[piece], pieces.rows.count)
    return value + area, mass + size


def _term_by_term(pieces: Pieces, cells: Cells, terms: _Integrand) -> tuple[Array, Array]:
    count, row = pieces.rows.count, pieces.row[cells.piece]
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


@lru_cache(maxsize=2000)
def outermost(node: Any) -> tuple[Expr, tuple[Any, ...]]:
    """The integrand and the limit of an Integral's or a Sum's last variable."""
    *inner, (x, lower, upper) = node.limits
    integrand = node.function
    for limit in inner:  # what stands outside an inner integral can be bounded
        outside, inside = split(integrand, limit[0])
        integrand = outside * node.func(inside, limit)
    return integrand, (x, lower, upper, isinstance(node, sp.Sum))


def inner_integral(rows: Samples, node: Expr, care: Care) -> Log:
    integrand, limit = outermost(node)
    signs, logs = [np.empty(0)], [np.empty(0)]
    for start in range(0, rows.count, _ROWS):
        part = slice(start, start + _ROWS)
        some = Samples(rows.pieces, rows.piece[part], rows.t[part])
        totals = integrate(some, integrand, limit, replace(care, tolerance=care.tolerance / 3))
        is_rounding = np.abs(totals.value[0]) < 0.01 * totals.tolerance * totals.mass[0]
        value = np.where(is_rounding, 0, totals.value[0])
        signs.append(np.sign(value))
        logs.append(np.log(np.abs(value)) + totals.scale)
    return Log(np.concatenate(signs), np.concatenate(logs))
