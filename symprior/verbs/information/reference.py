"""The verb `reference`."""

from typing import Any

from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices, read
from symprior.verbs.common.running import run
from symprior.verbs.information.definitions import Scores, of_reference
from symprior.verbs.information.matrix import Information, information
from symprior.verbs.information.priors import by_berger_bernardo
from symprior.verbs.information.steps.matrix import open_page
from symprior.verbs.information.steps.priors import narrate_prior


def reference(
    model: Source,
    *,
    order: Any = None,
    observed: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The Berger-Bernardo prior, with the parameter of interest first in `order`.

    Parameters
    ----------
    model : str, Derivation, Distribution or a list of them
        The model of one observation, as in ``"y ~ Poisson(r)"``, or of a sample, as in
        ``"y[i] ~ Poisson(r); i in 1..n"``.
    order : str or list of str, optional
        The parameters that the prior is for, from the most interesting to the least. By default,
        all the continuous ones, as they were declared.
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
        If the information does not factorise in this order, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    jeffreys : The same prior, if there is one parameter.

    Examples
    --------
    For a normal mean and scale, Jeffreys' rule gives 1/σ², and the reference prior is 1/σ.

    >>> from symprior import reference
    >>> prior = reference("x ~ Normal(mu, sigma)", order="mu, sigma")
    >>> prior.result, prior.distribution.proper
    (1/sigma, False)
    """
    if has_matrices(model):
        from symprior.verbs.information.blocks.jeffreys import matrix_reference

        return run(lambda: matrix_reference(model, order, observed), timeout, check)
    return run(lambda: _reference(model, order, observed), timeout, check)


def _reference(source: Source, order: Any, observed: Any) -> Derivation:
    (model,) = read(source, named=order).models
    return reference_prior(information(model, order, "order", observed))


def reference_prior(fisher: Information) -> Derivation:
    prior = by_berger_bernardo(fisher)
    return narrate_prior(open_page(fisher), prior).defined_by(of_reference, Scores.of(fisher))
