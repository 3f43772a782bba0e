"""A Cauchy or Student t prior as a scale mixture of normals:

    x ~ StudentT(ν, m, s)   is   x | v ~ Normal(m, s √v),  v ~ InverseGamma(ν/2, ν/2).

Given v, the integrals over x and the other unknowns may close. One over v is then all that is left,
where there would have been one in several variables.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core.assumptions import Assumptions
from symprior.core.building import build, power
from symprior.core.domain import Domain
from symprior.core.model import Factor, Model
from symprior.core.nodes import DataSum
from symprior.core.ranges import POSITIVE_REALS
from symprior.core.symbols import fresh
from symprior.families.recognition import recognise
from symprior.verbs.updating.likelihood import Likelihood
from symprior.verbs.updating.likelihood.sample import SampleLikelihood
from symprior.verbs.updating.update import PosteriorKernel, kernel_of, separated

_HEAVY_TAILED = ("Cauchy", "StudentT")


class Student(NamedTuple):
    factor: Factor
    degrees: Expr
    centre: Expr
    scale: Expr


@dataclass(frozen=True)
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


def as_scale_mixture(likelihood: Likelihood, prior: Model) -> ScaleMixture | None:
    """None unless it leaves a single integral, and that is known to converge."""
    unknowns = list(prior.variables)
    domain = likelihood.assumptions.domain
    if len(unknowns) < 2 or likelihood.kernel.has(DataSum):
        return None
    students = [_as_student(factor, domain.inside(*unknowns)) for factor in prior.factors]
    student = next(filter(None, students), None)
    if student is None:
        return None
    v = fresh("vwu", domain.ranges)
    assumptions = likelihood.assumptions.on(domain.with_ranges({v: POSITIVE_REALS}))
    if isinstance(likelihood, SampleLikelihood):  # equal observations would need cases of their own
        assumptions = assumptions.requiring(sp.And(*(gap > 0 for gap in likelihood.spreads)))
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


def _as_student(factor: Factor, domain: Domain) -> Student | None:
    x, *others = factor.variables
    is_proper = factor.is_named and factor.family in _HEAVY_TAILED
    if others or not is_proper:
        return None
    member = recognise(factor.density, x, domain, _HEAVY_TAILED)
    if member is None or member.name not in _HEAVY_TAILED:
        return None
    *degrees, centre, scale = member.params.values()
    return Student(factor, degrees[0] if degrees else S.One, centre, scale)


def _normal(student: Student, v: Symbol) -> Expr:
    (x,) = student.factor.variables
    exponent = -((x - student.centre) ** 2) / (2 * v * student.scale**2)
    return build(sp.exp, exponent) / (student.scale * sp.sqrt(2 * sp.pi * v))


def _weight(student: Student, v: Symbol) -> Expr:
    half = student.degrees / 2
    return power(half, half) / build(sp.gamma, half) * power(v, -half - 1) * sp.exp(-half / v)
