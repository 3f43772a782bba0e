"""Bayes' theorem:

    g(θ | y) = k(θ) / ∫ k,  where k(θ) ∝ L(θ) g(θ).

`bayes_theorem` takes four steps.

1. `kernel_of` multiplies, drops what is free of θ, and completes a square.
2. `mass_of` integrates k, and finds why and when the integral is finite.
3. The quotient is named: as a mixture, as one family, or one variable at a time.
4. `_density` spells it as that name suggests.
"""

from dataclasses import replace
from enum import Enum, auto

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import constant_and_kernel
from symprior.calculus.algebra.tidy import spelt, tidy
from symprior.calculus.integrals.bounded import is_bounded
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.calculus.propriety.kernels import Kernel
from symprior.core.assumptions import Assumptions
from symprior.core.conventions import DECIMALS, Conventions
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import DataSum, free
from symprior.core.parts import is_open, size
from symprior.core.records import record
from symprior.core.symbols import is_indexed
from symprior.data.meaning.observations import Data, as_decimal
from symprior.families import common_families
from symprior.families.members import Member
from symprior.families.mixtures import place_in_mixture
from symprior.families.recognition import recognise
from symprior.results.distribution import Distribution
from symprior.results.finite_moments import FiniteMoments
from symprior.verbs.common.mixtures import Mixture, mixture_from
from symprior.verbs.common.naming import identify
from symprior.verbs.common.proofs import prove
from symprior.verbs.updating.completed_square import CompletedSquare, Meanings, complete_square
from symprior.verbs.updating.likelihood import Likelihood, likelihood_of
from symprior.verbs.updating.likelihood.data import IMPOSSIBLE, DataLikelihood, ImpossibleDataError
from symprior.verbs.updating.likelihood.propriety import Propriety, of_data, of_symbolic_sample
from symprior.verbs.updating.likelihood.sample import SampleLikelihood
from symprior.verbs.updating.problem import Problem

_LONGEST_EXACT_MASS = 24  # its size, where the input has decimals


class Grounds(Enum):
    """Why a posterior is proper. The last two show it only for almost all data."""

    INTEGRAL = auto()  # the growth of its kernel
    PROOF = auto()  # bounds on it, where its integral has no closed form
    BOUNDED_LIKELIHOOD = auto()  # which keeps a finite mass finite
    FEW_OBSERVATIONS = auto()  # it is proper without the rest, which are summed numerically
    PROPER_PRIOR = auto()


@record
class PosteriorKernel:
    """The likelihood's kernel × the prior = constant · formula."""

    formula: Expr
    constant: Expr
    product: Expr  # the formula, before any square was completed
    square: CompletedSquare | None
    assumptions: Assumptions


@record
class Mass:
    """The integral of the kernel."""

    integral: Iterated
    value: Expr  # that of the integral, or the same to many digits
    grounds: Grounds
    assumptions: Assumptions  # with its condition
    propriety: Propriety | None = None


@record
class Update:
    """Bayes' theorem, carried out. Its formulas may hold the symbols of `meanings`."""

    problem: Problem
    likelihood: Likelihood
    kernel: PosteriorKernel
    mass: Mass
    quotient: Expr  # kernel / mass
    mixture: Mixture | None
    identified: Distribution  # the quotient with its family, if it has one
    conditionals: tuple[Member | None, ...]  # failing that, one for each stage of a joint mass
    law: Distribution  # in its best spelling
    conventions: Conventions

    @property
    def assumptions(self) -> Assumptions:
        return self.mass.assumptions

    @property
    def meanings(self) -> Meanings:
        if self.kernel.square is None:
            return {}
        return {each.symbol: each.meaning for each in self.kernel.square.abbreviations}

    @property
    def needs_unequal_data(self) -> bool:
        """Whether its conditions rule out a sample whose values are all equal."""
        if not isinstance(self.likelihood, SampleLikelihood):
            return False
        if any(map(is_indexed, self.likelihood.model.parameters)):
            return False  # the spread may be a covariate's
        return any(map(self.assumptions.domain.positive, self.likelihood.spreads))


