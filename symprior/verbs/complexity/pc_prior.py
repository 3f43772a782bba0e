"""The verb `pc_prior`."""

from dataclasses import replace
from typing import Any, NamedTuple

from sympy import Basic, Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_finite_real
from symprior.core import limits
from symprior.core.building import bare
from symprior.core.conventions import DECIMALS, Conventions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.nodes import free
from symprior.core.ranges import POSITIVE_REALS
from symprior.core.steps import Phrase, phrase
from symprior.core.symbols import fresh, is_indexed
from symprior.results.derivation import Derivation
from symprior.syntax.formulas import Scope
from symprior.syntax.parser import parse
from symprior.syntax.trees import Tree
from symprior.verbs.common.arguments import Source, chosen, has_matrices, read
from symprior.verbs.common.normalising import as_likelihood
from symprior.verbs.common.running import run
from symprior.verbs.common.steps.page import where
from symprior.verbs.complexity.bases import Base, base_of, from_base, statement_of
from symprior.verbs.complexity.definitions import of_penalised
from symprior.verbs.complexity.distances import Distance, distance_of
from symprior.verbs.complexity.penalised import Rate, penalised
from symprior.verbs.complexity.rates import Belief, fitted, parts_of_belief
from symprior.verbs.complexity.steps import narrate_penalised

_RATE_LETTERS = ("lambda", "kappa", "eta")


class _Found(NamedTuple):
    distance: Distance
    conventions: Conventions
    model_in_words: Phrase


def pc_prior(
    model: Source,
    base: str,
    *,
    rate: Any = None,
    belief: str | None = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The penalised-complexity prior: an exponential prior on the distance √(2 KL) from a base.

    Parameters
    ----------
    model : str, Derivation or Distribution
        The model. Any other parameters are held fixed.
    base : str
        The value of one parameter in the base model, as in ``"rho = 0"`` or ``"nu = oo"``. A base
        inside the range has half of the mass on each side. A base that is infinitely far, such as
        ``"sigma = 0"``, gives the distance by the leading order, without its constant factor.
    rate : number or str, optional
        The rate of the exponential, or a name for it. By default it is the symbol λ.
    belief : str, optional
        The probability of being far from the base, or near it, as in ``"P(sigma > 1) = 0.01"``. It
        fixes the rate. Ranges for any symbols follow it.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the density, and its ``quantities`` are the distance and the rate.

    Raises
    ------
    NotationError
        If the input cannot be read, the base is outside the range, or no rate fits the belief.
    ImproperError
        If no finite distance measures how far the base is.
    UndecidedError
        If the distance is not shown to be monotone on each side, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    kl : The divergence.

    Examples
    --------
    >>> from symprior import pc_prior
    >>> pc_prior("x ~ Normal(0, sigma)", "sigma = 0").distribution
    Exponential(rate=lambda)
    >>> pc_prior("x ~ Normal(mu, 1)", "mu = 0", rate=2).distribution
    Laplace(location=0, scale=1/2)
    """
    return run(lambda: _pc_prior(model, base, rate, belief), timeout, check)


def _pc_prior(source: Source, base_text: Any, rate: Any, belief_text: Any) -> Derivation:
    if rate is not None and belief_text is not None:
        raise NotationError("Give the rate or a belief that fixes it, and not both.")
    statement, of_base = statement_of(base_text)
    event, chance, ranges = (
        (None, None, []) if belief_text is None else parts_of_belief(belief_text)
    )
    find = _of_matrices if has_matrices(source) else _of_scalars
    distance, conventions, in_words = find(source, statement, [*of_base, *ranges])
    domain = distance.assumptions.domain
    if event is not None and chance is not None:
        scope = Scope.of(domain, conventions)
        value = _formula(chance, domain, conventions)
        belief = Belief(scope.condition(scope.spelling(event)), value, str(chance))
        _require_ranged(belief.event, domain)
        symbol = fresh(_RATE_LETTERS, domain.ranges)
        fit = fitted(belief, distance, symbol)
        given = Rate(symbol, fit.rate, fit)
    else:
        given, distance = _given_rate(rate, distance)
    is_rounded = given.fit is not None and not given.fit.is_exact
    if is_rounded or any(sign in f"{base_text}{rate}" for sign in ".%"):
        conventions |= DECIMALS
    prior = penalised(distance, given, conventions)
    return narrate_penalised(prior, in_words, conventions).defined_by(of_penalised, prior)


def _of_scalars(source: Source, statement: Tree, ranges: list[Tree]) -> _Found:
    (model,) = read(source, ranges=ranges, named=str(statement.left)).models
    base = _base(statement, model.parameters, model.domain, model.conventions)
    distance = distance_of(base, from_base(as_likelihood(model).model, base), model.domain)
    return _Found(distance, model.conventions, where(model))


def _of_matrices(source: Source, statement: Tree, ranges: list[Tree]) -> _Found:
    from symprior.verbs.complexity.with_matrices import matrix_from_base
    from symprior.verbs.matrices.sources import read_given

    given = read_given(source, ranges=ranges, named=str(statement.left))
    model, space = given.model, given.model.space
    held = space.symbols_of(*(factor.density for factor in model.factors))
    scalars = [x for x in held if x not in space.letters and x not in model.variables]
    base = _base(statement, scalars, space.domain, model.conventions)
    distance = distance_of(base, matrix_from_base(given, base), space.domain)
    return _Found(distance, model.conventions, phrase(", where ", model.factors[0].statement))


def _base(statement: Tree, among: list[Symbol], domain: Domain, conventions: Conventions) -> Base:
    continuous = [
        p for p in among if not (domain[p].integer or is_indexed(p) or p in domain.definitions)
    ]
    (theta,) = chosen([str(statement.left).replace(" ", "")], continuous, "base")
    return base_of(theta, _formula(statement.right, domain, conventions), domain)


def _formula(tree: Tree, domain: Domain, conventions: Conventions) -> Expr:
    scope = Scope.of(domain, conventions)
    value = scope.formula(scope.spelling(tree), infinite=True)
    _require_ranged(value, domain)
    return value


def _require_ranged(formula: Basic, domain: Domain) -> None:
    for x in domain.ordered(free(formula).difference(domain.ranges)):
        raise NotationError(f"{x} is not in the model. Give it a range, as in '; {x} > 0'.")


def _given_rate(rate: Any, distance: Distance) -> tuple[Rate, Distance]:
    """With a range for the rate's symbol, if that stays in the result."""
    domain = distance.assumptions.domain
    symbol = fresh(_RATE_LETTERS, domain.ranges)
    trees = parse(symbol.name if rate is None else str(rate))
    value: Expr = bare(Scope().formula(trees[0])) if len(trees) == 1 else S.NaN
    if isinstance(value, Symbol) and not is_indexed(value):
        if value in domain.ranges:
            raise NotationError(f"{value} is in the model. Give the rate another name.")
        ranged = distance.assumptions.on(domain.with_ranges({value: POSITIVE_REALS}))
        return Rate(value, value), replace(distance, assumptions=ranged)
    if free(value) or not is_finite_real(value) or not domain.positive(value):
        raise NotationError("The rate must be a positive number, or a name.")
    return Rate(symbol, value), distance
