"""The exact condition for a density to have finite mass."""

from sympy import S

from symprior.calculus.algebra.recurrences import simplified
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core import limits
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Label, Shown, Statement, named
from symprior.core.steps import Work, phrase
from symprior.core.symbols import fresh
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.running import run
from symprior.verbs.common.steps.integrals import write_integral
from symprior.verbs.common.steps.page import introduce
from symprior.verbs.expectation.definitions import of_propriety
from symprior.verbs.transforms.several_variables import change_several


def propriety(
    density: Source, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """A condition on the symbols that is true exactly where the total mass is finite."""
    return run(lambda: _propriety(density), timeout, check)


def _propriety(source: Source) -> Derivation:
    (model,) = read(source).models
    work = Work(model.domain, model.conventions)
    density = introduce(work, model, "k", given=())
    mass = iterated(model.density, list(model.variables), model.domain, value=False)
    if (mass.condition is None or mass.doubt) and (
        changed := _in_other_variables(model, density, work)
    ):
        work, density, mass = changed
    if mass.condition is None or mass.doubt:
        raise UndecidedError(f"Propriety could not be decided. {mass.doubt}")
    write_integral(work, mass, density, values=False)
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
    ).defined_by(of_propriety, model, mass.envelope is not None)


def _in_other_variables(
    model: Model, density: Shown, work: Work
) -> tuple[Work, Shown, Iterated] | None:
    """Two positive variables may come apart as a total and a share, or through their ratio."""
    domain = model.domain
    if len(model.variables) != 2 or any(
        domain[x].integer or domain[x].lower != 0 for x in model.variables
    ):
        return None
    (x, y), m, s = model.variables, fresh("mwv", domain.ranges), fresh("stu", domain.ranges)
    for maps in ({m: x / (x + y), s: x + y}, {s: y / x, x: x}):
        trial = work.fork()
        trial.add_variables(maps)
        trial.remark("Put ", [Statement.of(v, "=", g) for v, g in maps.items() if v != g], ".")
        try:
            new = change_several(model, density, maps, "h", trial)
        except UndecidedError:
            continue
        kernel = simplified(new.density, new.domain).expr  # B(a + 1, b)/B(a, b) is rational
        trial.audit(new.density, kernel)
        mass = iterated(kernel, list(maps), new.domain, value=False)
        if mass.condition is not None and not mass.doubt:
            return trial, named("h", kernel, maps), mass
    return None
