"""The verb `expect`."""

from typing import Any

from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, has_matrices
from symprior.verbs.common.running import run
from symprior.verbs.expectation.answers import answer
from symprior.verbs.expectation.meanings import of_answer
from symprior.verbs.expectation.operators import Kind
from symprior.verbs.expectation.question import read_question
from symprior.verbs.expectation.steps.answers import narrate_answer


def expect(
    formula: Any, model: Source, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """The expectation of a formula, with the conditions under which it exists.

    Parameters
    ----------
    formula : str or sympy.Expr
        A function of the model's variables. Ranges for any further symbols follow it, as in
        ``"exp(t x); t in R"``. After a bar come the variables, values and events that are given.
        It may hold ``E[...]``, ``P(...)``, ``Var``, ``SD``, ``Cov`` and ``Corr``, and a sample's
        ``xbar``, ``sum(...)``, ``max(...)`` and ``min(...)``. If no variable stands outside the
        operators, the result is the formula's own value.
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
        found. Its ``conditions`` say when that exists. Given a variable, it is a function on that
        variable's support.

    Raises
    ------
    NotationError
        If the input cannot be read, or what is given has probability zero.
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

    A rate, given the count that it led to, and the variance of a sample's mean:

    >>> expect("x | y", "x ~ Gamma(a, b); y ~ Poisson(x)").result
    (a + y)/(b + 1)
    >>> expect("Var(xbar)", "x[i] ~ Poisson(r); i in 1..n").result
    r/n
    """
    if has_matrices(model):
        from symprior.verbs.matrices.expect import matrix_expect

        return run(lambda: matrix_expect(formula, model), timeout, check)
    return run(lambda: _expect(formula, model), timeout, check)


def _expect(formula: Any, source: Source) -> Derivation:
    result = answer(read_question(formula, source, Kind.MEAN))
    page = narrate_answer(result)
    derivation = Derivation(page.title, page.work, result.value, page.headline)
    return derivation.defined_by(of_answer, result)
