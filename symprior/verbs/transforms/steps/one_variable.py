"""Writes a change of one continuous variable: the inverse of each branch, and then their sum."""

import sympy as sp
from sympy import S, Symbol

from symprior.core.building import build, substitute
from symprior.core.nodes import Factors, Label, Partial, Series, Shown, named
from symprior.core.steps import Work, phrase
from symprior.verbs.transforms.one_variable import Case, SingleChange, Stretch, Term

_MOST_ALIKE = 2  # with more stretches than this, a formula that serves for all is derived once


def write_single_change(work: Work, change: SingleChange, old_name: str, name: str) -> None:
    """The names are the letters of the old density and the new."""
    for condition, case in change.cases.items():
        if condition != S.true:
            work.remark("Where ", condition, ":")
        _write_case(work.under(case.assumptions), case, change.x, old_name, name)


def _write_case(work: Work, case: Case, x: Symbol, old_name: str, name: str) -> None:
    (y,) = case.model.variables
    products = {}
    for k, term in enumerate(case.terms, 1):
        inverse = Shown(x, term.inverse)
        if len(case.terms) > 1 and x.name.isalpha():
            inverse = Shown(Label.of(x.name, below=[sp.Integer(k)]), term.inverse)
        _write_inverse(work, case, term, x, inverse)
        slope = Shown(Partial(inverse, y), term.slope)
        products[term] = Factors(named(old_name, term.old_density, [inverse]), build(sp.Abs, slope))
    for stretch in _worth_writing(case):
        total = Series(*(products[term] for term in stretch.terms))
        reason = phrase("change of variables")
        if len(stretch.terms) > 1:
            reason = phrase("the sum over the branches")
        if len(case.stretches) > 1:
            reason = phrase(reason, ", for ", stretch.where.shown(y))
        on_stretch = work.domain.with_ranges({y: stretch.where})
        work.state(named(name, total, [y]), total, reason, domain=on_stretch)
        work.then(stretch.density)
    density = case.model.density
    if isinstance(density, sp.Piecewise):
        work.state(named(name, density, [y]), density, domain=case.model.domain)


def _write_inverse(work: Work, case: Case, term: Term, x: Symbol, inverse: Shown) -> None:
    (y,) = case.model.variables
    work = work.under(work.assumptions.on(term.domain))
    source = term.branch.source.shown(x)
    image = term.branch.image.shown(y)
    work.state(inverse, term.inverse, "the inverse for ", source, ", where ", image)
    work.audit(substitute(case.g, {x: term.inverse}), y, "the inverse")
    work.state(Partial(inverse, y), term.slope)


def _worth_writing(case: Case) -> list[Stretch]:
    stretches = case.stretches
    if len(stretches) > _MOST_ALIKE and not isinstance(case.continuous, sp.Piecewise):
        stretches = stretches[:1]
    return [stretch for stretch in stretches if stretch.terms]
