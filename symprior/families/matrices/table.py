"""The families of a vector or a matrix x with k rows. Their arguments are in Stan's order.

    MultivariateNormal(m, V)       det(2πV)^(-1/2) exp(-Q/2),  where Q = (x - m)'V⁻¹(x - m)
    MultivariateStudentT(ν, m, V)  Γ((ν + k)/2)/Γ(ν/2) det(νπV)^(-1/2) (1 + Q/ν)^(-(ν + k)/2)
    Wishart(ν, V)                  det(x)^((ν - k - 1)/2) exp(-tr(V⁻¹x)/2) / (det(2V)^(ν/2) Γₖ(ν/2))
    InverseWishart(ν, V)           det(x)^(-(ν + k + 1)/2) exp(-tr(Vx⁻¹)/2) det(V/2)^(ν/2) / Γₖ(ν/2)
    Dirichlet(a)                   Γ(Σa) Π xⱼ^(aⱼ - 1)/Γ(aⱼ)
    Multinomial(n, p)              n! Π pⱼ^xⱼ/xⱼ!
    DirichletMultinomial(n, a)     n! Γ(Σa)/Γ(n + Σa) Π Γ(xⱼ + aⱼ)/(xⱼ! Γ(aⱼ))

The density of a simplex is that of all its parts but the last, and that of a symmetric matrix is
that of its lower triangle.
"""

from collections.abc import Callable
from enum import Enum

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import content, minus, scaled, times, transposed
from symprior.calculus.matrices.coefficients import factored
from symprior.calculus.matrices.measures import (
    det,
    diagonal,
    entry,
    inverted,
    quadratic,
    total,
    trace,
)
from symprior.core.building import build, power
from symprior.core.matrices import Matrix, MultiGamma
from symprior.core.nodes import Label, ProductOver
from symprior.core.records import record
from symprior.core.symbols import Index
from symprior.syntax.family_names import family_file


class Slot(Enum):
    """What a variable or a parameter is."""

    VECTOR = "vector"
    POSITIVE_VECTOR = "positive vector"
    SIMPLEX = "simplex"
    COUNTS = "counts"
    DEFINITE = "definite"
    POSITIVE = "positive"
    COUNT = "count"


@record
class Moment:
    value: Matrix
    condition: Boolean = S.true


@record
class MatrixMember:
    """A family with its arguments. `index` runs over the entries of its variable."""

    name: str
    arguments: tuple[Expr, ...]
    index: Index

    @property
    def params(self) -> dict[str, Expr]:
        keywords = [words.split()[0] for words in parameters_of(self.name)]
        return dict(zip(keywords, self.arguments, strict=True))

    @property
    def label(self) -> Label:
        return Label.of(self.name, self.arguments)

    @property
    def slot(self) -> Slot:
        return variable_of(self.name)

    @property
    def is_elliptical(self) -> bool:
        """Whether its last two arguments are a location and a scale, which affine maps carry."""
        return self.slot is Slot.VECTOR

    @property
    def is_normal(self) -> bool:
        return self.name == "MultivariateNormal"

    def density(self, x: Matrix) -> Expr:
        return _DENSITIES[self.name](x, self.index, *self.arguments)

    def moments(self) -> tuple[Moment, Moment | None]:
        """The mean, and the covariance of a vector."""
        return _MOMENTS[self.name](self.index, *self.arguments)


def parameters_of(name: str) -> dict[str, Slot]:
    own = family_file("matrices.toml")[name]["parameters"]
    return {words: Slot(slot) for words, slot in own.items()}


def variable_of(name: str) -> Slot:
    return Slot(family_file("matrices.toml")[name]["variable"])


def gamma(z: Expr) -> Expr:
    return build(sp.gamma, z)


def sum_of(vector: Matrix, j: Index) -> Expr:
    return total(entry(vector, j), j, vector.rows)


def product_over(body: Expr, j: Index, size: Expr) -> Expr:
    return ProductOver(body, j, size, S.true)


def _normal(x: Matrix, _: Index, mean: Matrix, covariance: Matrix) -> Expr:
    constant = power(2 * sp.pi, -x.rows / 2) * power(det(covariance), -S.Half)
    return constant * sp.exp(-quadratic(minus(x, mean), inverted(covariance)) / 2)


def _student(x: Matrix, _: Index, nu: Expr, location: Matrix, scale: Matrix) -> Expr:
    k = x.rows
    spread = scaled(nu, scale)
    constant = gamma((nu + k) / 2) / gamma(nu / 2) * power(sp.pi, -k / 2)
    kernel = power(1 + quadratic(minus(x, location), inverted(spread)), -(nu + k) / 2)
    return constant * power(det(spread), -S.Half) * kernel


