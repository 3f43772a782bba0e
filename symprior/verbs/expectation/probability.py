"""The verb `probability`."""

from typing import Any

from symprior.core import limits
from symprior.core.assumptions import Assumptions
from symprior.core.nodes import indicator
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source
from symprior.verbs.common.normalising import normalise
from symprior.verbs.common.running import run
from symprior.verbs.expectation.definitions import of_expectation
from symprior.verbs.expectation.events import probability_of
from symprior.verbs.expectation.question import read_question
from symprior.verbs.expectation.steps.expectations import narrate_probability


def probability(
    event: Any, model: Source, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """The probability of an event such as "y <= 4".

    Parameters
    ----------
    event : str or a SymPy condition
        Comparisons of the model's variables, which ``and`` and ``or`` may join. Ranges for any
        further symbols follow them, as in ``"x < t; t > 0"``.
    model : str, Derivation, Distribution or a list of them
        A density, which is normalised first, or an earlier result. Those in a list are independent.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the probability, which stays an integral or a sum if no closed form is
        found. Its ``conditions`` say when that holds.

    Raises
    ------
    NotationError
        If the input cannot be read, or the event is undefined on part of the support.
    ImproperError
        If the density has infinite mass.
    UndecidedError
        If no method applies, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    expect : The expectation of a formula.

    Examples
    --------
    Of two exponential waits, each ends first with a chance in proportion to its rate.

    >>> from symprior import probability
    >>> probability("x < y", "x ~ Exponential(a); y ~ Exponential(b)").result
    a/(a + b)
    """
    return run(lambda: _probability(event, model), timeout, check)


def _probability(text: Any, source: Source) -> Derivation:
    question = read_question(text, source)
    event = question.event()
    normalisation = normalise(question.model, Assumptions(question.model.domain))
    question.require_defined(event, normalisation.model)
    result = probability_of(event, normalisation.model, normalisation.assumptions)
    page = narrate_probability(result, normalisation, question.conventions)
    derivation = Derivation(page.title, page.work, result.value, page.headline)
    return derivation.defined_by(of_expectation, indicator(event), question.model)
