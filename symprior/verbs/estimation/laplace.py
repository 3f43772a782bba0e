"""The verb `laplace`."""

from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp
from sympy import Basic, S

from symprior.checking.report import Finding
from symprior.checking.steps import QUICK
from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices
from symprior.verbs.common.running import run
from symprior.verbs.estimation.approximation import APPROXIMATE, approximate
from symprior.verbs.estimation.definitions import Joint, of_maximum
from symprior.verbs.estimation.normal import as_fractions
from symprior.verbs.estimation.result import NOT_GLOBAL, SEVERAL_MODES, Claim, Estimation
from symprior.verbs.estimation.steps.approximation import narrate_approximation
from symprior.verbs.updating.problem import read_problem


def laplace(
    likelihood: Source,
    prior: Source,
    data: Any = None,
    *,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The normal approximation to a posterior, at its mode.

    Parameters
    ----------
    likelihood, prior, data
        As for `posterior`. The prior may be ``"jeffreys"`` or ``"reference"``.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the normal density, and its ``distribution`` is a Normal or a
        MultivariateNormal. Its ``quantities`` have the ``"mode"``, the ``"curvature"``, any
        ``"other modes"``, and ``"is global"``, which is False if the mode is only the highest
        that was found. A proper prior gives the ``"approximate marginal likelihood"``, with the
        exact ``"marginal likelihood"`` where that is known.

    Raises
    ------
    NotationError
        If the input cannot be read, or the data are impossible under the model.
    ImproperError
        If the posterior has infinite mass.
    NonRegularError
        If the mode is on an edge or at a kink, or the density is unbounded.
    UndecidedError
        If no mode with a positive curvature is found, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    posterior : The exact density.
    mle : The maximum of the likelihood alone.

    Examples
    --------
    >>> from symprior import laplace
    >>> counts = laplace("y ~ Poisson(r)", "r ~ Gamma(2, 1)", [3, 0, 5])
    >>> counts.distribution
    Normal(mean=9/4, sd=3/4)
    >>> counts.number(4, "approximate marginal likelihood"), counts.number(4, "marginal likelihood")
    ('0.0004762', '0.0004807')
    """
    if has_matrices(likelihood, prior):
        from symprior.verbs.estimation.with_matrices import matrix_laplace

        return run(lambda: matrix_laplace(likelihood, prior, data), timeout, check)
    return run(lambda: _laplace(likelihood, prior, data), timeout, check)


def _laplace(likelihood: Source, prior: Source, data: Any) -> Derivation:
    problem = read_problem(likelihood, prior, data, None, censored=True)
    approximation = approximate(problem)
    maximum, law = approximation.maximum, approximation.law
    page, summary = narrate_approximation(approximation)
    notes = ["approximately"]
    notes += [SEVERAL_MODES] * bool(maximum.others) + [NOT_GLOBAL] * (not maximum.is_global)
    claims: list[Claim] = [partial(_of_approximation, Joint.of(maximum.objective)), _of_density]
    if approximation.posterior and approximation.exact_evidence is not None:
        claims.append(partial(_of_posterior, approximation.posterior))
    return Estimation(
        page.title,
        page.work,
        law.model.density,
        page.headline,
        law.model.variables,
        law,
        approximation.quantities,
        digits=approximation.solution.digits,
        summary=summary,
        notes=tuple(notes),
        claims=claims,
    )


def _moments(derivation: Estimation) -> tuple[Basic, Basic]:
    member = derivation.distribution.member
    assert member is not None
    mean, spread = map(as_fractions, member.params.values())
    return mean, spread**2 if member.name == "Normal" else spread


def _of_approximation(joint: Joint, derivation: Estimation) -> list[Finding]:
    evidence = derivation.extras.get(APPROXIMATE)
    return of_maximum(joint, derivation.work.assumptions, *_moments(derivation), evidence)


def _of_density(derivation: Estimation) -> list[Finding]:
    """For the normal density itself, Laplace's method gives its moments and its mass exactly."""
    model = derivation.distribution.model
    own = Joint(model.variables, model, sp.Tuple(derivation.value), None)
    findings = of_maximum(own, derivation.work.assumptions, *_moments(derivation), S.One)
    return [replace(each, subject=f"the normal density: {each.subject}") for each in findings]


def _of_posterior(posterior: Derivation, _: Estimation) -> list[Finding]:
    return posterior.findings(QUICK)
