"""The evidence where one of several unknowns has a Cauchy or Student t prior.

Such a prior is a scale mixture of normals:

    x ~ StudentT(ν, m, s)   is   x | v ~ Normal(m, s √v),  v ~ InverseGamma(ν/2, ν/2).

Given v, the integrals over x and the other unknowns may close, so that one over v is all that is
left. Otherwise, as for a truncated prior, the whole integral stays once it is seen to be finite.
"""

from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.integrals.envelopes import integrable_envelope
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core.assumptions import Assumptions
from symprior.core.building import build, power
from symprior.core.domain import Domain
from symprior.core.model import Factor, Model
from symprior.core.nodes import DataSum, free
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.families.recognition import recognise
from symprior.verbs.updating.likelihood import Likelihood
from symprior.verbs.updating.likelihood.sample import SampleLikelihood
from symprior.verbs.updating.update import Grounds, Mass, PosteriorKernel, kernel_of, separated

_HEAVY_TAILED = ("Cauchy", "StudentT")


class Student(NamedTuple):
    factor: Factor
    degrees: Expr
    centre: Expr
    scale: Expr

    @property
    def x(self) -> Symbol:
        return self.factor.variables[0]


@record
class ScaleMixture:
    student: Student
    v: Symbol
    density: Expr  # of x and v
    prior: Model  # of the unknowns and v
    kernel: PosteriorKernel
    inner: Iterated  # of the kernel, over the unknowns
    constant: Expr  # the inner integral is this, times the outer one's integrand
    outer: Iterated  # over v
    assumptions: Assumptions

    @property
    def factors(self) -> tuple[Expr, ...]:
        return self.kernel.constant, self.constant, self.outer.value


def student_in(likelihood: Likelihood, prior: Model) -> Student | None:
    """The first such factor of the prior, if there are other unknowns."""
    if len(prior.variables) < 2 or likelihood.kernel.has(DataSum):
        return None
    domain = likelihood.assumptions.domain.inside(*prior.variables)
    return next(filter(None, (_as_student(factor, domain) for factor in prior.factors)), None)


def as_scale_mixture(likelihood: Likelihood, prior: Model, student: Student) -> ScaleMixture | None:
    """None unless it leaves a single integral, and that is known to converge."""
    unknowns = list(prior.variables)
    assumptions = _of_unequal_data(likelihood)
    domain = assumptions.domain
    # An effect size that is centred off 0 leaves a term for each observation in the next integral.
    is_off_centre = student.centre != 0 and free(student.scale).isdisjoint(unknowns)
    if is_off_centre or not domain[student.x].is_line:
        return None
    v = fresh("vwu", domain.ranges)
    assumptions = assumptions.on(domain.with_ranges({v: POSITIVE_REALS}))
    density = _normal(student, v) * _weight(student, v)
    others = [factor for factor in prior.factors if factor != student.factor]
    joint = Model.of([*unknowns, v], sp.Mul(density, *(f.density for f in others)), domain)
    kernel = kernel_of(replace(likelihood, assumptions=assumptions), joint)
    inside = kernel.assumptions.domain.inside(*unknowns)
    inner = iterated(kernel.formula, unknowns, inside)
    if not inner.closed or inner.condition is None:
        return None
    condition = inner.throughout([v], inside)
    if condition == S.false:
        return None
    assumptions = kernel.assumptions.requiring(condition)
    constant, integrand = separated(inner.value, [v], assumptions.domain)
    outer = iterated(integrand, [v], assumptions.domain, value=False)
    if outer.condition in (None, S.false):
        return None
    assumptions = assumptions.requiring(outer.condition)
    return ScaleMixture(student, v, density, joint, kernel, inner, constant, outer, assumptions)


def left_standing(
    likelihood: Likelihood, prior: Model, student: Student
) -> tuple[PosteriorKernel, Mass] | None:
    """The integral is at most that with x on the whole line, where its square can be completed."""
    assumptions = _of_unequal_data(likelihood)
    x, unknowns = student.x, prior.variables
    wide = assumptions.on(assumptions.domain.with_ranges({x: Range()}))
    kernel = kernel_of(replace(likelihood, assumptions=wide), prior)
    envelope = integrable_envelope(kernel.formula, unknowns, kernel.assumptions.domain)
    if envelope is None:
        return None
    domain = kernel.assumptions.domain.with_ranges({x: assumptions.domain[x]})
    kernel = replace(kernel, assumptions=assumptions.on(domain))
    value = replace(prior, domain=domain).total(kernel.formula)
    integral = Iterated((), value, S.true, envelope=envelope)
    return kernel, Mass(integral, value, Grounds.INTEGRAL, kernel.assumptions)


def _of_unequal_data(likelihood: Likelihood) -> Assumptions:
    """A symbolic sample whose values are all equal would need cases of its own."""
    if not isinstance(likelihood, SampleLikelihood):
        return likelihood.assumptions
    return likelihood.assumptions.requiring(sp.And(*(gap > 0 for gap in likelihood.spreads)))


def _as_student(factor: Factor, domain: Domain) -> Student | None:
    """It may be truncated."""
    x, *others = factor.variables
    where = domain[x]
    is_tied = any(x in domain[other].symbols for other in domain.ranges)
    if others or not factor.is_named or where.integer or where.atoms or is_tied:
        return None
    if not any(base.is_Add for base in powers(factor.density, domain).exponents):
        return None
    member = recognise(factor.density, x, domain.with_ranges({x: Range()}), _HEAVY_TAILED)
    if member is None or member.name not in _HEAVY_TAILED:
        return None
    *degrees, centre, scale = member.params.values()
    return Student(factor, degrees[0] if degrees else S.One, centre, scale)


def _normal(student: Student, v: Symbol) -> Expr:
    exponent = -((student.x - student.centre) ** 2) / (2 * v * student.scale**2)
    return build(sp.exp, exponent) / (student.scale * sp.sqrt(2 * sp.pi * v))


def _weight(student: Student, v: Symbol) -> Expr:
    half = student.degrees / 2
    return power(half, half) / build(sp.gamma, half) * power(v, -half - 1) * sp.exp(-half / v)
