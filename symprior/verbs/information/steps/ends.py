"""Writes why the ends of a support may move: how fast the density vanishes at each."""

import sympy as sp
from sympy import S

from symprior.core.nodes import Label, Shown, Statement
from symprior.core.parts import alternatives
from symprior.core.steps import Work, phrase
from symprior.verbs.information.ends import MovingEnd


def write_ends(work: Work, ends: list[MovingEnd], density: Shown, *, explains: bool) -> Work:
    """Return a writer under the conditions of all the ends. A page `explains` them once."""
    if not ends:
        return work
    movers = list(dict.fromkeys(p for end in ends for p in end.parameters))
    if explains:
        work.remark(
            "The support moves with ",
            movers,
            ". The information formula still applies if the density vanishes faster than the "
            "distance to the moving end, as differentiating its integral then leaves no boundary "
            "terms.",
        )
    work = work.under(work.assumptions.requiring(sp.And(*(end.condition for end in ends))))
    for end in ends:
        _write_end(work, end, density)
    return work


def _write_end(work: Work, end: MovingEnd, density: Shown) -> None:
    approach = end.approach
    name = Shown(Label.of(density.appearance.name, [approach.variable]), end.density)
    place = phrase("as ", Statement.of(approach.variable, "→", approach.point))
    verdict = phrase("fast enough")
    if end.condition != S.true:
        verdict = phrase("needs ", end.condition)
    for case, order in end.orders:
        reason = phrase(place, ": ", verdict)
        if case != S.true:
            reason = phrase(place, " when ", case, ": ", verdict)
        in_this_case = work.under(work.assumptions.requiring(alternatives(case)[0]))
        in_this_case.state(name, order, reason, relation="≍", approaches=(approach,))
