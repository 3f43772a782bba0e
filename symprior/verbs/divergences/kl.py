"""The verb `kl`."""

from symprior.core import limits
from symprior.core.model import Model
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices
from symprior.verbs.common.running import run
from symprior.verbs.divergences.definitions import of_log_mean
from symprior.verbs.divergences.log_means import divergence_of
from symprior.verbs.divergences.rivals import read_rivals
from symprior.verbs.divergences.steps.log_means import narrate_log_mean


def kl(
    p: Source, q: Source, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """The Kullback-Leibler divergence KL(p ‖ q) = E[log p - log q], under p and in nats.

    Parameters
    ----------
    p, q : str, Derivation, Distribution or a list of them
        Two densities of the same variables, each normalised first, or earlier results. They may
        be of different families. A parameter that both name is the same in both.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the divergence, which holds an integral or a sum if no closed form is
        found. Its ``conditions`` say when that is finite.

    Raises
    ------
    NotationError
        If the input cannot be read, or the densities are not of the same variables.
    ImproperError
        If the divergence is always infinite, or a density has infinite mass.
    UndecidedError
        If it is not known whether the divergence is finite, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    entropy : -E[log p].
    pc_prior : A prior on the divergence from a base model.

    Examples
    --------
    >>> from symprior import kl
    >>> kl("x ~ Normal(mu, 1)", "x ~ Normal(0, 1)").result
    mu**2/2
    >>> kl("x ~ Uniform(0, a)", "x ~ Uniform(0, b)").conditions
    b >= a
    """
    if has_matrices(p, q):
        from symprior.verbs.divergences.with_matrices import matrix_kl

        return run(lambda: matrix_kl(p, q), timeout, check)
    return run(lambda: divergence(*read_rivals(p, q)), timeout, check)


def divergence(p: Model, q: Model, letters: tuple[str, str] | None = None) -> Derivation:
    result = divergence_of(p, q)
    return narrate_log_mean(result, letters).defined_by(of_log_mean, result)
