"""The verb `fisher`."""

from typing import Any

from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices, read
from symprior.verbs.common.running import run
from symprior.verbs.information.definitions import Scores, of_information
from symprior.verbs.information.matrix import information
from symprior.verbs.information.steps.matrix import narrate_information


def fisher(
    model: Source,
    *,
    wrt: Any = None,
    observed: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The Fisher information: an expression, or a matrix in the order of `wrt`.

    Parameters
    ----------
    model : str, Derivation, Distribution or a list of them
        The model of one observation, as in ``"y ~ Poisson(r)"``, or of a sample, as in
        ``"y[i] ~ Poisson(r); i in 1..n"``.
    wrt : str or list of str, optional
        The parameters, as in ``"mu, sigma"`` or ``"mu, sigma^2"``. By default, all the continuous
        ones, as they were declared.
    observed : str or list of str, optional
        The variables that are observed. The others are integrated out. By default, all are.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the information, in which an entry with no closed form stays an integral
        or a sum. Its ``conditions`` say when that is finite.

    Raises
    ------
    NotationError
        If the model cannot be read, has no continuous parameter, or has a mass other than 1.
    NonRegularError
        If a parameter moves a jump of the density, or an end of the support at which the density
        does not vanish fast enough.
    ImproperError
        If the information is infinite.
    UndecidedError
        If no method applies, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    jeffreys, reference : The priors that follow from the information.

    Examples
    --------
    >>> from symprior import fisher
    >>> fisher("y[i] ~ Poisson(r); i in 1..n").result
    n/r
    >>> fisher("x ~ Normal(mu, sigma)").result.tolist()
    [[sigma**(-2), 0], [0, 2/sigma**2]]
    """
    if has_matrices(model):
        from symprior.verbs.information.blocks.fisher import matrix_fisher

        return run(lambda: matrix_fisher(model, wrt, observed), timeout, check)
    return run(lambda: _fisher(model, wrt, observed), timeout, check)


def _fisher(source: Source, wrt: Any, observed: Any) -> Derivation:
    (model,) = read(source, named=wrt).models
    result = information(model, wrt, observed=observed)
    return narrate_information(result).defined_by(of_information, Scores.of(result))
