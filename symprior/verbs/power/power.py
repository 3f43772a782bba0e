"""The verb `power`."""

from typing import Any

from symprior.core import limits
from symprior.core.digits import rounded
from symprior.core.errors import NotationError
from symprior.core.ranges import POSITIVE_REALS, UNIT_INTERVAL, Range
from symprior.results.derivation import Derivation
from symprior.results.plots import Curve, Picture
from symprior.verbs.common.running import run
from symprior.verbs.power.definitions import of_design, of_retrospective_power
from symprior.verbs.power.design import assess
from symprior.verbs.power.inputs import Argument, read_inputs
from symprior.verbs.power.retrospective import Retrospective, look_back
from symprior.verbs.power.steps.design import narrate_design
from symprior.verbs.power.steps.retrospective import narrate_retrospective

_USUAL_ALPHA = 0.05


def power(
    *,
    alpha: Any = None,
    type2: Any = None,
    prior: Any = None,
    effect: Any = None,
    se: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """What a significant result teaches about power, or the power of a normal design.

    Each input is a number, a symbol, a distribution such as ``"Beta(10, 4)"``, or an earlier
    result. Distributions are independent of each other.

    Parameters
    ----------
    alpha : float, str, Derivation or Distribution, optional
        The Type I error rate, by default a symbol. In a design it cannot be a distribution, and is
        0.05 by default.
    type2 : float, str, Derivation or Distribution, optional
        The Type II error rate β, by default a symbol. A design has none.
    prior : float, str, Derivation or Distribution, optional
        The probability that H₀ is false, by default a symbol. A design needs none.
    effect : float, str, Derivation or Distribution, optional
        The true effect. With `se`, it gives a design: the two-sided test of a normal estimate.
    se : float or str, optional
        The standard error of that estimate.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is the density of power given a significant result, or 1 - β if that is
        fixed. Its ``quantities`` have ``"P(sig)"``, ``"P(H0 false | sig)"``, and summaries of the
        distributions.

        Of a design, the ``result`` is the power, averaged over the effect if that is a
        distribution. Otherwise, unless the effect is 0, the ``quantities`` have the ``"Type S"``
        and ``"Type M"`` errors. With a `prior` they have the two probabilities as well.

    Raises
    ------
    NotationError
        If an input cannot be read or is out of range, or the inputs are of both kinds.
    ImproperError
        If a distribution has infinite mass.
    UndecidedError
        If no method applies, or the time runs out.
    CheckError
        If the result fails its check.

    Examples
    --------
    Of 100 hypotheses, 10 are real effects and 8 of those are found, beside 4.5 false positives.

    >>> from symprior import power
    >>> power(alpha=0.05, type2=0.2, prior=0.1).quantities
    {'P(sig)': 1/8, 'P(H0 false | sig)': 16/25}

    An effect of 2.8 standard errors has a power of 80%.

    >>> power(effect=2.8, se=1).number(2)
    '0.80'
    """

    def derive() -> Derivation:
        if effect is None and se is None:
            return _retrospective(alpha, type2, prior)
        if type2 is not None or effect is None or se is None:
            raise NotationError("Give either type2, or both effect and se.")
        return _design(_USUAL_ALPHA if alpha is None else alpha, effect, se, prior)

    return run(derive, timeout, check)


def _retrospective(alpha: Any, type2: Any, prior: Any) -> Derivation:
    arguments = [
        Argument("alpha", "alpha", alpha, UNIT_INTERVAL),
        Argument("type2", "beta", type2, UNIT_INTERVAL),
        Argument("prior", "theta", prior, UNIT_INTERVAL),
    ]
    inputs = read_inputs(arguments)
    result = look_back(inputs)
    title, work, headline = narrate_retrospective(result)
    quantities = _quantities(result)
    if update := result.update:
        curves = (Curve(update.before, "before"), Curve(update.after, "given a significant result"))
        picture = Picture(curves, name="power")
        derivation = Derivation(
            title, work, result.value, headline, (result.power,), update.after, quantities, picture
        )
    else:
        derivation = Derivation(title, work, result.value, headline, extras=quantities)
    return derivation.defined_by(of_retrospective_power, inputs.symbols, inputs.as_read)


def _quantities(result: Retrospective) -> dict[str, Any]:
    _, beta, _ = result.inputs.symbols
    update = result.update
    quantities: dict[str, Any] = {}
    if update and update.quartiles:
        quantities["prior power quartiles"] = update.quartiles.values
    if result.interval:
        quantities["prior interval"] = result.interval.values
    if update:
        quantities["prior power"] = update.before
        quantities["prior mean power"] = 1 - result.means[beta].value
    quantities["P(sig)"] = result.significance
    quantities["P(H0 false | sig)"] = result.belief
    if result.mean_ratio:
        integral, number = result.mean_ratio
        quantities["prior mean of the ratio"] = integral if number is None else rounded(number)
    if update:
        quantities["mean"] = update.mean
    return quantities


def _design(alpha: Any, effect: Any, se: Any, prior: Any) -> Derivation:
    arguments = [
        Argument("alpha", "alpha", alpha, UNIT_INTERVAL),
        Argument("effect", "delta", effect, Range()),
        Argument("se", "s", se, POSITIVE_REALS),
    ]
    if prior is not None:
        arguments.append(Argument("prior", "theta", prior, UNIT_INTERVAL))
    inputs = read_inputs(arguments)
    design = assess(inputs)
    title, work, headline = narrate_design(design)
    derivation = Derivation(title, work, design.value, headline, extras=design.quantities)
    return derivation.defined_by(of_design, inputs.symbols, inputs.as_read)