def bayes_theorem(problem: Problem) -> Update:
    likelihood = likelihood_of(problem)
    conventions = problem.conventions
    if isinstance(likelihood, DataLikelihood) and likelihood.has_decimals:
        conventions |= DECIMALS
    prior = problem.prior
    kernel = kernel_of(likelihood, prior)
    mass = mass_of(kernel, likelihood, problem, conventions)
    domain, conditions = mass.assumptions.domain, mass.assumptions.conditions
    quotient = Model.of(prior.variables, kernel.formula / mass.value, domain, normalised=True)
    mixture = _mixture(quotient, likelihood, prior, mass, conventions)
    if mixture:
        identified = mixture.law
    else:
        identified = identify(quotient, conditions, conventions, (prior.family, *common_families()))
    conditionals = _conditionals(identified, mass, conventions)
    density = _density(identified, conditionals, mass, prior)
    law = replace(identified, model=identified.model.with_density(density))
    if propriety := mass.propriety:
        law = replace(law, finite_moments=FiniteMoments(propriety.proof.order, propriety.moments))
    return Update(
        problem,
        likelihood,
        kernel,
        mass,
        quotient.density,
        mixture,
        identified,
        conditionals,
        law,
        conventions,
    )


def _is_mixed(prior: Model) -> bool:
    """Whether it has terms or cases, which keep their constants as their weights."""
    return prior.density.is_Add or isinstance(prior.density, sp.Piecewise)


def kernel_of(likelihood: Likelihood, prior: Model) -> PosteriorKernel:
    assumptions = likelihood.assumptions
    if _is_mixed(prior):
        product = likelihood.kernel * prior.density
        return PosteriorKernel(product, S.One, product, None, assumptions)
    unknowns = list(prior.variables)
    inside = assumptions.domain.inside(*unknowns)
    of_prior, prior_kernel = separated(prior.density, unknowns, inside)
    of_product, product = separated(likelihood.kernel * prior_kernel, unknowns, inside)
    constant = of_prior * of_product
    square = complete_square(product, unknowns, assumptions.domain)
    if square is None:
        return PosteriorKernel(product, constant, product, None, assumptions)
    constant *= square.dropped
    return PosteriorKernel(square.kernel, constant, product, square, assumptions.on(square.domain))


def separated(formula: Expr, unknowns: list[Symbol], domain: Domain) -> tuple[Expr, Expr]:
    constant, kernel = constant_and_kernel(powers(formula, domain), unknowns)
    return spelt(constant, domain), spelt(kernel, domain)


def mass_of(
    kernel: PosteriorKernel, likelihood: Likelihood, problem: Problem, conventions: Conventions
) -> Mass:
    assumptions = kernel.assumptions
    unknowns = problem.unknowns
    propriety = likelihood.propriety if isinstance(likelihood, DataLikelihood) else None
    # Sums stay as arrays only where the posterior is known to be proper, for almost all data.
    is_numerical = kernel.formula.has(DataSum)
    is_known = is_numerical or propriety is not None
    inside = assumptions.domain.inside(*unknowns)
    integral = iterated(kernel.formula, unknowns, inside, exists=is_known)
    if integral.condition == S.false and not is_known:
        raise ImproperError(
            f"The posterior is improper: its integral diverges {integral.culprit()}. Use a proper "
            "prior, or more data."
        )
    if integral.condition is None and not is_known:
        propriety = _without_a_closed_form(kernel, likelihood, problem)
    grounds = Grounds.PROOF if propriety else _grounds(integral, problem, is_numerical)
    if integral.value == 0:
        raise ImpossibleDataError(IMPOSSIBLE)
    if propriety:
        assumptions = _under(propriety, assumptions)
    if grounds is Grounds.INTEGRAL:
        assumptions = assumptions.requiring(simplest(integral.condition, assumptions.domain))
    value = _shortened(integral.value, problem.prior, conventions)
    return Mass(integral, value, grounds, assumptions, propriety)


def _without_a_closed_form(
    kernel: PosteriorKernel, likelihood: Likelihood, problem: Problem
) -> Propriety | None:
    """For the whole sample if that can be done, and else for the kernel as it stands."""
    prior = problem.prior
    if isinstance(likelihood, SampleLikelihood):
        return None if prior.normalised else of_symbolic_sample(likelihood, prior)
    if prior.normalised and _is_bounded(problem.model, problem.unknowns):
        return None
    if isinstance(likelihood, DataLikelihood) and isinstance(likelihood.source, Data):
        symbolic, data = likelihood.symbolic, likelihood.source
        if not likelihood.is_judged and (propriety := of_data(symbolic, prior, data)):
            return propriety
    elif prior.normalised:
        return None
    domain = kernel.assumptions.domain.inside(*prior.variables)
    return Propriety.of(prove(Kernel(kernel.formula, prior.variables, domain), with_moments=True))


