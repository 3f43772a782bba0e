"""The verb `expect`."""

from typing import Any

from symprior.calculus.integrals.expectations import expectation
from symprior.core import limits
from symprior.core.assumptions import Assumptions
from symprior.core.errors import UndecidedError
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source
from symprior.verbs.common.normalising import normalise
from symprior.verbs.common.running import run
from symprior.verbs.expectation.definitions import of_expectation
from symprior.verbs.expectation.question import read_question
from symprior.verbs.expectation.steps.expectations import narrate_expectation


def expect(
    formula: Any, model: Source, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """The expectation of a formula, with the conditions under which it exists.

    Parameters
    ----------
    formula : str or sympy.Expr
        A function of the model's variables. Ranges for any further symbols follow it, as in
        ``"exp(t x); t in R"``.
    model : str, Derivation, Distribution or a list of them
        A density, which is normalised first, or an earlier result. Those in a list are independent.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the expectation, which stays an integral or a sum if no closed form is
        found. Its ``conditions`` say when that exists.

    Raises
    ------
    NotationError
        If the input cannot be read.
    ImproperError
        If the expectation never exists, or the density has infinite mass.
    UndecidedError
        If it is not known whether the expectation exists, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    probability : The probability of an event.

    Examples
    --------
    Student's t has a variance only with more than two degrees of freedom.

    >>> from symprior import expect
    >>> variance = expect("x^2", "x ~ StudentT(nu)")
    >>> variance.result, variance.conditions
    (nu/(nu - 2), nu > 2)
    """
    return run(lambda: _expect(formula, model), timeout, check)


def _expect(formula: Any, source: Source) -> Derivation:
    question = read_question(formula, source)
    body = question.formula()
    normalisation = normalise(question.model, Assumptions(question.model.domain))
    result = expectation(body, normalisation.model, normalisation.assumptions)
    (expected,) = result.each
    if expected.doubt:
        raise UndecidedError(
            f"It could not be decided whether this expectation exists. {expected.doubt}"
        )
    page = narrate_expectation(body, result, normalisation, question.conventions)
    derivation = Derivation(page.title, page.work, expected.value, page.headline)
    return derivation.defined_by(of_expectation, body, question.model)
