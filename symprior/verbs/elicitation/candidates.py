"""The family that a prior is chosen from, and its members."""

from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, S, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.conventions import DECIMALS, Conventions
from symprior.core.digits import rounded
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.model import Factor, Model
from symprior.core.records import record
from symprior.families.cut_offs import trimmed_model
from symprior.families.members import Member
from symprior.families.recognition import recognise
from symprior.results.distribution import Distribution
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.averaging import Average, average_over
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.normalising import Normalisation, UnitMass, as_likelihood, normalise

Values = dict[Symbol, Expr]  # a number for each parameter

PARAMETER_DIGITS = 7  # that are shown of one


@record
class Prediction:
    """A likelihood, and its average over the prior, as a formula in the prior's parameters."""

    likelihood: UnitMass
    average: Average


@dataclass(frozen=True, eq=False)
class Candidates:
    """What does not depend on the beliefs, so that it can serve many calls."""

    normalisation: Normalisation
    parameters: list[Symbol]
    member: Member | None
    prediction: Prediction | None

    @property
    def prior(self) -> Model:
        return self.normalisation.model

    @property
    def variable(self) -> Symbol:
        return self.prior.variables[0]

    @property
    def conventions(self) -> Conventions:
        return self.normalisation.original.conventions

    @property
    def assumptions(self) -> Assumptions:
        if self.prediction:
            return self.prediction.average.assumptions
        return self.normalisation.assumptions

    @cached_property
    def models(self) -> dict[Symbol, Model]:
        """The density of each variable that a belief may be about."""
        models = [self.prior]
        if self.prediction:
            models.append(self.prediction.average.law.model)
        return {model.variables[0]: model for model in models}

    @cached_property
    def locations(self) -> list[Symbol]:
        """The parameters that, moved together, move the density and leave its shape."""
        density = self.prior.density
        support = self.prior.domain[self.variable]
        for chosen in (*([p] for p in self.parameters), self.parameters):
            moved = {s: s + 1 for s in (self.variable, *chosen)}
            ends_move = all(substitute(e, moved) == e + 1 for e in (support.lower, support.upper))
            if ends_move and substitute(density, moved) == density:
                return chosen
        return []

    @cached_property
    def is_fixed_by_two_quantiles(self) -> bool:
        if self.member is None or not self.member.crosses_once:
            return False
        return len(self.parameters) == 2 and {*self.member.params.values()} == {*self.parameters}

    def at(self, values: Values) -> Distribution:
        return law_at(self.prior, self.member, values)


def read_candidates(prior: Source, likelihood: Source | None) -> Candidates:
    sources = [prior]
    if likelihood is not None:
        sources.append(likelihood)
    model, *likelihoods = read(*sources).models
    _require_fittable(model)
    normalisation = normalise(model, Assumptions(model.domain))
    proper = normalisation.model
    (x,) = model.variables
    member = recognise(proper.density, x, proper.domain, (model.family,), model.conventions)
    prediction = None
    if likelihoods:
        prediction = _prediction(likelihoods[0], normalisation)
    return Candidates(normalisation, model.parameters, member, prediction)


def _require_fittable(model: Model) -> None:
    x, *others = model.variables
    if others or model.domain[x].integer or model.domain[x].atoms:
        raise NotationError("A prior to be fitted must be a continuous density in one variable.")
    count = len(model.parameters)
    if count not in (1, 2) or any(model.domain[p].integer for p in model.parameters):
        raise NotationError(
            f"The family has {count} free parameters, and needs one or two continuous ones. Put "
            "numbers for the rest."
        )


def _prediction(likelihood: Model, prior: Normalisation) -> Prediction:
    (x,) = prior.model.variables
    if len(likelihood.variables) > 1 or likelihood.is_sample or likelihood.parameters != [x]:
        raise NotationError(
            f"The likelihood must be of one observation, with {x} as its only symbol, as in "
            f"'y ~ Binomial(20, {x})'."
        )
    unit_mass = as_likelihood(likelihood)
    conventions = prior.original.conventions
    average = average_over(unit_mass.model, prior.model, prior.assumptions, conventions)
    return Prediction(unit_mass, average)


def law_at(model: Model, member: Member | None, values: Values) -> Distribution:
    """The distribution that a model and its family have at these values of the parameters."""
    (x,) = model.variables
    domain = Domain({x: model.domain[x].substitute(values)})
    density = substitute(model.density, values, small=6)
    factor = Factor((x,), density)
    if member:
        params = {name: substitute(param, values) for name, param in member.params.items()}
        label = member.label.xreplace({p: _in_a_name(value) for p, value in values.items()})
        member = Member(member.name, params, label)
        factor = Factor((x,), density, (distributed_as(member, (x,)),), member.name)
    fitted = Model((factor,), domain, DECIMALS, normalised=True)
    return Distribution(trimmed_model(fitted, domain), S.true, member)


def _in_a_name(value: Expr) -> Expr:
    if value.is_Rational:
        return value
    return rounded(float(value), PARAMETER_DIGITS)
