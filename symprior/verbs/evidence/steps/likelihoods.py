"""Writes a likelihood as c · kernel, and what the data make of its statistics."""

from dataclasses import replace
from typing import TypeGuard

import sympy as sp
from sympy import Basic, Expr

from symprior.core.building import substitute
from symprior.core.nodes import Aggregate, Factors, Label, Product, Shown, Statement, Total, free
from symprior.core.parts import size
from symprior.core.records import record
from symprior.core.steps import Part, Work, phrase
from symprior.verbs.common.steps.densities import write_premise
from symprior.verbs.common.steps.page import letter
from symprior.verbs.evidence.hypotheses import Hypothesis
from symprior.verbs.evidence.likelihoods import Reduced
from symprior.verbs.evidence.marginals import Impossible, Marginal
from symprior.verbs.updating.likelihood.data import DataLikelihood
from symprior.verbs.updating.likelihood.sample import SampleLikelihood

_TOO_LONG_TO_CITE = 12  # the size of a statistic's value


@record
class Constant:
    """The c of a likelihood. Its subscript, which f and L share, tells two likelihoods apart."""

    label: Label
    value: Expr  # at the data
    is_written: bool  # it is not 1

    @staticmethod
    def of(name: str, below: tuple[Expr, ...], value: Expr, reduced: Reduced) -> "Constant":
        is_one = reduced.likelihood.constant == 1 and value == 1
        return Constant(Label.of(name, below=below), value, not is_one)

    @property
    def below(self) -> tuple[Basic, ...]:
        return self.label.below

    def times(self, *formulas: Expr) -> Expr:
        """The factors keep their order, but a fraction takes c above its bar."""
        factors = [formula for formula in formulas if formula != 1]
        if self.is_written:
            shown = Shown(self.label, self.value)
            if factors and (factors[0].is_Rational or sp.fraction(factors[0])[0] == 1):
                factors[0] *= shown
            else:
                factors.insert(0, shown)
        return Factors(*factors) if len(factors) > 1 else sp.Mul(*factors)


def write_likelihood(
    work: Work, marginal: Marginal | Impossible, constant: Constant, explained: set[Expr]
) -> None:
    """`explained` gains the statistics that are defined here."""
    reduced = marginal.reduced
    _introduce(work, marginal.hypothesis, constant.below)
    write_premise(work, reduced.problem.preparation.unit_mass)
    work = work.under(reduced.likelihood.assumptions)
    if is_of_one_observation(marginal):
        _write_one_observation(work, marginal, constant)
    else:
        _write_product(work, reduced, constant, explained)


def is_of_one_observation(marginal: Marginal | Impossible) -> TypeGuard[Marginal]:
    """Then the page needs neither a product nor statistics."""
    if isinstance(marginal, Impossible) or marginal.observed.constant is None:
        return False
    data = marginal.observed.likelihood
    if not isinstance(data, DataLikelihood) or data.symbolic.kernel.has(Total):
        return False
    return data.values.get(data.symbolic.size, data.symbolic.size) == 1


def _write_one_observation(work: Work, marginal: Marginal, constant: Constant) -> None:
    reduced, data = marginal.reduced, marginal.observed.likelihood
    assert isinstance(data, DataLikelihood)
    unprinted = Work(work.domain, work.conventions, work.conditions)
    _write_product(unprinted, reduced, constant, set())
    work.audit_all(unprinted)
    label = Label.of(letter("LQK", work), reduced.arguments, below=constant.below)
    value = constant.times(substitute(reduced.likelihood.kernel, data.values))
    work.state(Shown(label, value), value, "the likelihood of the one observation")
    if constant.is_written:
        work.state(Shown(constant.label, constant.value), constant.value, "its constant")


def _write_product(work: Work, reduced: Reduced, constant: Constant, explained: set[Expr]) -> None:
    likelihood, parameters, below = reduced.likelihood, reduced.arguments, constant.below
    f = letter("f", work)
    if isinstance(likelihood, SampleLikelihood):
        _write_statistics(work, likelihood, explained)
        each = likelihood.model
        density = Shown(Label.of(f, each.variables, parameters, below), each.density)
        whole = Product(density, likelihood.size)
    else:
        each = reduced.problem.model
        whole = Shown(Label.of(f, each.variables, parameters, below), each.density)
    label = Label.of(letter("LQK", work), parameters, below=below)
    work.state(Shown(label, whole), whole, "the likelihood")
    work.then(replace(constant, value=likelihood.constant).times(likelihood.kernel))
    if constant.is_written:
        work.state(Shown(constant.label, likelihood.constant), likelihood.constant, "its constant")


def _introduce(work: Work, hypothesis: Hypothesis, below: tuple[Basic, ...]) -> None:
    """The ranges of the unknowns are left to the priors, as they may differ between the models."""
    model = hypothesis.problem.preparation.model
    unknowns = hypothesis.problem.unknowns
    given, others = sp.sift(model.parameters, lambda x: x in unknowns, binary=True)
    notes: list[Part] = [model.domain[x].shown(x) for x in (*model.variables, *others)]
    for y in model.variables:
        notes += [
            phrase("a point mass at ", Statement.of(y, "=", a)) for a in model.domain[y].atoms
        ]
    density = Shown(Label.of(letter("f", work), model.variables, given, below), model.density)
    work.state(density, model.density, notes, domain=model.domain)
    work.add_variables(model.variables)


def _write_statistics(work: Work, likelihood: SampleLikelihood, explained: set[Expr]) -> None:
    for x in likelihood.statistics:
        definition = likelihood.domain.definitions[x]
        if x not in explained and not isinstance(definition, Aggregate):  # a sum prints as itself
            work.state(x, definition)
        explained.add(x)


def write_data(work: Work, marginals: list[Marginal]) -> None:
    """The values that the data fix, the sample's size, and the statistics that the kernels hold."""
    cited: dict[Expr, Statement] = {}
    for marginal in marginals:
        cited |= {x: Statement.of(x, "=", v) for x, v in marginal.observed.problem.fixed.items()}
        likelihood = marginal.observed.likelihood
        if not isinstance(likelihood, DataLikelihood) or is_of_one_observation(marginal):
            continue
        symbolic = likelihood.symbolic
        held = free(sp.Tuple(symbolic.kernel, symbolic.size, *symbolic.tests))
        for x, value in likelihood.values.items():
            definition = symbolic.domain.definitions.get(x)
            left = Shown(definition, x) if isinstance(definition, Aggregate) else x
            if x in held and size(value) < _TOO_LONG_TO_CITE:
                cited[x] = Statement.of(left, "=", value)
    if cited:
        work.remark("The data give ", list(cited.values()), ".")
