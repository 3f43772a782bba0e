"""The verb `elicit`."""

from functools import lru_cache

from symprior.core import limits
from symprior.core.conventions import DECIMALS
from symprior.core.steps import Work
from symprior.results.derivation import Derivation
from symprior.results.plots import Curve, Picture
from symprior.verbs.common.arguments import Source
from symprior.verbs.common.running import run
from symprior.verbs.elicitation.beliefs import as_float
from symprior.verbs.elicitation.candidates import Candidates, law_at, read_candidates
from symprior.verbs.elicitation.definitions import of_fitted_prior, of_other_solution
from symprior.verbs.elicitation.fit import Fit, fit_to
from symprior.verbs.elicitation.reading import read_beliefs
from symprior.verbs.elicitation.steps import narrate_fit, open_page


def elicit(
    prior: Source,
    beliefs: str,
    *,
    likelihood: Source | None = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The member of a family that meets some beliefs, or comes closest.

    Of several that meet them it takes the most concentrated, and names the others.

    Parameters
    ----------
    prior : str, Derivation or Distribution
        A continuous density in one variable with one or two free parameters, as in
        ``"p ~ Beta(a, b)"``.
    beliefs : str
        At least one for each parameter, such as ``mean = 0.2``, ``sd = 0.1``, ``var = 0.01``,
        ``mode = 0.1``, ``median = 0.1``, ``P(p < 0.25) = 0.9`` or ``95% interval = (0.1, 0.4)``,
        with semicolons between them.
    likelihood : str, Derivation or Distribution, optional
        The model of one observation, as in ``"y ~ Binomial(20, p)"``. Beliefs may then be about
        that observation too, and the result shows what the prior predicts.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the fitted density. Its ``quantities`` have each parameter by name, the
        ``"fitted"`` value of each belief unless the fit is exact, the ``"other solutions"``, and
        with a likelihood the ``"predictive"``. A numerical solution meets its beliefs to ten
        digits.

    Raises
    ------
    NotationError
        If the input cannot be read, or the beliefs contradict each other, are beyond the family,
        or leave a parameter free.
    ImproperError
        If the family has infinite mass.
    UndecidedError
        If no method applies, or the time runs out.
    CheckError
        If the result fails its check.

    Examples
    --------
    A beta with mean m and standard deviation s has a + b = m(1 - m)/s² - 1.

    >>> from symprior import elicit
    >>> elicit("p ~ Beta(a, b)", "mean = 0.2; sd = 0.1").distribution
    Beta(a=3, b=12)

    The distribution function of Beta(2, 1) is p².

    >>> elicit("p ~ Beta(a, b)", "P(p < 0.5) = 0.25; P(p < 0.9) = 0.81").distribution
    Beta(a=2, b=1)
    """
    return run(lambda: _elicit(prior, beliefs, likelihood), timeout, check)


def _elicit(prior: Source, text: str, likelihood: Source | None) -> Derivation:
    if isinstance(prior, str) and isinstance(likelihood, str | None):
        family, opening = _prepared_from_text(prior, likelihood)
    else:
        family, opening = _prepared(prior, likelihood)
    conventions = family.conventions
    if isinstance(text, str) and ("." in text or "%" in text):
        conventions |= DECIMALS
    stated = read_beliefs(text, list(family.models), family.assumptions.domain, conventions)
    fit = fit_to(stated, family)
    page = narrate_fit(opening, fit, conventions)
    derivation = Derivation(
        page.title,
        page.work,
        fit.law.model.density,
        page.headline,
        (family.variable,),
        fit.law,
        fit.quantities,
        _picture(fit),
        digits=fit.digits,
    )
    for other in fit.others:
        models = {x: law_at(model, None, other).model for x, model in family.models.items()}
        derivation.defined_by(of_other_solution, fit.beliefs, models)
    return derivation.defined_by(of_fitted_prior, fit.beliefs, fit.is_compromise)


def _prepared(prior: Source, likelihood: Source | None) -> tuple[Candidates, Work]:
    """All that does not depend on the beliefs, which costs far more than a fit."""
    family = read_candidates(prior, likelihood)
    return family, open_page(family)


_prepared_from_text = lru_cache(maxsize=64)(_prepared)


def _picture(fit: Fit) -> Picture:
    marks = tuple(
        (as_float(place), str(belief.tree).replace("$", ""))
        for belief in fit.beliefs
        if belief.variable == fit.family.variable
        for place in belief.places
    )
    return Picture((Curve(fit.law),), marks)
