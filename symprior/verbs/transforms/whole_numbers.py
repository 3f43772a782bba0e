"""A map of a whole-number variable: each mass moves whole, with no Jacobian."""

from dataclasses import replace
from functools import cmp_to_key
from itertools import pairwise

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.continuity import has_kink, is_continuous
from symprior.calculus.algebra.recurrences import compare
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.monotone import branches
from symprior.calculus.equations.solving import smooth_pieces, switches
from symprior.calculus.integrals.iterated import iterated
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import bare, coefficients, linear, substitute, typed
from symprior.core.model import Model
from symprior.core.nodes import Label, Shown, free, named
from symprior.core.ranges import Range
from symprior.core.steps import Work
from symprior.core.symbols import fresh

_LISTED = 60  # a support of at most this many points may be gone through one by one


def move_masses(model: Model, maps: dict[Symbol, Expr], name: str, work: Work) -> Model:
    (x,), ((y, g),) = model.variables, maps.items()
    where, line = model.domain[x], linear(g, x)
    count = bare(where.length)
    if line and abs(line[1]) == 1 and model.domain.is_integer(line[0]):
        lower, upper = [substitute(g, {x: end}) for end in (where.lower, where.upper)][:: line[1]]
        work.domain = work.domain.with_ranges({y: Range(lower, upper, integer=True)})
        inverse = (y - line[0]) * line[1]
        new = Model.of(
            (y,), tidy(substitute(model.density, {x: inverse}), work.domain), work.domain
        )
        work.state(Shown(x, inverse), inverse, "the inverse, for ", work.domain[y].shown(y))
    elif count.is_Integer and count < _LISTED and not free(g) - {x} and not line:
        new = _listed(model, y, g, work)
    elif runs := _runs(g, x, model.domain):
        new = _folded(model, y, runs, work)
    else:
        new = _scattered(model, y, g, work)
    work.state(
        named(name, new.density, [y]), new.density, "each mass moves whole, with no Jacobian"
    )
    # The mass at g(x) must be that of every point with the same image.
    k = fresh("kjm", work.domain.ranges)
    alike = sp.Piecewise(
        (substitute(model.density, {x: k}), sp.Eq(substitute(g, {x: k}), g)), (0, True)
    )
    ends = (sp.Max(where.lower, x - 150), sp.Min(where.upper, x + 150))
    work.audit(
        Shown(Label.of("before"), sp.Sum(alike, (k, *ends))),
        substitute(new.density, {y: g}),
        "the mass of a value",
    )
    return new


def _listed(model: Model, y: Symbol, g: Expr, work: Work) -> Model:
    (x,), masses = model.variables, dict[Expr, Expr]()
    for k in range(model.domain[x].lower, model.domain[x].upper + 1):
        value = substitute(g, {x: k})
        if not value.is_real:
            raise UndecidedError(f"The map is undefined at {x} = {k}, which has a mass.")
        masses[value] = masses.get(value, S.Zero) + substitute(model.density, {x: k})
    values = sorted(masses)
    whole = all(v.is_Integer for v in values)
    work.domain = work.domain.with_ranges({y: Range(values[0], values[-1], whole, True, True)})
    gap = min((b - a for a, b in pairwise(values)), default=S.One)
    spacing = S(10) ** min(0, int(sp.log(gap.evalf(), 10).evalf()))
    rows = []
    for value in values:
        test = _near(y, value, spacing)
        if abs(value) > 10**5 * spacing:
            test = _rounds_to(y, value)
        rows.append((tidy(masses[value], work.domain), sp.Eq(y, value) if whole else test))
    density = sp.Piecewise(*rows, (0, True))
    consecutive = whole and len(values) == values[-1] - values[0] + 1
    return replace(
        Model.of((y,), density, work.domain), image_of=None if consecutive else (model, g)
    )


def _runs(g: Expr, x: Symbol, domain: Domain) -> list[tuple[Range, Expr, Expr]]:
    """(whole numbers, intercept, slope) for a map such as |x - 2| or min(x, 3), or else nothing."""
    where = domain[x]
    if not switches(g, x) or free(g) != {x}:
        return []
    runs, start = [], where.lower
    for piece, formula in smooth_pieces(g, x, domain.with_ranges({x: Range(start, where.upper)})):
        intercept, slope, *rest = [*(coefficients(formula, x) or [S.NaN]), S.Zero]
        if any(rest) or slope not in (-1, 0, 1) or not intercept.is_Integer:
            return []
        end = piece.upper if piece.upper == where.upper else sp.floor(piece.upper)
        if start.is_Integer and (first := substitute(g, {x: start})) != intercept + slope * start:
            if not first.is_Integer:
                return []
            runs.append((Range.point(start, integer=True), first, S.Zero))  # as sign(x) is at 0
            start += 1
        if (end - start).is_negative:
            continue
        if end.is_Integer and substitute(g - formula, {x: end}) != 0:
            return []
        runs.append((Range(start, end, integer=True), intercept, slope))
        start = end + 1
    return runs