def _under(propriety: Propriety, assumptions: Assumptions) -> Assumptions:
    """A symbolic sample takes the proof's open ranges, and the extremes that it names."""
    if propriety.has_data or not propriety.proof.kernel.columns:
        return assumptions.requiring(propriety.condition)
    domain = assumptions.domain
    proof = propriety.proof
    domain = domain.with_ranges({y: proof.kernel.domain[y] for y in proof.kernel.columns})
    for verdict in (proof.verdict, *proof.of_moments):
        held = free(sp.Tuple(propriety.condition, *propriety.moments.values()))
        for x in held.intersection(verdict.domain.definitions).difference(domain.definitions):
            domain = domain.defining(x, verdict.domain.definitions[x], verdict.domain[x])
    return Assumptions(domain, assumptions.conditions & propriety.condition)


def _grounds(integral: Iterated, problem: Problem, is_numerical: bool) -> Grounds:
    if integral.condition is not None and not is_numerical:
        return Grounds.INTEGRAL
    if not (problem.prior.normalised or is_numerical):
        raise UndecidedError(
            f"It could not be decided whether the posterior is proper. {integral.doubt}"
        )
    if _is_bounded(problem.model, problem.unknowns):
        return Grounds.BOUNDED_LIKELIHOOD
    if is_numerical:
        return Grounds.FEW_OBSERVATIONS
    return Grounds.PROPER_PRIOR


def _is_bounded(model: Model, unknowns: list[Symbol]) -> bool:
    """Whether the density of each observation is bounded over the unknowns."""
    if any(model.domain[y].symbols.intersection(unknowns) for y in model.variables):
        return False
    inside = model.domain.inside(*unknowns)
    is_a_probability = all(inside[y].integer for y in model.variables)
    return is_a_probability or is_bounded(model.density, unknowns, inside)


def _shortened(mass: Expr, prior: Model, conventions: Conventions) -> Expr:
    """Where the data were rounded, a long exact form of the mass says no more than a decimal.

    This only chooses a spelling: the decimal has 56 significant digits, as an irrational statistic
    of the data has, so the density changes by a factor within 10⁻⁵⁵ of 1.
    """
    is_long = conventions.decimals and size(mass) > _LONGEST_EXACT_MASS
    if is_long and len(prior.variables) == 1 and not _is_mixed(prior):
        return as_decimal(mass)
    return mass


def _mixture(
    quotient: Model, likelihood: Likelihood, prior: Model, mass: Mass, conventions: Conventions
) -> Mixture | None:
    """A mixture prior gives a mixture, whose components keep their order."""
    if not prior.density.is_Add:
        return None
    components = sorted(prior.density.args, key=lambda term: place_in_mixture(term, prior))
    terms = [component * likelihood.kernel for component in components]
    return mixture_from(quotient, terms, mass.value, mass.assumptions, conventions)


def _conditionals(
    law: Distribution, mass: Mass, conventions: Conventions
) -> tuple[Member | None, ...]:
    """For a joint law with no family: each variable's, given those integrated after it."""
    if law.member or len(law.model.variables) == 1:
        return ()
    members: list[Member | None] = []
    for stage in mass.integral.stages:
        member = None
        if stage.result.closed:
            domain = stage.domain.assuming(mass.assumptions.conditions)
            member = recognise(stage.integrand, stage.x, domain, common_families(), conventions)
        members.append(member)
    return tuple(members)


def _density(
    law: Distribution, conditionals: tuple[Member | None, ...], mass: Mass, prior: Model
) -> Expr:
    model = law.model
    if any(conditionals):
        return _chain_rule(conditionals, mass, model.variables)
    if law.member:
        return law.member.density
    if _is_mixed(prior) or is_open(model.density):
        return model.density
    return tidy(model.density, model.domain.inside(*model.variables))


def _chain_rule(
    conditionals: tuple[Member | None, ...], mass: Mass, unknowns: tuple[Symbol, ...]
) -> Expr:
    """The joint density as the product of its conditionals, with one power of each unknown."""
    densities = []
    for member, stage in zip(conditionals, mass.integral.stages, strict=True):
        if member:
            densities.append(member.density)
        else:
            domain = stage.domain.assuming(mass.assumptions.conditions)
            densities.append(tidy(stage.integrand / stage.value, domain))
    factors = sp.Mul.make_args(sp.Mul(*densities))
    raised, others = sp.sift(factors, lambda f: f.as_base_exp()[0] in unknowns, binary=True)
    return sp.Mul(sp.powsimp(sp.Mul(*raised), combine="exp"), *others)
