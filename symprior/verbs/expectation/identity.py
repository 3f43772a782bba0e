"""The verb `identity`."""

from sympy import S

from symprior.core import limits
from symprior.results.claims.comparison import public_point
from symprior.results.derivation import Derivation
from symprior.verbs.common.running import run
from symprior.verbs.expectation.definitions import of_identity
from symprior.verbs.expectation.equation import read_equation
from symprior.verbs.expectation.judgement import Agreement, judge
from symprior.verbs.expectation.steps.identity import narrate_identity


def identity(
    equation: str, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """Whether an equation holds throughout its stated ranges.

    It is false at a point where the sides differ, where only one has a value, where one is not
    real, or where an integral or a sum diverges. A pole that both sides share is passed over,
    unless it lies at a closed end of a range.

    Parameters
    ----------
    equation : str
        The equation and then the ranges of its symbols, as in ``"sqrt(x^2) = x; x > 0"``. The
        sides may hold integrals, sums and derivatives.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is true or false. If false, its ``counterexample`` is a point at which the
        equation fails. If true, ``quantities["proved"]`` says whether it was proved. Without a
        proof, all that is known is that no counterexample was found.

    Raises
    ------
    NotationError
        If the input cannot be read.
    UndecidedError
        If the sides cannot be evaluated, or the time runs out.
    CheckError
        If the result fails its check.

    Examples
    --------
    The recurrence of the gamma function is proved. A root undoes a square only for x ≥ 0.

    >>> from symprior import identity
    >>> recurrence = identity("Gamma(x + 1) = x Gamma(x); x > 0")
    >>> recurrence.result, recurrence.quantities["proved"]
    (True, True)
    >>> root = identity("sqrt(x^2) = x; x in R")
    >>> root.result, root.counterexample["x"] < 0
    (False, True)
    """
    return run(lambda: _identity(equation), timeout, check)


def _identity(text: str) -> Derivation:
    equation = read_equation(text)
    judgement = judge(equation)
    page = narrate_identity(judgement)
    outcome = judgement.outcome
    counterexample = None
    if not isinstance(outcome, Agreement):
        counterexample = public_point(outcome.values)
    derivation = Derivation(
        page.title,
        page.work,
        S(counterexample is None),
        page.headline,
        extras={"proved": isinstance(outcome, Agreement) and outcome.is_proved},
        counterexample=counterexample,
    )
    return derivation.defined_by(of_identity, *equation.formulas, equation.domain)
