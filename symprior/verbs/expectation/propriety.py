"""The verb `propriety`."""

from symprior.core import limits
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.running import run
from symprior.verbs.expectation.definitions import of_propriety
from symprior.verbs.expectation.finite_mass import where_finite
from symprior.verbs.expectation.steps.propriety import narrate_propriety


def propriety(
    density: Source, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """The exact condition under which a density has finite mass.

    Parameters
    ----------
    density : str, Derivation, Distribution or a list of them
        A density up to a constant, with its support and the ranges of its symbols, as in
        ``"x ~ x^(a - 1) exp(-x); x > 0; a in R"``.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``result`` is a SymPy condition that holds, within the stated ranges, exactly where the
        mass is finite. It is true for a density that is always proper, and false for one that
        never is.

    Raises
    ------
    NotationError
        If the input cannot be read.
    UndecidedError
        If the growth of the density cannot be settled, or the time runs out.
    CheckError
        If the result fails its check.

    Examples
    --------
    The gamma integral converges for a positive shape, and the harmonic series diverges.

    >>> from symprior import propriety
    >>> propriety("x ~ x^(a - 1) exp(-x); x > 0; a in R").result
    a > 0
    >>> propriety("k ~ 1/k; k in 1..oo").result
    False
    """
    return run(lambda: _propriety(density), timeout, check)


def _propriety(source: Source) -> Derivation:
    (model,) = read(source).models
    result = where_finite(model)
    page = narrate_propriety(result)
    derivation = Derivation(page.title, page.work, result.condition, page.headline)
    if result.proof and result.proof.is_followed:
        return derivation
    return derivation.defined_by(of_propriety, model, result.mass.envelope is not None)
