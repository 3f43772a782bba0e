"""A map of a whole-number variable. Each mass moves whole, with no Jacobian:

    h(y) = Σ f(x),  over the whole x with g(x) = y.

`move_masses` takes the first of these that applies.

    _shifted    y = c ± x, which is one to one
    _listed     a short support, gone through point by point
    _folded     a map such as |x - 2| or min(x, 3), whose slope is -1, 0 or 1 on each run of x
    _scattered  any other: on each branch, y has mass only where the inverse is whole

Where the values of y are not consecutive whole numbers, the new model keeps the old as `image_of`.
"""

from dataclasses import replace
from functools import cmp_to_key
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.continuity import has_kink, is_continuous
from symprior.calculus.algebra.decisions import compare
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.monotone import Branch, branches
from symprior.calculus.equations.pieces import smooth_pieces, switches
from symprior.calculus.integrals.iterated import iterated
from symprior.core.building import bare, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import coefficients, linear
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.typed_form import typed

_LISTED = 60  # a support of at most this many points may be gone through one by one

# A float keeps a value such as 3/10 only so closely:
_NEAR = sp.Rational(1, 10**9)  # as a share of the spacing of the values
_ROUNDING = sp.Rational(1, 10**15)  # as a share of the value itself
_LARGE = 10**5  # a value of more spacings than this has too few decimals to be `_NEAR`


class Scatter(NamedTuple):
    """What one branch adds to the mass of y."""

    branch: Branch  # its source holds each end that no earlier branch has
    formula: Expr  # f at the inverse
    mass: Expr  # the same where the inverse is whole and in the source, and 0 elsewhere


@record
class MovedMasses:
    x: Symbol
    model: Model
    inverse: Expr | None = None  # if the map is a shift
    scatters: tuple[Scatter, ...] = ()  # if the density is their sum


class _Run(NamedTuple):
    """Consecutive whole numbers, on which g(x) = intercept + slope · x."""

    where: Range
    intercept: Expr
    slope: Expr

    @property
    def image(self) -> Range:
        if self.slope == 0:
            return Range.point(self.intercept, integer=True)
        ends = [self.intercept + self.slope * end for end in (self.where.lower, self.where.upper)]
        lower, upper = ends[:: self.slope]
        return Range(lower, upper, integer=True)


def move_masses(model: Model, y: Symbol, g: Expr) -> MovedMasses:
    (x,) = model.variables
    line = linear(g, x)
    if line:
        intercept, slope = line
        if abs(slope) == 1 and model.domain.is_integer(intercept):
            return _shifted(model, y, g, inverse=(y - intercept) * slope, slope=slope)
    length = bare(model.domain[x].length)
    is_short = length.is_Integer and length < _LISTED
    if is_short and free(g) == {x} and not line:
        return MovedMasses(x, _listed(model, y, g))
    if runs := _runs(g, x, model.domain):
        return MovedMasses(x, _folded(model, y, runs))
    return _scattered(model, y, g)


def _shifted(model: Model, y: Symbol, g: Expr, inverse: Expr, slope: Expr) -> MovedMasses:
    (x,) = model.variables
    where = model.domain[x]
    ends = [substitute(g, {x: end}) for end in (where.lower, where.upper)]
    lower, upper = ends[::slope]
    domain = model.domain.with_ranges({y: Range(lower, upper, integer=True)})
    density = tidy(substitute(model.density, {x: inverse}), domain)
    return MovedMasses(x, Model.of((y,), density, domain), inverse=inverse)


def _listed(model: Model, y: Symbol, g: Expr) -> Model:
    masses = _mass_of_each_value(model, g)
    values = sorted(masses)
    are_whole = all(value.is_Integer for value in values)
    support = Range(values[0], values[-1], are_whole, lower_closed=True, upper_closed=True)
    domain = model.domain.with_ranges({y: support})
    gap = min((b - a for a, b in pairwise(values)), default=S.One)
    spacing = S(10) ** min(0, int(sp.log(gap.evalf(), 10).evalf()))
    rows = []
    for value in values:
        if are_whole:
            test = sp.Eq(y, value)
        elif abs(value) > _LARGE * spacing:
            test = _rounds_to(y, value)
        else:
            test = _near(y, value, spacing)
        rows.append((tidy(masses[value], domain), test))
    new = Model.of((y,), sp.Piecewise(*rows, (0, True)), domain)
    if are_whole and len(values) == values[-1] - values[0] + 1:
        return new
    return replace(new, image_of=(model, g))


def _mass_of_each_value(model: Model, g: Expr) -> dict[Expr, Expr]:
    (x,) = model.variables
    masses: dict[Expr, Expr] = {}
    for k in range(model.domain[x].lower, model.domain[x].upper + 1):
        value = substitute(g, {x: k})
        if not value.is_real:
            raise UndecidedError(f"The map is undefined at {x} = {k}, which has a mass.")
        masses[value] = masses.get(value, S.Zero) + substitute(model.density, {x: k})
    return masses


def _near(a: Expr, b: Expr, spacing: Expr = S.One) -> Boolean:
    return sp.Abs(a - b, evaluate=False) < spacing * _NEAR


def _rounds_to(y: Symbol, value: Expr) -> Boolean:
    return sp.Abs(y - value, evaluate=False) <= sp.Abs(y, evaluate=False) * _ROUNDING


