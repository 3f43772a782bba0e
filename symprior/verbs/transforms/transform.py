"""The verb `transform`."""

from dataclasses import replace

import sympy as sp

from symprior.core import limits
from symprior.core.assumptions import Assumptions
from symprior.core.model import Model
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices
from symprior.verbs.common.normalising import normalise
from symprior.verbs.common.running import run
from symprior.verbs.common.sample_formulas import require_identical_observations
from symprior.verbs.common.steps.page import Narration
from symprior.verbs.transforms.change import Transformation, change_variables
from symprior.verbs.transforms.definitions import of_transform
from symprior.verbs.transforms.maps import Maps, holds_statistics, read_maps
from symprior.verbs.transforms.sample_definitions import of_final_statistic, of_statistic
from symprior.verbs.transforms.sample_laws import StatisticLaw, through_statistics
from symprior.verbs.transforms.steps.change import narrate_transform, printed_density
from symprior.verbs.transforms.steps.samples import narrate_statistic


def transform(
    density: Source, mapping: str, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """The density of new variables, by a change of variables.

    Parameters
    ----------
    density : str, Derivation, Distribution or a list of them
        The density of the old variables, as in ``"x ~ Gamma(a, 1); y ~ Gamma(b, 1)"``. It is
        normalised first if it is always proper, and otherwise keeps its constant.
    mapping : str
        An equation for each new variable, as in ``"u = x + y; v = x/(x + y)"``, and the ranges of
        any new symbols. The map need not be one to one. With fewer new variables than old, the
        result is their marginal density. For a sample, an equation may hold one of ``max(x[i])``,
        ``min(x[i])``, ``sum(x[i])`` and ``xbar``, or both extremes.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the new density, and its ``distribution`` has the support, and the family
        if there is one. Its ``conditions`` rule out parameters at which the map is constant.

    Raises
    ------
    NotationError
        If the input cannot be read, or the map is constant or not real on the support.
    ImproperError
        If the integral over the variables that are left out diverges.
    UndecidedError
        If the map has no inverse in closed form or is constant on an interval, if no family
        holds a sample's sum, or if the time runs out.
    CheckError
        If the result fails its check.

    Examples
    --------
    The square of a standard normal is χ² with one degree of freedom.

    >>> from symprior import transform
    >>> transform("x ~ Normal(0, 1)", "y = x^2").distribution
    ChiSquared(df=1)

    The rates of independent counts add up.

    >>> transform("x ~ Poisson(1); y ~ Poisson(2)", "s = x + y").distribution
    Poisson(rate=3)

    The first of n exponential waits ends n times as fast.

    >>> transform("x[i] ~ Exponential(r); i in 1..n", "m = min(x[i])").distribution
    Exponential(rate=n*r)
    """
    if has_matrices(density, mapping):
        from symprior.verbs.matrices.transform import matrix_transform

        return run(lambda: matrix_transform(density, mapping), timeout, check)
    return run(lambda: _transform(density, mapping), timeout, check)


def _transform(source: Source, mapping: str) -> Derivation:
    model, maps = read_maps(source, mapping)
    if holds_statistics(maps, model):
        return _of_statistics(model, maps)
    result = change_variables(model, maps)
    return _derivation(model, result, narrate_transform(result))


def _of_statistics(sample: Model, maps: Maps) -> Derivation:
    require_identical_observations(sp.Tuple(*maps.values()), sample)
    normalisation = normalise(sample, Assumptions(sample.domain))
    statistic, change = through_statistics(maps, normalisation.model)
    page = narrate_statistic(normalisation, statistic, change, maps)
    if change:
        derivation = _derivation(statistic.model, change, page)
        return derivation.defined_by(of_statistic, sample, statistic, normalisation.assumptions)
    assert isinstance(statistic, StatisticLaw)
    law = statistic.law
    variables = law.model.variables
    derivation = Derivation(page.title, page.work, law.model.density, page.headline, variables, law)
    return derivation.defined_by(of_final_statistic, sample, statistic)


def _derivation(old: Model, result: Transformation, page: Narration) -> Derivation:
    maps = result.maps
    density = printed_density(result)
    law = replace(result.law, model=result.law.model.with_density(density))
    derivation = Derivation(page.title, page.work, density, page.headline, tuple(maps), law)
    return derivation.defined_by(of_transform, old, maps, result.case_domains)
