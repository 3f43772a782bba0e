"""A two-sided test of a normal estimate: its power, and its errors of sign and magnitude.

The estimate x ~ Normal(δ, s) is significant when |x| > s z, where z = Φ⁻¹(1 - α/2). Then

    power  = P(|x| > s z),
    Type S = P(x has the other sign than δ | sig),
    Type M = E[|x| | sig] / |δ|.

If δ has a law, the density of x is first averaged over it. Power is then called assurance, and the
two errors, which need one true sign, are left out.

The formulas are derived for symbols, and the numbers go in afterwards.
"""

from functools import cached_property
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.integration import integrate
from symprior.core.assumptions import Assumptions
from symprior.core.digits import rounded
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.evaluation.precise.point import Point
from symprior.families.members import Member, member_of
from symprior.verbs.common.averaging import Average, average_over
from symprior.verbs.power.inputs import Inputs, Mean, mean_of

_NEGATIVE_REALS = Range(upper=S.Zero)
_DIGITS = 15


@record
class Estimate:
    """The estimate x, and the test that is made of it."""

    x: Symbol
    z: Symbol
    critical: Expr  # the value of z
    threshold: Expr  # s z
    normal: Member  # given the effect
    average: Average | None  # over the effect, if that has a law
    assumptions: Assumptions  # before that average

    @property
    def density(self) -> Expr:
        if self.average:
            return self.average.law.model.density
        return self.normal.density

    @property
    def tails(self) -> tuple[Range, Range]:
        """Where it is significant."""
        return Range(upper=-self.threshold), Range(self.threshold)


class Errors(NamedTuple):
    """Type S is wrong / power, and Type M is size / (magnitude · power)."""

    wrong: Expr  # the tail on the other side than the effect
    size: Expr  # the integral of |x| over both tails
    magnitude: Expr  # |δ|


@record
class Design:
    inputs: Inputs
    estimate: Estimate
    below: Expr  # the probability of each tail
    above: Expr
    power_assumptions: Assumptions
    errors: Errors | None
    prior: Mean | None  # the probability of an effect, if one was given
    assumptions: Assumptions  # the errors take an effect that is a symbol to be positive

    @property
    def power(self) -> Expr:
        return self.below + self.above

    @property
    def name(self) -> str:
        if self.estimate.average:
            return "assurance"
        return "power"

    @property
    def value(self) -> Expr:
        return self.assumptions.domain.resolve(self.power)

    @property
    def significance(self) -> Expr | None:
        """P(sig), over both hypotheses."""
        if self.prior is None:
            return None
        alpha = self.inputs.symbols[0]
        return self.prior.value * self.power + alpha * (1 - self.prior.value)

    @cached_property
    def quantities(self) -> dict[str, Expr]:
        formulas = {self.name: self.power}
        if errors := self.errors:
            formulas["Type S"] = errors.wrong / self.power
            formulas["Type M"] = errors.size / (errors.magnitude * self.power)
        if self.prior:
            formulas["P(sig)"] = self.significance
            formulas["P(H0 false | sig)"] = self.prior.value * self.power / self.significance
        resolve = self.assumptions.domain.resolve
        return {name: _as_quantity(resolve(formula)) for name, formula in formulas.items()}


def _as_quantity(value: Expr) -> Expr:
    if free(value):
        return value
    return rounded(Point({})(value), _DIGITS)


def assess(inputs: Inputs) -> Design:
    alpha, effect, se, *theta = inputs.symbols
    if alpha in inputs.laws or se in inputs.laws:
        raise NotationError("In a normal design, alpha and se must be numbers or symbols.")
    estimate, general = _estimate(inputs)
    power_assumptions = estimate.assumptions
    if estimate.average:
        power_assumptions = estimate.average.assumptions.on(power_assumptions.domain)
    below, above = _over_the_tails(S.One, estimate, general)
    assumptions = power_assumptions
    errors = None
    if effect not in inputs.laws and assumptions.domain.resolve(effect) != 0:
        if not assumptions.domain[effect].is_point:
            assumptions = assumptions.requiring(effect > 0)
            general = general.assuming(effect > 0)
        low, high = _over_the_tails(estimate.x, estimate, general)
        size = tidy(high - low, general)
        if general.positive(effect):
            errors = Errors(below, size, effect)
        else:
            errors = Errors(above, size, -effect)
    prior = None
    if theta:
        prior = mean_of(theta[0], inputs)
    return Design(inputs, estimate, below, above, power_assumptions, errors, prior, assumptions)


def _estimate(inputs: Inputs) -> tuple[Estimate, Domain]:
    """With the domain that keeps only the signs of the numbers, for the formulas."""
    alpha, effect, se, *_ = inputs.symbols
    domain = inputs.assumptions.domain
    x = fresh("xy", domain.ranges)
    z = fresh("z", domain.ranges)
    critical = sp.sqrt(2) * sp.erfinv(1 - alpha, evaluate=False)
    assumptions = inputs.assumptions.on(domain.with_ranges({x: Range(), z: Range.point(critical)}))
    general = assumptions.domain.with_ranges({z: POSITIVE_REALS, se: POSITIVE_REALS})
    normal = member_of("Normal", [effect, se], x)
    average = None
    if effect in inputs.laws:
        model = Model.of((x,), normal.density, general, normalised=True)
        law = inputs.laws[effect]
        average = average_over(model, law, assumptions.on(general), inputs.conventions)
    else:
        general = general.with_ranges({effect: _side_of(domain[effect])})
    return Estimate(x, z, critical, z * se, normal, average, assumptions), general


def _side_of(effect: Range) -> Range:
    """The half of the line that holds a number, or all of it for 0 and for a symbol."""
    if not effect.is_point or effect.lower == 0:
        return Range()
    if effect.lower > 0:
        return POSITIVE_REALS
    return _NEGATIVE_REALS


def _over_the_tails(weight: Expr, estimate: Estimate, domain: Domain) -> list[Expr]:
    """The integral of weight × density over each tail."""
    x = estimate.x
    integrals = [
        integrate(weight * estimate.density, x, domain.with_ranges({x: tail}), exists=True)
        for tail in estimate.tails
    ]
    return [tidy(integral.value, domain) for integral in integrals]
