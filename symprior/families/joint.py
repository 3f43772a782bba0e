"""The families of several variables, and those of several classes.

    Dirichlet         Γ(Σ aₖ) Π pₖ^(aₖ - 1) / Γ(aₖ),  where Σ pₖ = 1
    Multinomial       n! Π pₖ^yₖ / yₖ!,  where Σ yₖ = n
    Categorical       pₖ at x = k, from k = 1
    BivariateNormal   exp(-(u² - 2ρuv + v²) / (2(1 - ρ²))) / (2π σ₁ σ₂ √(1 - ρ²)),  in standard u, v
    NormalGamma       μ | τ ~ Normal(m, var=1/(nτ)) and τ ~ Gamma, or the same in σ² = 1/τ

In the first two the parts split a whole. The last part is what the others leave, so it is no
variable, and each of the others runs from 0 to what the earlier ones leave.
"""

from collections.abc import Sequence

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.normal_form import flat, powers
from symprior.calculus.algebra.products import separate
from symprior.calculus.algebra.tidy import tidy
from symprior.core.building import build, power
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import Label, free
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.families.members import Member

# Of the two means, the two standard deviations and the correlation.
BIVARIATE_NORMAL_RANGES = (
    Range(),
    Range(),
    POSITIVE_REALS,
    POSITIVE_REALS,
    Range(S.NegativeOne, S.One),
)


def parts_of(whole: Expr, variables: Sequence[Symbol]) -> list[Expr]:
    """The variables, and what they leave of the whole."""
    return [*variables, whole - sp.Add(*variables)]


def simplex(whole: Expr, variables: Sequence[Symbol], integer: bool = False) -> dict[Symbol, Range]:
    """The nested ranges of variables that take parts of a whole."""
    return {
        x: Range(S.Zero, whole - sp.Add(*variables[:k]), integer) for k, x in enumerate(variables)
    }


def dirichlet_density(parts: Sequence[Expr], shapes: Sequence[Expr]) -> Expr:
    constant = build(sp.gamma, sp.Add(*shapes)) / sp.Mul(*(build(sp.gamma, a) for a in shapes))
    return constant * sp.Mul(*(power(p, a - 1) for p, a in zip(parts, shapes, strict=True)))


def multinomial_density(counts: Sequence[Expr], n: Expr, chances: Sequence[Expr]) -> Expr:
    classes = zip(chances, counts, strict=True)
    factors = [power(p, y) / build(sp.factorial, y) for p, y in classes]
    return build(sp.factorial, n) * sp.Mul(*factors)


def categorical_density(x: Symbol, chances: Sequence[Expr]) -> Expr:
    *first, last = chances
    return sp.Piecewise(*((p, sp.Eq(x, k)) for k, p in enumerate(first, 1)), (last, True))


def bivariate_normal_density(x: Symbol, y: Symbol, parameters: Sequence[Expr]) -> Expr:
    mean1, mean2, sd1, sd2, rho = parameters
    u = (x - mean1) / sd1
    v = (y - mean2) / sd2
    kernel = sp.exp(-(u**2 - 2 * rho * u * v + v**2) / (2 * (1 - rho**2)))
    return kernel / (2 * sp.pi * sd1 * sd2 * sp.sqrt(1 - rho**2))


def as_dirichlet(model: Model) -> Member | None:
    """A joint density as a Dirichlet, if it is a product of powers of the parts of a simplex."""
    variables = model.nested
    domain = model.domain
    if not _is_simplex(variables, domain):
        return None
    parts = parts_of(S.One, variables)
    _, kernel = separate(powers(model.density, domain.inside(*variables)), variables)
    if not set(kernel.exponents) <= set(parts):
        return None
    shapes = [flat(kernel.exponents.get(part, S.Zero) + 1, domain) for part in parts]
    if any(free(a) & set(variables) for a in shapes):
        return None
    params = {f"alpha{k}": a for k, a in enumerate(shapes, 1)}
    label = Label.of("Dirichlet", shapes)
    return Member("Dirichlet", params, label, dirichlet_density(parts, shapes))


def _is_simplex(variables: list[Symbol], domain: Domain) -> bool:
    for x, wanted in simplex(S.One, variables).items():
        where = domain[x]
        if where.integer or where.lower != 0 or where.upper.is_infinite:
            return False
        if not is_zero(where.upper - wanted.upper, domain):
            return False
    return True


def normal_gamma(inner: Member, outer: Member, x: Symbol, domain: Domain) -> Member | None:
    """The joint family of a normal and its precision or variance x, which follows `outer`."""
    variances = {"Gamma": 1 / x, "InverseGamma": x}
    if inner.name != "Normal" or outer.name not in variances:
        return None
    count = tidy(variances[outer.name] / inner.params["sd"] ** 2, domain)
    params = {"mean": inner.params["mean"], "n": count, **outer.params}
    if any(x in free(value) for value in params.values()):
        return None
    name = inner.name + outer.name
    return Member(name, params, Label.of(name, params.values()))
