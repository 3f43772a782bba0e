"""The verb `transform`."""

from dataclasses import replace

from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source
from symprior.verbs.common.running import run
from symprior.verbs.transforms.change import change_variables
from symprior.verbs.transforms.definitions import of_transform
from symprior.verbs.transforms.maps import read_maps
from symprior.verbs.transforms.steps.change import narrate_transform, printed_density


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
        result is their marginal density.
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
        If the map has no inverse in closed form or is constant on an interval, or the time runs
        out.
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
    """
    return run(lambda: _transform(density, mapping), timeout, check)


def _transform(source: Source, mapping: str) -> Derivation:
    model, maps = read_maps(source, mapping)
    result = change_variables(model, maps)
    page = narrate_transform(result)
    density = printed_density(result)
    law = replace(result.law, model=result.law.model.with_density(density))
    derivation = Derivation(page.title, page.work, density, page.headline, tuple(maps), law)
    return derivation.defined_by(of_transform, model, maps, result.case_domains)