def wishart_mass(nu: Expr, rate: Matrix) -> Expr:
    """∫ det(x)^((ν - k - 1)/2) exp(-tr(rate x)/2) dx."""
    k = rate.rows
    return power(S(2), nu * k / 2) * MultiGamma(k, nu / 2) * power(det(rate), -nu / 2)


def _wishart(x: Matrix, _: Index, nu: Expr, scale: Matrix) -> Expr:
    rate = inverted(scale)
    kernel = power(det(x), (nu - x.rows - 1) / 2) * sp.exp(-trace(times(rate, x)) / 2)
    return kernel / wishart_mass(nu, rate)


def _inverse_wishart(x: Matrix, _: Index, nu: Expr, scale: Matrix) -> Expr:
    kernel = power(det(x), -(nu + x.rows + 1) / 2) * sp.exp(-trace(times(scale, inverted(x))) / 2)
    return kernel / wishart_mass(nu, scale)


def dirichlet_mass(shapes: Matrix, j: Index) -> Expr:
    """∫ Π xⱼ^(aⱼ - 1) over the simplex."""
    return product_over(gamma(entry(shapes, j)), j, shapes.rows) / gamma(sum_of(shapes, j))


def _dirichlet(x: Matrix, j: Index, shapes: Matrix) -> Expr:
    kernel = product_over(power(entry(x, j), entry(shapes, j) - 1), j, x.rows)
    return kernel / dirichlet_mass(shapes, j)


def _multinomial(x: Matrix, j: Index, n: Expr, chances: Matrix) -> Expr:
    count = entry(x, j)
    each = power(entry(chances, j), count) / build(sp.factorial, count)
    return build(sp.factorial, n) * product_over(each, j, x.rows)


def _dirichlet_multinomial(x: Matrix, j: Index, n: Expr, shapes: Matrix) -> Expr:
    count = entry(x, j)
    each = gamma(count + entry(shapes, j)) / build(sp.factorial, count)
    constant = build(sp.factorial, n) / gamma(n + sum_of(shapes, j))
    return constant * product_over(each, j, x.rows) / dirichlet_mass(shapes, j)


_DENSITIES: dict[str, Callable[..., Expr]] = {
    "MultivariateNormal": _normal,
    "MultivariateStudentT": _student,
    "Wishart": _wishart,
    "InverseWishart": _inverse_wishart,
    "Dirichlet": _dirichlet,
    "Multinomial": _multinomial,
    "DirichletMultinomial": _dirichlet_multinomial,
}

Moments = tuple[Moment, Moment | None]


def _of_student(_: Index, nu: Expr, location: Matrix, scale: Matrix) -> Moments:
    return Moment(location, nu > 1), Moment(scaled(nu / (nu - 2), scale), nu > 2)


def _of_inverse_wishart(_: Index, nu: Expr, scale: Matrix) -> Moments:
    spare = nu - scale.rows - 1
    return Moment(scaled(1 / spare, scale), nu > scale.rows + 1), None


def _of_shares(j: Index, weights: Matrix, whole: Expr, n: Expr, spread: Expr) -> Moments:
    """The mean np and the covariance spread · (diag p - pp'), for p = weights/whole."""
    shares = scaled(1 / whole, weights)
    one_draw = minus(diagonal(entry(shares, j), j, shares.rows), times(shares, transposed(shares)))
    scalar, rest = content(one_draw)
    return Moment(scaled(n, shares)), Moment(scaled(factored(spread * scalar), rest))


def _of_dirichlet(j: Index, shapes: Matrix) -> Moments:
    whole = sum_of(shapes, j)
    return _of_shares(j, shapes, whole, S.One, 1 / (whole + 1))


def _of_dirichlet_multinomial(j: Index, n: Expr, shapes: Matrix) -> Moments:
    whole = sum_of(shapes, j)
    return _of_shares(j, shapes, whole, n, n * (n + whole) / (whole + 1))


_MOMENTS: dict[str, Callable[..., Moments]] = {
    "MultivariateNormal": lambda _, mean, covariance: (Moment(mean), Moment(covariance)),
    "MultivariateStudentT": _of_student,
    "Wishart": lambda _, nu, scale: (Moment(scaled(nu, scale)), None),
    "InverseWishart": _of_inverse_wishart,
    "Dirichlet": _of_dirichlet,
    "Multinomial": lambda j, n, chances: _of_shares(j, chances, S.One, n, n),
    "DirichletMultinomial": _of_dirichlet_multinomial,
}
