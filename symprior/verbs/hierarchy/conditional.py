"""The verbs `conditional` and `marginal`."""

from dataclasses import replace
from typing import Any

from symprior.core import limits
from symprior.core.errors import NotationError
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices
from symprior.verbs.common.running import run
from symprior.verbs.hierarchy.conditioning import condition_on
from symprior.verbs.hierarchy.letters import Letters
from symprior.verbs.hierarchy.models import read_hierarchy
from symprior.verbs.hierarchy.question import observed_in, read_question
from symprior.verbs.hierarchy.steps.results import derivation_of


def conditional(
    target: str,
    model: Source,
    *,
    data: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The density of a variable given others, in a model of any number of levels.

    Parameters
    ----------
    target : str
        A variable such as ``"theta[j]"``, for its full conditional. Or a variable and what it is
        given, as in ``"tau | y"``: all the other variables are then integrated out.
    model : str, Derivation or Distribution
        The distribution of every variable, with the range of each index.
    data : mapping, table, str or path, optional
        Numbers and arrays by name, as for `Distribution.given`.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the density, and its ``conditions`` say when that formula holds.
        ``distribution.proper`` says when it is proper, which may be more often. If no condition is
        found, the result is the kernel, and ``distribution.proper`` is None.

    Raises
    ------
    NotationError
        If the input cannot be read, has a cycle, or has an index that may be out of range.
    ImproperError
        If the density has infinite mass.
    UndecidedError
        If more than one latent variable has no closed integral, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    gibbs : Every full conditional on one page.
    marginal : The density given no other variable.

    Examples
    --------
    Five failures in two years add to the shape and the rate of the second pump's prior.

    >>> from symprior import conditional
    >>> pumps = "x[i] ~ Poisson(r[i] t[i]); r[i] ~ Gamma(1, b); b ~ Gamma(1, 1); i in 1..n"
    >>> law = conditional("r[i]", pumps).distribution
    >>> law.given(x=[0, 5], t=[1, 2], b=3, i=2)
    Gamma(shape=6, rate=5)
    """
    if has_matrices(model):
        from symprior.verbs.matrices.conditional import matrix_conditional

        return run(lambda: matrix_conditional(target, model, data), timeout, check)
    return run(lambda: _conditional(target, model, data), timeout, check)


def marginal(
    target: str,
    model: Source,
    *,
    data: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The density of a variable, with every other variable integrated out.

    Parameters
    ----------
    target : str
        A variable such as ``"y[j]"``, or several.
    model, data, timeout, check
        As for `conditional`. The data may give only symbols that have no distribution.

    Returns
    -------
    Derivation
        As for `conditional`, whose errors it raises too.

    Examples
    --------
    A Poisson count that is thinned stays Poisson.

    >>> from symprior import marginal
    >>> marginal("x", "m ~ Poisson(4); x ~ Binomial(m, 1/2)").distribution
    Poisson(rate=2)
    """
    if has_matrices(model):
        from symprior.verbs.matrices.conditional import matrix_conditional

        return run(
            lambda: matrix_conditional(target, model, data, is_marginal=True), timeout, check
        )
    return run(lambda: _marginal(target, model, data), timeout, check)


def _conditional(target: str, source: Source, data: Any) -> Derivation:
    hierarchy = read_hierarchy(source)
    question = read_question(target, hierarchy, data)
    result = condition_on(hierarchy, question, Letters(hierarchy.model.domain))
    return derivation_of(result, "Full conditional of" if question.given is None else "Density of")


def _marginal(target: str, source: Source, data: Any) -> Derivation:
    hierarchy = read_hierarchy(source)
    question = read_question(target, hierarchy, data)
    if question.given is not None or observed_in(question.known, hierarchy):
        raise NotationError("A marginal is given no variable. Use conditional('x | y', ...).")
    result = condition_on(hierarchy, replace(question, given=()), Letters(hierarchy.model.domain))
    return derivation_of(result, "Marginal density of")
