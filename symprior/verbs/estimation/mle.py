"""The verb `mle`."""

from functools import partial
from typing import Any

import sympy as sp
from sympy import Symbol

from symprior.checking.report import Finding
from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices
from symprior.verbs.common.running import run
from symprior.verbs.estimation.concavity import grounds_of
from symprior.verbs.estimation.definitions import Joint, of_equations, of_maximum
from symprior.verbs.estimation.estimate import entry_or_matrix, equations_of, estimate_of, readable
from symprior.verbs.estimation.maximum import Maximum, maximum_of
from symprior.verbs.estimation.objective import objective_of
from symprior.verbs.estimation.problem import read_likelihood
from symprior.verbs.estimation.result import EQUATIONS, NOT_GLOBAL, NOT_UNIQUE, Estimation
from symprior.verbs.estimation.steps.estimate import narrate_equations, narrate_estimate


def mle(
    likelihood: Source,
    data: Any = None,
    *,
    wrt: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The maximum likelihood estimate: an expression, or a column in the order of `wrt`.

    Parameters
    ----------
    likelihood : str, Derivation, Distribution or a list of them
        The model of one observation, as in ``"y ~ Poisson(r)"``, or of a sample, as in
        ``"y[i] ~ Poisson(r); i in 1..n"``.
    data : array_like, mapping, table, str or path, optional
        As for `posterior`. Without data, the observations stay symbols.
    wrt : str or list of str, optional
        The unknowns. By default, the continuous parameters that the data do not give, as declared.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the estimate or, with neither a closed form nor data, the equations for
        it. Its ``quantities`` have each estimate by name, and ``"is global"``, which is False if
        it is only the highest local maximum that was found. A regular model has the asymptotic
        ``"variance"`` and the ``"standard error"``, and data give the ``"log likelihood"``.

    Raises
    ------
    NotationError
        If the input cannot be read, or the data are impossible under the model.
    ImproperError
        If the likelihood is shown to have no maximum.
    NonRegularError
        If a parameter is not identified.
    UndecidedError
        If no maximum is found, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    laplace : The maximum of a posterior, with its normal approximation.

    Examples
    --------
    >>> from symprior import mle
    >>> mle("y[i] ~ Poisson(r); i in 1..n").result
    sum_y/n
    >>> counts = mle("y ~ Poisson(r)", [3, 0, 5, 8])
    >>> counts.result, counts.quantities["standard error"]
    (4, 1)
    """
    if has_matrices(likelihood):
        from symprior.verbs.estimation.with_matrices import matrix_mle

        return run(lambda: matrix_mle(likelihood, data, wrt), timeout, check)
    return run(lambda: _mle(likelihood, data, wrt), timeout, check)


def _mle(likelihood: Source, data: Any, wrt: Any) -> Derivation:
    objective = objective_of(read_likelihood(likelihood, data, wrt), has_prior=False)
    maximum = maximum_of(objective)
    solution = maximum.solution
    if solution is None:
        return _equations(maximum)
    estimate = estimate_of(maximum)
    page, summary = narrate_estimate(estimate)
    column = sp.ImmutableMatrix([readable(value) for value in solution.point.values()])
    notes = [NOT_GLOBAL] * (not maximum.is_global) + [NOT_UNIQUE] * (not estimate.is_unique)
    return Estimation(
        page.title,
        page.work,
        entry_or_matrix(column),
        page.headline,
        extras=estimate.quantities,
        digits=solution.digits,
        summary=summary,
        notes=tuple(notes),
        claims=[partial(_of_estimate, Joint.of(objective), estimate.fisher is None)],
    )


def _of_estimate(joint: Joint, is_curvature: bool, derivation: Estimation) -> list[Finding]:
    variance = derivation.extras.get("variance") if is_curvature else None
    return of_maximum(joint, derivation.work.assumptions, derivation.value, variance)


def _equations(maximum: Maximum) -> Derivation:
    equations = equations_of(maximum)
    page, summary = narrate_equations(maximum, equations, grounds_of(maximum.objective))
    solved = [move.x for move in maximum.moves]
    return Estimation(
        page.title,
        page.work,
        sp.Tuple(*equations) if len(equations) > 1 else equations[0],
        page.headline,
        summary=summary,
        notes=(EQUATIONS,),
        claims=[partial(_of_equations, Joint.of(maximum.objective), solved)],
    )


def _of_equations(joint: Joint, solved: list[Symbol], derivation: Estimation) -> list[Finding]:
    value = derivation.value
    equations = list(value) if isinstance(value, sp.Tuple) else [value]
    return of_equations(joint, derivation.work.assumptions, equations, solved)
