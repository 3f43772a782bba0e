"""The verb `entropy`."""

from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices, read
from symprior.verbs.common.running import run
from symprior.verbs.divergences.definitions import of_log_mean
from symprior.verbs.divergences.log_means import entropy_of
from symprior.verbs.divergences.steps.log_means import narrate_log_mean


def entropy(
    model: Source, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """The entropy -E[log f], in nats. For a continuous variable it is the differential entropy.

    Parameters
    ----------
    model : str, Derivation, Distribution or a list of them
        A density, which is normalised first, or an earlier result. Those in a list are independent.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the entropy, which holds an integral or a sum if no closed form is found.
        Its ``conditions`` say when that is finite.

    Raises
    ------
    NotationError
        If the input cannot be read.
    ImproperError
        If the entropy is always infinite, or the density has infinite mass.
    UndecidedError
        If a continuous variable has point masses, it is not known whether the entropy is finite,
        or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    kl : The divergence of one density from another.

    Examples
    --------
    >>> from symprior import entropy
    >>> entropy("x ~ Exponential(r)").result
    1 - log(r)
    """
    if has_matrices(model):
        from symprior.verbs.divergences.with_matrices import matrix_entropy

        return run(lambda: matrix_entropy(model), timeout, check)
    return run(lambda: _entropy(model), timeout, check)


def _entropy(source: Source) -> Derivation:
    result = entropy_of(*read(source).models)
    return narrate_log_mean(result).defined_by(of_log_mean, result)
