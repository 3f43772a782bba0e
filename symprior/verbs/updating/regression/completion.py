"""Writes the squares of the likelihood and the prior as remainder + Σ Pⱼ (bⱼ - centreⱼ)².

Centring takes the intercept out of the sum over the sample:

    Σ (yᵢ - α - βxᵢ)² = Syy - 2β Sxy + β² Sxx + n (α + βx̄ - ȳ)².

A prior's square in α joins the last term, by

    p (α - a)² + q (α - b)² = (p + q) (α - (pa + qb)/(p + q))² + pq/(p + q) · (a - b)².

What is left is Σ G[j, k] bⱼbₖ over the slopes and the number 1. Completing the square in bⱼ gives
Pⱼ = G[j, j], and leaves G[k, l] - G[j, k] G[j, l]/Pⱼ. So each centre holds only later coefficients.

Under a flat prior that is the Gram-Schmidt process on the columns. Each Pⱼ, and the remainder RSS,
is then the sum of squares of one column's residuals on the columns before it.
"""

from itertools import product

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.nodes import free
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.records import record
from symprior.verbs.updating.regression.linear_model import LinearModel, Regressor
from symprior.verbs.updating.regression.prior import ConjugatePrior, Square
from symprior.verbs.updating.regression.statistics import NOT_NEGATIVE, Role, Sums

Gram = dict[tuple[Expr, Expr], Expr]


@record
class Completion:
    squares: tuple[Square, ...]  # in the order of the coefficients
    remainder: Expr
    estimates: dict[Symbol, Symbol]  # where the whole is least
    least: Expr  # the part of the sum over the sample that holds no coefficient
    varying: tuple[Expr, ...]  # and its other terms


def complete(model: LinearModel, prior: ConjugatePrior, sums: Sums) -> Completion:
    if prior.squares:
        return _with_prior(model, prior, sums)
    return _by_least_squares(model, sums)


def _of_the_means(model: LinearModel, sums: Sums) -> list[Square]:
    """n (α + βx̄ - ȳ)², if there is an intercept."""
    if model.intercept is None:
        return []
    weight = sums.total_weight()
    means = {}
    for key, x in _columns(model).items():
        means[key] = x.factor * sums.mean(x.column) + x.shift
    unit = model.regressors[model.intercept].shift
    centre = means.pop(S.One) - sp.Add(*(b * mean for b, mean in means.items()))
    return [Square(model.intercept, weight * unit**2, centre / unit)]


def _columns(model: LinearModel) -> dict[Expr, Regressor]:
    """By what multiplies each in the residual, but for its sign."""
    return {**{b: model.regressors[b] for b in model.slopes}, S.One: model.response}


def _gram(model: LinearModel, sums: Sums, with_response: bool) -> Gram:
    """Of the centred columns. Only `with_response` has it the entry Syy."""
    columns = _columns(model)
    gram = {}
    for (j, first), (k, second) in product(columns.items(), repeat=2):
        if j == k == 1 and not with_response:
            continue
        sign = -1 if (j == 1) != (k == 1) else 1
        gram[j, k] = sign * first.factor * second.factor * sums.product(first.column, second.column)
    return gram


def _without(b: Symbol, gram: Gram, precision: Expr) -> Gram:
    """What completing the square in b leaves."""
    return {
        (j, k): entry - gram[b, j] * gram[b, k] / precision
        for (j, k), entry in gram.items()
        if b not in (j, k)
    }


@record
class _Pivot:
    """The row of the Gram matrix by which a slope was taken out."""

    precision: Expr
    row: dict[Expr, Expr]  # by later slope, and 1


def _pivot(b: Symbol, gram: Gram, precision: Expr) -> _Pivot:
    return _Pivot(precision, {k: entry for (j, k), entry in gram.items() if j == b and k != b})


def _back_substituted(
    of_intercept: list[Square], pivots: dict[Symbol, _Pivot], sums: Sums, suffix: str, role: Role
) -> tuple[list[Square], dict[Symbol, Symbol]]:
    """The squares, and a symbol for each estimate. The last slope's comes first."""
    estimates: dict[Symbol, Symbol] = {}
    squares = []

    def name(b: Symbol, value: Expr) -> None:
        estimates[b] = sums.abbreviation([with_suffix(b, suffix)], value, role, Range())

    for b, pivot in reversed(pivots.items()):
        pulls = [-entry * k.xreplace(estimates) for k, entry in pivot.row.items()]
        name(b, sp.Add(*pulls) / pivot.precision)
        shifts = [entry * (k - estimates[k]) for k, entry in pivot.row.items() if k != 1]
        centre = estimates[b] - sp.Add(*shifts) / pivot.precision
        squares.append(Square(b, pivot.precision, centre))
    for square in of_intercept:
        name(square.coefficient, square.centre.xreplace(estimates))
        squares.append(square)
    return squares[::-1], estimates


