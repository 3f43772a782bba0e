"""The integral of an indexed kernel, found with plain symbols in place of its sums.

A sum that holds the variable has no stand-in. The integral then stays open, but may still be seen
to converge: each such sum is expanded term by term at the ends of the range, and must have no
singularity in between.
"""

import re
from collections.abc import Collection, Sequence

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.continuity import singularities
from symprior.calculus.equations.regions import confined
from symprior.calculus.integrals.convergence import convergence
from symprior.calculus.integrals.integration import Integrated
from symprior.calculus.integrals.iterated import Iterated, Stage, iterated
from symprior.calculus.integrals.methods import Rule
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Abbreviation, Over, free
from symprior.core.parts import is_open, split, subexpressions
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.signs import ZERO
from symprior.core.stand_ins import StandIns
from symprior.core.typed_form import typed
from symprior.results.indexed.verdict import Verdict

_MOST_EXPANDED = 3  # abbreviations that hold the variable


@record
class Region:
    """A kernel on the ranges that some tests leave to its variables."""

    variables: tuple[Symbol, ...]
    kernel: Expr
    plain: StandIns
    integrand: Model  # in the stand-ins
    around: Domain  # of the other symbols
    room: Boolean  # what the other symbols need for the ranges not to be empty

    @property
    def ranges(self) -> dict[Symbol, Range]:
        pairs = zip(self.variables, self.integrand.variables, strict=True)
        return {x: self.plain.restored_range(self.integrand.domain[name]) for x, name in pairs}

    @property
    def domain(self) -> Domain:
        return self.around.with_ranges(self.ranges)

    @property
    def is_finite(self) -> bool:
        """Whether it has only so many points."""
        return all(r.integer and not r.length.is_infinite for r in self.ranges.values())

    @property
    def has_formula(self) -> bool:
        """Whether the calculus can see all that depends on the variables."""
        _, varying = split(self.integrand.density, *self.integrand.variables)
        return not self.plain.keeps_sums and not is_open(varying)

    def total(self, body: Expr) -> Expr:
        ranges = self.ranges
        order = sorted(ranges, key=lambda x: -len(ranges[x].symbols & set(ranges)))
        for x in order:
            body = ranges[x].total(body, x)
        return body


@record
class Integration:
    region: Region
    integral: Iterated  # in the stand-ins

    @staticmethod
    def standing(region: Region) -> "Integration":
        """With nothing known of it."""
        model = region.integrand
        return Integration(region, Iterated((), model.total(model.density), None))

    @property
    def is_closed(self) -> bool:
        return self.integral.closed and not is_open(self.integral.value)

    @property
    def value(self) -> Expr:
        if not self.is_closed:
            return self.region.total(self.region.kernel)
        return self.region.plain.restored(self.integral.value)

    @property
    def condition(self) -> Boolean | None:
        """For the value to hold. Under a doubt, it may be finite elsewhere too."""
        condition = self.integral.condition
        if condition is None or (condition == S.false and self.integral.doubt):
            return None
        return self.region.plain.restored(condition)

    @property
    def verdict(self) -> Verdict:
        """On its being finite, whether or not the value holds."""
        if self.condition is None:
            return Verdict()
        if not self.integral.doubt:
            return Verdict.exactly(self.condition)
        first, *others = self.integral.stages
        if others or first.result.argument is None:
            return Verdict(self.condition)
        return Verdict.exactly(self.region.plain.restored(first.result.argument.condition))

    def throughout(self, unknowns: Collection[Symbol]) -> Boolean | None:
        """The condition for it to be finite at almost every value of the other unknowns."""
        condition = self.integral.condition
        if condition is None:
            return None
        meanings = self.region.plain.meanings
        held = [s for s in free(condition) if not free(meanings[s]).isdisjoint(unknowns)]
        if not held:
            return self.condition
        if not all(meanings[s].is_Symbol for s in held):
            return None
        domain = self.region.integrand.domain
        try:
            return self.region.plain.restored(
                self.integral.throughout(domain.ordered(held), domain)
            )
        except UndecidedError:
            return None

    def culprit(self) -> str:
        """In the model's own symbols."""
        meanings = {name.name: typed(node) for name, node in self.region.plain.meanings.items()}
        return re.sub(r"\w+", lambda word: meanings.get(word[0], word[0]), self.integral.culprit())


def region_of(
    kernel: Expr, variables: Sequence[Symbol], tests: Sequence[Boolean], domain: Domain
) -> Region:
    plain = StandIns(domain, variables)
    density = plain(kernel)
    bounds = list(map(plain, tests))
    names = list(plain.variables)
    cut, room = confined(names, bounds, plain.domain)
    integrand = Model.of(names, density, cut)
    return Region(tuple(variables), kernel, plain, integrand, domain, plain.restored(room))


def integral_of(region: Region, *, exists: bool = False, value: bool = True) -> Integration:
    """If it `exists`, no argument for its convergence is sought."""
    model = region.integrand
    names = list(model.variables)
    if region.has_formula:
        integral = iterated(model.density, names, model.domain, exists=exists, value=value)
    elif exists or region.is_finite:
        integral = Iterated((), model.total(model.density), S.true)
    else:
        integral = _by_growth(model)
    return Integration(region, integral)


def _by_growth(model: Model) -> Iterated:
    whole = model.total(model.density)
    x, *others = model.variables
    if others:
        return Iterated((), whole, None, "Its sums hold several unknowns.")
    names = [name for name in subexpressions(model.density, Abbreviation) if x in free(name)]
    if len(names) > _MOST_EXPANDED:
        return Iterated((), whole, None, "Its sums are nested too deeply to be expanded.")
    try:
        _require_no_singularity(model.density, x, model.domain.inside(x))
        argument = convergence(model.density, x, model.domain)
    except UndecidedError as error:
        return Iterated((), whole, None, str(error))
    result = Integrated(whole, argument.condition, Rule.NONE_FOUND, argument=argument)
    return Iterated(
        (Stage(x, model.density, model.domain, result, whole),), whole, result.condition
    )


def _require_no_singularity(kernel: Expr, x: Symbol, inside: Domain) -> None:
    """One within a sum would lie at a different place for each term."""
    for node in subexpressions(kernel, Over):
        risky = [p.base for p in subexpressions(node, sp.Pow) if not inside.nonnegative(p.exp)]
        for quantity in (*risky, *singularities(node.body)):
            if x in free(quantity) and inside.signs(quantity) & ZERO:
                raise UndecidedError(f"{typed(quantity)} may be 0 within the range of {x}.")
