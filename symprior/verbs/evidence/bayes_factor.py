"""The verb `bayes_factor`."""

from typing import Any

from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices
from symprior.verbs.common.running import run
from symprior.verbs.evidence.definitions import of_factor
from symprior.verbs.evidence.hypotheses import Sources, read_hypotheses
from symprior.verbs.evidence.quotient import quotient_of
from symprior.verbs.evidence.steps.factor import narrate_factor


def bayes_factor(
    likelihood: Source,
    prior1: Source | None,
    prior0: Source | None,
    data: Any = None,
    *,
    likelihood0: Source | None = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The Bayes factor m₁/m₀: the ratio of the evidences for two models.

    Parameters
    ----------
    likelihood : str, Derivation, Distribution or a list of them
        The model of one observation, as in ``"y ~ Poisson(r)"``, or of a sample, as in
        ``"y[i] ~ Poisson(r); i in 1..n"``.
    prior1, prior0 : str, Derivation, Distribution, a list of them, or None
        The prior of each model, as for `posterior`. ``"p ~ Point(1/2)"`` and ``"p = 1/2"`` fix a
        parameter. None is for a likelihood with no unknown. A typed kernel is normalised.
    data : array_like, mapping, table, str or path, optional
        Independent observations, or their statistics by name, as for `posterior`. Without data,
        the observations stay symbols.
    likelihood0 : str, Derivation, Distribution or a list of them, optional
        The likelihood that goes with `prior0`, if it is another one for the same observations.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is m₁/m₀. Its ``quantities`` have the natural ``"log factor"``, and also
        ``"evidence 1"`` and ``"evidence 0"`` if the priors are proper and the data fix them.

    Raises
    ------
    NotationError
        If the input cannot be read, the likelihoods are not of the same observations, or the data
        are impossible under model 0.
    ImproperError
        If a prior is improper, unless both models have it on the same parameter, or if an evidence
        is infinite.
    UndecidedError
        If no method applies, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    posterior : The density of the unknowns within one model.

    Examples
    --------
    Fifteen heads in twenty tosses favour an unknown bias over a fair coin, by about 3 to 1.

    >>> from symprior import bayes_factor
    >>> coin = bayes_factor("y ~ Binomial(20, p)", "p ~ Uniform(0, 1)", "p = 1/2", data=[15])
    >>> coin.number(4)
    '3.221'
    >>> coin.quantities["evidence 1"]
    1/21
    """
    first = Sources(likelihood, prior1)
    second = Sources(likelihood if likelihood0 is None else likelihood0, prior0)
    if has_matrices(*first, *second):
        from symprior.verbs.evidence.with_matrices import matrix_factor

        return run(lambda: matrix_factor(first, second, data), timeout, check)
    return run(lambda: _bayes_factor(first, second, data), timeout, check)


def _bayes_factor(first: Sources, second: Sources, data: Any) -> Derivation:
    quotient = quotient_of(*read_hypotheses(first, second, data))
    page = narrate_factor(quotient)
    derivation = Derivation(
        page.title, page.work, quotient.value, page.headline, extras=quotient.quantities
    )
    return derivation.defined_by(of_factor, quotient)