def with_suffix(b: Symbol, suffix: str) -> str:
    """An accent goes on the letter, and not on its subscript."""
    if suffix.startswith("_"):
        return f"{b}{suffix}"
    letter, mark, below = b.name.partition("_")
    digits = letter[len(letter.rstrip("0123456789")) :]
    return f"{letter.removesuffix(digits)}{suffix}{digits}{mark}{below}"


def _by_least_squares(model: LinearModel, sums: Sums) -> Completion:
    of_intercept = _of_the_means(model, sums)
    gram = _gram(model, sums, with_response=False)
    columns = _columns(model)
    residuals = {j: x.factor * sums.deviation(x.column) for j, x in columns.items()}
    residuals[S.One] *= -1
    pivots: dict[Symbol, _Pivot] = {}
    for b in model.slopes:
        precision = gram[b, b]
        if pivots:
            x = columns[b]
            earlier = "".join(sums.letters[columns[j].column] for j in pivots)
            name = f"{sums.product_name(x.column, x.column)}_{earlier}"
            squared = x.factor**2
            left = sums.of_squares(
                name, residuals[b] / x.factor, Role.PARTIAL_SPREAD, precision / squared
            )
            precision = squared * left
        pivots[b] = _pivot(b, gram, precision)
        for k, entry in pivots[b].row.items():
            residuals[k] -= entry * residuals[b] / precision
        gram = _without(b, gram, precision)
    squares, estimates = _back_substituted(of_intercept, pivots, sums, "hat", Role.LEAST_SQUARES)
    shown = sums.total(model.residual(estimates) ** 2)
    rss = sums.of_squares("RSS", -residuals[S.One], Role.RESIDUAL_SPREAD, shown)
    varying = tuple(square.formula for square in reversed(squares))
    return Completion(tuple(squares), rss, estimates, rss, varying)


def _with_prior(model: LinearModel, prior: ConjugatePrior, sums: Sums) -> Completion:
    of_the_means = _of_the_means(model, sums)
    of_the_sample = _gram(model, sums, with_response=True)
    share = model.precision / prior.unit
    gram = {place: share * entry for place, entry in of_the_sample.items()}
    for b in model.slopes:
        if square := prior.squares.get(b):
            _add(gram, square.precision, b - square.centre)
    of_intercept = [
        _joined(square._replace(precision=share * square.precision), prior, gram, sums)
        for square in of_the_means
    ]
    pivots: dict[Symbol, _Pivot] = {}
    constant = gram.pop((S.One, S.One))
    for b in model.slopes:
        # A prior's square in b stays whole as the earlier coefficients go.
        where = POSITIVE_REALS if b in prior.squares else NOT_NEGATIVE
        pivots[b] = _pivot(b, gram, _precision_of(b, gram[b, b], where, sums))
        gram = _without(b, gram, pivots[b].precision)
    suffix = "_n" if str(sums.size) == "n" else "_1"
    squares, estimates = _back_substituted(of_intercept, pivots, sums, suffix, Role.CENTRE)
    *earlier, last = model.slopes
    explained = [pivots[b].row[S.One] ** 2 / pivots[b].precision for b in earlier]
    explained.append(pivots[last].precision * estimates[last] ** 2)
    left_over = constant - sp.Add(*explained)
    remainder = sums.abbreviation(["R", "Q"], left_over, Role.REMAINDER, NOT_NEGATIVE)
    least = of_the_sample.pop((S.One, S.One))
    quadratic = sp.Add(*(entry * j * k for (j, k), entry in of_the_sample.items()))
    varying = sorted(sp.Add.make_args(quadratic), key=lambda t: not t.could_extract_minus_sign())
    varying += [square.formula for square in of_the_means]
    return Completion(tuple(squares), remainder, estimates, least, tuple(varying))


def _add(gram: Gram, weight: Expr, line: Expr) -> None:
    """Add weight · line², where the line is linear in the slopes."""
    slopes = {j for j, _ in gram if j != 1}
    parts = {b: line.diff(b) for b in slopes}
    parts[S.One] = line.xreplace(dict.fromkeys(slopes, S.Zero))
    for j, k in gram:
        gram[j, k] += sp.Mul(weight, parts[j], parts[k])


def _joined(of_the_data: Square, prior: ConjugatePrior, gram: Gram, sums: Sums) -> Square:
    """The two squares in the intercept as one. What that leaves is added to the Gram matrix."""
    b, p, a = of_the_data
    if b not in prior.squares:
        return of_the_data
    _, q, c = prior.squares[b]
    precision = _precision_of(b, p + q, POSITIVE_REALS, sums)
    _add(gram, p * q / precision, a - c)
    return Square(b, precision, (p * a + q * c) / precision)


def _precision_of(b: Symbol, value: Expr, where: Range, sums: Sums) -> Expr:
    if value.is_Symbol or not free(value):
        return value
    return sums.abbreviation([f"P_{b}"], value, Role.PRECISION, where)