def _runs(g: Expr, x: Symbol, domain: Domain) -> list[_Run]:
    """Runs that cover the support, or none if the map is not of that kind."""
    if not switches(g, x) or free(g) != {x}:
        return []
    where = domain[x]
    start = where.lower
    runs = []
    for piece, formula in smooth_pieces(g, x, _on_the_interval(x, domain)):
        intercept, slope, *rest = [*(coefficients(formula, x) or [S.NaN]), S.Zero]
        if any(rest) or slope not in (-1, 0, 1) or not intercept.is_Integer:
            return []
        if start.is_Integer:
            first = substitute(g, {x: start})
            if not first.is_Integer:
                return []
            if first != intercept + slope * start:  # as sign(x) is at 0
                runs.append(_Run(Range.point(start, integer=True), first, S.Zero))
                start += 1
        end = piece.upper if piece.upper == where.upper else sp.floor(piece.upper)
        if (end - start).is_negative:
            continue
        if end.is_Integer and substitute(g - formula, {x: end}) != 0:
            return []
        runs.append(_Run(Range(start, end, integer=True), intercept, slope))
        start = end + 1
    return runs


def _on_the_interval(x: Symbol, domain: Domain) -> Domain:
    """With x free to take any value between its ends."""
    return domain.with_ranges({x: Range(domain[x].lower, domain[x].upper)})


def _folded(model: Model, y: Symbol, runs: list[_Run]) -> Model:
    parts = [(run.image, _mass_from(run, model, y)) for run in runs]
    edges = {edge for image, _ in parts for edge in (image.lower, image.upper + 1)}
    cuts = sorted(edges, key=cmp_to_key(lambda a, b: compare(a, b, model.domain)))
    domain = model.domain.with_ranges({y: Range(cuts[0], cuts[-1] - 1, integer=True)})
    rows = []
    for a, b in pairwise(cuts):
        masses = [
            mass
            for image, mass in parts
            if compare(image.lower, a, domain) <= 0 <= compare(image.upper + 1, b, domain)
        ]
        inside = domain.with_ranges({y: Range(a, b - 1, integer=True)})
        total = sp.Add(*(tidy(inside.resolve(mass), inside) for mass in masses))
        if b == a + 1:
            rows.append((tidy(total, inside), sp.Eq(y, a)))
        else:
            rows.append((total, y <= b - 1))
    *first, (last, _) = rows
    return Model.of((y,), sp.Piecewise(*first, (last, True)), domain)


def _mass_from(run: _Run, model: Model, y: Symbol) -> Expr:
    """The mass that a run sends to a point y of its image."""
    (x,) = model.variables
    if run.slope == 0:
        on_run = model.domain.with_ranges({x: run.where})
        return iterated(model.density, [x], on_run, exists=True).value
    return substitute(model.density, {x: (y - run.intercept) * run.slope})


def _scattered(model: Model, y: Symbol, g: Expr) -> MovedMasses:
    (x,) = model.variables
    _require_regular(g, x, model.domain)
    pieces = branches(g, x, y, _on_the_interval(x, model.domain))
    scatters = []
    for k, piece in enumerate(pieces):
        source = replace(piece.source, lower_closed=k == 0, upper_closed=True)
        branch = replace(piece, source=source)
        mass = _mass_at_inverse(model, y, g, branch)
        if len(pieces) > 1:  # beyond its own image, an inverse may have no value
            widened = Range(piece.image.lower - _NEAR, piece.image.upper + _NEAR)
            mass = sp.Piecewise((mass, sp.And(*widened.conditions(y))), (0, True), evaluate=False)
        scatters.append(Scatter(branch, substitute(model.density, {x: piece.inverse}), mass))
    lower = sp.Min(*(piece.image.lower for piece in pieces))
    upper = sp.Max(*(piece.image.upper for piece in pieces))
    domain = model.domain.with_ranges(
        {y: Range(lower, upper, lower_closed=True, upper_closed=True)}
    )
    new = Model.of((y,), sp.Add(*(scatter.mass for scatter in scatters)), domain)
    return MovedMasses(x, replace(new, image_of=(model, g)), scatters=tuple(scatters))


def _require_regular(g: Expr, x: Symbol, domain: Domain) -> None:
    """Branches tell nothing of the map at the ends of the support, or at a jump."""
    for end in (domain[x].lower, domain[x].upper):
        if end.is_infinite:
            continue
        if substitute(g, {x: end}).has(S.NaN, S.ComplexInfinity, sp.oo, -sp.oo):
            raise UndecidedError(f"The map is undefined at {x} = {typed(end)}, which has a mass.")
    if not is_continuous(g, x, domain) and has_kink(g, x):
        raise UndecidedError(f"The masses cannot be followed across the jumps of {typed(g)}.")


def _mass_at_inverse(model: Model, y: Symbol, g: Expr, branch: Branch) -> Expr:
    (x,) = model.variables
    nearest = sp.floor(branch.inverse + S.Half)
    is_whole = _near(branch.inverse, nearest) | _rounds_to(y, substitute(g, {x: nearest}))
    is_hit = sp.And(is_whole, *branch.source.conditions(nearest))
    return sp.Piecewise((substitute(model.density, {x: nearest}), is_hit), (0, True))
