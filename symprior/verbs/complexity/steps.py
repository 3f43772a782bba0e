"""Writes a penalised-complexity prior: the divergence, the distance, the rate, and the density."""

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.tidy import tidy
from symprior.checking.report import Finding
from symprior.checking.steps import QUICK
from symprior.core.conventions import Conventions
from symprior.core.nodes import Factors, Label, Partial, Shown, Statement, free, named
from symprior.core.parts import size
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.records import record
from symprior.core.steps import Link, Part, Phrase, Work, phrase, separated
from symprior.results.derivation import Derivation
from symprior.results.matrices.derivation import MatrixDerivation
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.decimals import state_decimal, state_number
from symprior.verbs.common.steps.densities import audit_family
from symprior.verbs.common.steps.page import letter
from symprior.verbs.complexity.distances import Distance
from symprior.verbs.complexity.penalised import Penalised, Piece, within_reach
from symprior.verbs.complexity.rates import DIGITS, Fit


@record
class _CheckedApart:
    """A derivation with matrices has points of its own."""

    derivation: MatrixDerivation

    def findings(self) -> list[Finding]:
        return self.derivation.findings(QUICK)


def narrate_penalised(
    prior: Penalised, model_in_words: Phrase, conventions: Conventions
) -> Derivation:
    distance, law, rate = prior.distance, prior.law, prior.rate
    theta = distance.theta
    work = Work(distance.assumptions.domain, conventions, distance.assumptions.conditions)
    work.add_variables([theta])
    _write_divergence(work, distance)
    names = _write_distance(work, prior)
    if rate.fit:
        _write_fit(work, rate.fit, prior)
    letters = letter("gh" if _first_letter(distance) != "f" else "hk", work)
    for piece, d in zip(prior.pieces, names, strict=True):
        _write_density(work, prior, piece, d, letters)
    audit_family(work, law)
    name = named(letters, law.model.density, [theta])
    headline = Statement.of(name, "=", law.model.density)
    if work.conditions != distance.source.divergence.work.conditions and work.conditions != S.true:
        work.remark("This needs ", work.conditions, ".")
    if law.member:
        work.remark("So ", distributed_as(law.member, [theta]), ".")
    title = phrase("Penalised-complexity prior for ", theta, model_in_words)
    extras = {"distance": _whole_distance(prior), "rate": rate.value}
    digits = DIGITS if rate.fit and not rate.fit.is_exact else None
    return Derivation(
        title, work, law.model.density, headline, (theta,), law, extras, digits=digits
    )


def _first_letter(distance: Distance) -> str:
    return str(distance.source.divergence.headline.left.appearance.arguments[0].left.name)


def _whole_distance(prior: Penalised) -> Expr:
    first, *others = (piece.distance for piece in prior.pieces)
    if not others or first == others[0]:
        return first
    distance = prior.distance
    return sp.Piecewise((first, distance.theta < distance.base.value), (others[0], True))


def _write_divergence(work: Work, distance: Distance) -> None:
    source, base = distance.source, distance.base
    divergence = source.divergence
    second = divergence.headline.left.appearance.arguments[0].right
    if source.nearing is None:
        sign = "→" if base.side else "="
        place: Part = Statement.of(base.theta, sign, base.value)
    else:
        near = source.nearing.variable
        moved = Statement.of(base.theta, "=", near)
        place = phrase(moved, " and ", Statement.of(near, "→", base.value))
    work.remark("The base model ", second, " has ", place, ".")
    if isinstance(divergence, MatrixDerivation):
        work.proofs.append(_CheckedApart(divergence))
        work.remark("Then ", divergence.headline, ".")
    else:
        work.include(divergence)
    if distance.is_cut:
        where = distance.assumptions.domain[base.theta].shown(base.theta)
        work.remark("Elsewhere the distance is infinite, so the prior keeps to ", where, ".")


