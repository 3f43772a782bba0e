"""The parameters of a family as formulas in the stated moments.

Each stated value gets a symbol, so that the result is a formula that a reader can reuse. For a beta
with mean m and standard deviation s,

    a/(a + b) = m,  ab/((a + b)² (a + b + 1)) = s²   give   a = m (m - m² - s²)/s².

`invert` solves such equations. A solution is valid where the moments exist and each parameter lies
in its range. `exact_fit` puts the numbers into the one that is valid for them, and if none is,
`refusal` says what they would need.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.systems import solutions
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.parts import is_open
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.core.typed_form import typed
from symprior.verbs.elicitation.beliefs import Belief, Kind, listed
from symprior.verbs.elicitation.candidates import Candidates, Values
from symprior.verbs.elicitation.formulas import Summary, summary_of

_LETTERS = {Kind.MEAN: "mM", Kind.MODE: "cM", Kind.SD: "s", Kind.VARIANCE: "v"}


class Moment(NamedTuple):
    """A stated mean, mode or spread, with the symbol for its value."""

    belief: Belief
    symbol: Symbol
    summary: Summary

    @property
    def stated(self) -> Expr:
        """The summary, in that symbol."""
        if self.belief.kind is Kind.SD:
            return self.symbol**2
        return self.symbol

    @property
    def equation(self) -> Expr:
        """What must vanish."""
        return self.summary.formula - self.stated


class Branch(NamedTuple):
    """One solution of the equations."""

    formulas: dict[Symbol, Expr]
    validity: Boolean  # in the symbols of the moments
    truth: Boolean  # of that, at the stated numbers


@record
class Inversion:
    moments: list[Moment]
    branches: list[Branch]
    domain: Domain  # with the symbols of the moments

    @property
    def possible(self) -> list[Branch]:
        return [branch for branch in self.branches if branch.truth != S.false]


@record
class ExactFit:
    inversion: Inversion
    formulas: dict[Symbol, Expr]
    values: Values


def invert(family: Candidates, beliefs: Sequence[Belief]) -> Inversion | None:
    """None unless there is one moment for each parameter, and a real solution in closed form."""
    if len(beliefs) != len(family.parameters) or any(b.is_probability for b in beliefs):
        return None
    domain = family.assumptions.domain
    moments = []
    for belief in beliefs:
        symbol = fresh(_LETTERS[belief.kind], domain.ranges)
        moments.append(Moment(belief, symbol, summary_of(belief, family)))
        domain = domain.with_ranges({symbol: _range_of(belief, domain)})
    equations = [moment.equation for moment in moments]
    if is_open(sp.Tuple(*equations)):
        return None
    solved = solutions(equations, family.parameters, domain)
    complete = [formulas for formulas in solved if len(formulas) == len(equations)]
    if not complete or any(f.has(sp.I) for formulas in complete for f in formulas.values()):
        return None
    return Inversion(moments, [_branch(formulas, moments, domain) for formulas in complete], domain)


def _range_of(belief: Belief, domain: Domain) -> Range:
    if belief.kind.is_spread:
        return POSITIVE_REALS
    inside = replace(domain[belief.variable].interior, integer=False)
    if inside.symbols:
        return Range()
    return inside


def _branch(formulas: dict[Symbol, Expr], moments: list[Moment], domain: Domain) -> Branch:
    needs = [moment.summary.condition for moment in moments]
    needs += [inside for p in formulas for inside in domain[p].conditions(p)]
    validity = sp.And(*(substitute(need, formulas) for need in needs))
    return Branch(formulas, validity, substitute(validity, numbers_of(moments)))


def numbers_of(moments: list[Moment]) -> Values:
    return {moment.symbol: moment.belief.value for moment in moments}


def exact_fit(inversion: Inversion, family: Candidates) -> ExactFit | None:
    """None unless just one branch can hold, and does. The numerical search tells others apart."""
    if [branch.truth for branch in inversion.possible] != [S.true]:
        return None
    (branch,) = inversion.possible
    domain = inversion.domain
    numbers = numbers_of(inversion.moments)
    formulas = {p: tidy(branch.formulas[p], domain) for p in family.parameters}
    values = {p: tidy(substitute(formula, numbers), domain) for p, formula in formulas.items()}
    return ExactFit(inversion, formulas, values)


def refusal(inversion: Inversion) -> NotationError:
    """For numbers at which no branch is valid."""
    moments = inversion.moments
    message = f"No distribution of this family has {listed([m.belief for m in moments])}"
    if len(inversion.branches) == 1:
        bound = simplest(inversion.branches[0].validity, inversion.domain)
        if bound not in (S.true, S.false):
            meanings = ", ".join(f"{m.symbol} is the {m.belief.kind.value}" for m in moments)
            message += f": it needs {typed(bound)}, where {meanings}"
    return NotationError(f"{message}.")