def _folded(model: Model, y: Symbol, runs: list[tuple[Range, Expr, Expr]], work: Work) -> Model:
    (x,), images, parts = model.variables, [], []
    for where, intercept, slope in runs:
        if slope == 0:
            mass = iterated(
                model.density, [x], work.domain.with_ranges({x: where}), exists=True
            ).value
            image = Range.point(intercept, integer=True)
        else:
            mass = substitute(model.density, {x: (y - intercept) * slope})
            ends = [intercept + slope * end for end in (where.lower, where.upper)][::slope]
            image = Range(ends[0], ends[1], integer=True)
        images.append(image)
        parts.append(mass)
    edges = [e for r in images for e in (r.lower, r.upper + 1)]
    cuts = sorted(set(edges), key=cmp_to_key(lambda a, b: compare(a, b, work.domain)))
    work.domain = work.domain.with_ranges({y: Range(cuts[0], cuts[-1] - 1, integer=True)})
    rows = []
    for a, b in pairwise(cuts):
        masses = [
            mass
            for r, mass in zip(images, parts, strict=True)
            if compare(r.lower, a, work.domain) <= 0 <= compare(r.upper + 1, b, work.domain)
        ]
        domain = work.domain.with_ranges({y: Range(a, b - 1, integer=True)})
        total = sp.Add(*(tidy(domain.resolve(mass), domain) for mass in masses))
        rows.append((tidy(total, domain), sp.Eq(y, a)) if b == a + 1 else (total, y <= b - 1))
    return Model.of((y,), sp.Piecewise(*rows[:-1], (rows[-1][0], True)), work.domain)


def _near(a: Expr, b: Expr, spacing: Expr = S.One) -> sp.Basic:
    """Equal, to within what a float keeps of a value such as 3/10, and far inside the spacing."""
    return sp.Abs(a - b, evaluate=False) < spacing / 10**9


def _rounds_to(y: Symbol, value: Expr) -> sp.Basic:
    """A large value has too few decimals to be near in any other sense."""
    return sp.Abs(y - value, evaluate=False) <= sp.Abs(y, evaluate=False) / 10**15


def _scattered(model: Model, y: Symbol, g: Expr, work: Work) -> Model:
    (x,), where = model.variables, model.domain[model.variables[0]]
    for end in (e for e in (where.lower, where.upper) if not e.is_infinite):
        if substitute(g, {x: end}).has(S.NaN, S.ComplexInfinity, sp.oo, -sp.oo):
            raise UndecidedError(f"The map is undefined at {x} = {typed(end)}, which has a mass.")
    if not is_continuous(g, x, work.domain) and has_kink(g, x):
        raise UndecidedError(f"The masses cannot be followed across the jumps of {typed(g)}.")
    pieces = branches(g, x, y, work.domain.with_ranges({x: Range(where.lower, where.upper)}))
    parts = []
    for k, piece in enumerate(pieces):
        nearest = sp.floor(piece.inverse + S.Half)
        source = replace(piece.source, lower_closed=k == 0, upper_closed=True)
        slack = sp.Rational(1, 10**9)
        reached = sp.And(
            *(c for c in Range(piece.image.lower - slack, piece.image.upper + slack).conditions(y))
        )
        is_whole = _near(piece.inverse, nearest) | _rounds_to(y, substitute(g, {x: nearest}))
        hit = sp.And(is_whole, *source.conditions(nearest))
        mass = sp.Piecewise((substitute(model.density, {x: nearest}), hit), (0, True))
        appearance = substitute(model.density, {x: piece.inverse})
        parts.append(
            Shown(
                appearance,
                sp.Piecewise((mass, reached), (0, True), evaluate=False) if pieces[1:] else mass,
            )
        )
        work.state(
            Shown(x, piece.inverse),
            piece.inverse,
            "the inverse, where it is whole and ",
            source.shown(x),
            domain=work.domain.with_ranges({y: piece.image}),
        )
    lower, upper = (
        sp.Min(*(p.image.lower for p in pieces)),
        sp.Max(*(p.image.upper for p in pieces)),
    )
    work.domain = work.domain.with_ranges({y: Range(lower, upper, False, True, True)})
    return replace(Model.of((y,), sp.Add(*parts), work.domain), image_of=(model, g))