def _write_distance(work: Work, prior: Penalised) -> list[Shown]:
    """Return the distance on each piece, named."""
    distance = prior.distance
    theta, source = distance.theta, distance.source
    divergence = Shown(Label.of("KL"), source.divergence.value)
    formula, reason = sp.sqrt(Factors(S(2), divergence), evaluate=False), "the distance"
    if source.nearing is not None:
        formula = sp.sqrt(distance.square, evaluate=False)
        reason = _write_approach(work, distance, divergence)
    names: list[Shown] = []
    is_one_formula = len({piece.distance for piece in prior.pieces}) == 1
    for piece in prior.pieces:
        name = named(letter("dD", work), piece.distance, [theta])
        if not (is_one_formula and names):
            domain = work.domain if is_one_formula else piece.domain
            if source.nearing is None:
                work.state(name, formula, reason, domain=domain)
                work.then(piece.distance, () if is_one_formula else _on(piece, distance))
            else:
                work.state(name, piece.distance, reason, domain=domain)
                work.audit(formula, piece.distance, domain=domain)
        names.append(name)
    work.remark(*_on_its_rise(distance))
    return names


def _write_approach(work: Work, distance: Distance, divergence: Shown) -> str:
    """Return the reason for the distance."""
    nearing, leading, theta = distance.source.nearing, distance.leading, distance.theta
    assert nearing is not None and leading is not None
    domain = distance.source.divergence.work.domain.with_ranges({theta: work.domain[theta]})
    near = work.under(work.assumptions.on(domain))
    reason = phrase("the leading term, as ", Statement.of(nearing.variable, "→", nearing.point))
    term = tidy(leading.growth * leading.factor, domain)
    near.state(divergence, term, reason, relation="≍", approaches=(nearing,))
    if leading.rest_growth is not None:  # a wrong factor would leave a rest of the full order
        near.audit(leading.rest, leading.rest_growth, relation="≍", approaches=(nearing,))
    work.audit(leading.factor, distance.square, relation="∝", variables=(theta,))
    if leading.growth == 1:
        return "the root of twice that"
    return "its root; the constant goes into the rate"


def _on(piece: Piece, distance: Distance) -> Phrase:
    (side,) = piece.sides
    return phrase("for ", side.where.shown(distance.theta))


def _on_its_rise(distance: Distance) -> Phrase:
    first, *others = distance.sides
    if not others or first.reach == others[0].reach:
        sides = " on each side" if others else ""
        return phrase("It rises from 0 at the base to ", first.reach, sides, ".")
    reaches = [phrase(first.reach, " below it"), phrase(others[0].reach, " above it")]
    return phrase("It rises from 0 at the base to ", separated(", and to ", reaches), ".")


def _write_fit(work: Work, fit: Fit, prior: Penalised) -> None:
    rate, belief = prior.rate.symbol, fit.belief
    chance = Shown(Label.of("P", [belief.event]), fit.probability)
    free_rate = work.domain.with_ranges({rate: POSITIVE_REALS})
    reason = phrase("for an exponential distance with rate ", rate)
    work.state(chance, fit.probability, reason, domain=free_rate)
    name = Shown(rate, fit.rate)
    reason = phrase("which makes that ", belief.chance if free(belief.chance) else belief.as_typed)
    if fit.is_exact:
        state_number(work, name, Link(fit.rate, reason))
    else:
        state_decimal(work, name, fit.rate, reason)


def _write_density(work: Work, prior: Penalised, piece: Piece, d: Shown, letters: str) -> None:
    distance, rate = prior.distance, prior.rate
    theta = distance.theta
    domain = piece.domain
    if rate.value != rate.symbol:
        domain = domain.with_ranges({rate.symbol: Range.point(rate.value)})
    bare = Shown(Label.of(d.appearance.name), d.body)
    stretch = sp.Abs(
        Shown(Label.of(f"{bare.appearance.name}′"), Partial(d.body, theta)), evaluate=False
    )
    weight = S.One / len(distance.sides)
    kept = within_reach(piece.sides[0], rate.symbol)
    rule = Factors(weight * rate.symbol / kept, sp.exp(-rate.symbol * bare), stretch)
    reasons: list[Part] = ["an exponential distance" if kept == 1 else "a truncated exponential"]
    if len(prior.pieces) > 1:
        reasons.append(_on(piece, distance))
    elif weight != 1:
        reasons.append("half on each side")
    name = named(letters, piece.density, [theta])
    work.state(name, rule, reasons, domain=domain)
    is_plain = not rate.fit and size(rate.value) < 4
    if is_plain and rate.value != rate.symbol:
        work.then(domain.resolve(piece.density), Statement.of(rate.symbol, "=", rate.value))
    else:
        given = Statement.of(rate.symbol, "=", rate.value)
        work.then(piece.density, () if rate.fit or rate.value == rate.symbol else given)
