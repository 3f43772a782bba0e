"""The exact condition for a density to have finite mass."""

from sympy import S

from symprior.bayes.mass import show
from symprior.bayes.verb import Source, introduce, read, run
from symprior.calculus.joint import iterated
from symprior.core import limits
from symprior.core.errors import UndecidedError
from symprior.core.nodes import Label, Statement
from symprior.core.steps import Work, phrase
from symprior.derivation import Derivation


def propriety(
    density: Source, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """A condition on the symbols that is true exactly where the total mass is finite."""
    return run(lambda: _propriety(density), timeout, check)


def _propriety(source: Source) -> Derivation:
    (model,) = read(source).models
    work = Work(model.domain)
    kernel = introduce(model, work, "k", given=())
    mass = iterated(model.density, list(model.variables), model.domain, value=False)
    if mass.condition is None or mass.doubt:
        raise UndecidedError(f"Propriety could not be decided. {mass.doubt}")
    show(work, mass, kernel.args[0].args[0].name, values=False)
    verdicts = {S.true: "So the density is proper.", S.false: "So the density is improper."}
    work.remark(
        verdicts.get(mass.condition)
        or phrase("So the density is proper if and only if ", mass.condition, ".")
    )
    return Derivation(
        phrase("Propriety of a density for ", list(model.variables)),
        work,
        mass.condition,
        Statement.of(Label.of("proper"), "⇔", mass.condition),
    )
