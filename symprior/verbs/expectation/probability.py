"""The verb `probability`."""

from typing import Any

from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source
from symprior.verbs.common.running import run
from symprior.verbs.expectation.answers import answer
from symprior.verbs.expectation.meanings import of_answer
from symprior.verbs.expectation.operators import Kind
from symprior.verbs.expectation.question import read_question
from symprior.verbs.expectation.steps.answers import narrate_answer


def probability(
    event: Any, model: Source, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """The probability of an event such as "y <= 4".

    Parameters
    ----------
    event : str or a SymPy condition
        Comparisons of the model's variables, which ``and`` and ``or`` may join. Ranges for any
        further symbols follow them, as in ``"x < t; t > 0"``. After a bar come the variables,
        values and events that are given. A comparison may hold all that `expect` takes.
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
        If the input cannot be read, the event is undefined on part of the support, or what is
        given has probability zero.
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

    Such a wait has no memory.

    >>> probability("x > s + t | x > s; s > 0; t > 0", "x ~ Exponential(r)").result
    exp(-r*t)
    """
    return run(lambda: _probability(event, model), timeout, check)


def _probability(text: Any, source: Source) -> Derivation:
    result = answer(read_question(text, source, Kind.PROBABILITY))
    page = narrate_answer(result)
    derivation = Derivation(page.title, page.work, result.value, page.headline)
    return derivation.defined_by(of_answer, result)
