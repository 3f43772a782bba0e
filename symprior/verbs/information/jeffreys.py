"""The verb `jeffreys`."""

from typing import Any

from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices, read
from symprior.verbs.common.running import run
from symprior.verbs.information.definitions import Scores, of_independence, of_jeffreys
from symprior.verbs.information.matrix import Information, information
from symprior.verbs.information.priors import by_independence, by_jeffreys_rule
from symprior.verbs.information.steps.matrix import open_page
from symprior.verbs.information.steps.priors import narrate_prior


def jeffreys(
    model: Source,
    *,
    wrt: Any = None,
    independent: bool = False,
    observed: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The prior √det I or, if `independent`, the product of each parameter's own prior.

    Parameters
    ----------
    model : str, Derivation, Distribution or a list of them
        The model of one observation, as in ``"y ~ Poisson(r)"``, or of a sample, as in
        ``"y[i] ~ Poisson(r); i in 1..n"``.
    wrt : str or list of str, optional
        The parameters that the prior is for. By default, all the continuous ones.
    independent : bool, optional
        Whether to treat each parameter by itself, with the others fixed.
    observed : str or list of str, optional
        The variables that are observed. The others are integrated out. By default, all are.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the density, if that is proper and its constant is found, or else the
        kernel. ``distribution.proper`` says whether it is proper.

    Raises
    ------
    NotationError
        If the model cannot be read, has no continuous parameter, or has a mass other than 1.
    NonRegularError
        If the information formula does not apply, or the matrix is singular.
    ImproperError
        If the information is infinite.
    UndecidedError
        If no method applies, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    fisher : The information I.
    reference : A prior that puts the parameter of interest first.

    Examples
    --------
    >>> from symprior import jeffreys
    >>> jeffreys("y ~ Bernoulli(p)").distribution
    Beta(a=1/2, b=1/2)
    >>> jeffreys("x ~ Normal(mu, sigma)", independent=True).result
    1/sigma
    """
    if has_matrices(model):
        from symprior.verbs.information.blocks.jeffreys import matrix_jeffreys

        return run(lambda: matrix_jeffreys(model, wrt, independent, observed), timeout, check)
    return run(lambda: _jeffreys(model, wrt, independent, observed), timeout, check)


def _jeffreys(source: Source, wrt: Any, independent: bool, observed: Any) -> Derivation:
    (model,) = read(source, named=wrt).models
    fisher = information(model, wrt, observed=observed)
    if independent and len(fisher.parameters) > 1:
        return _independence_prior(fisher)
    return jeffreys_prior(fisher)


def jeffreys_prior(fisher: Information) -> Derivation:
    prior = by_jeffreys_rule(fisher)
    return narrate_prior(open_page(fisher), prior).defined_by(of_jeffreys, Scores.of(fisher))


def _independence_prior(fisher: Information) -> Derivation:
    prior = by_independence(fisher)
    derivation = narrate_prior(open_page(fisher), prior)
    return derivation.defined_by(of_independence, Scores.of(fisher), prior.kernel.factors)
