"""Holds a named law or a kernel against a derived distribution.

Two laws are the same if they put the same mass on every point, and have the same density almost
everywhere. Masses and densities are compared apart: one formula can stand for either.

A point mass that differs refutes a claim, and so does a density that differs at a point and also
just beside it. Where the supports differ, both densities are extended by 0 and compared on a range
that holds both. It is a proof only if the densities and all the masses are proved equal.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import linear, subexpressions
from symprior.core.public_form import public
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.results.claims.comparison import Comparison, different, equal, unproved
from symprior.results.claims.formulas import Proportion, equality, proportion
from symprior.results.claims.proof import proves_equal


@record
class Measure:
    """A density with its supports. At an atom, its value is the mass there."""

    density: Expr
    supports: dict[Symbol, Range]

    def atoms(self, x: Symbol) -> tuple[Expr, ...]:
        where = self.supports[x]
        if where.is_point:
            return (where.lower,)
        return where.atoms

    def is_lattice(self, x: Symbol) -> bool:
        return self.supports[x].integer and not self.supports[x].is_point

    def mass(self, x: Symbol, place: Expr) -> Expr:
        """What the law puts on x = place: for several variables, a density in the others."""
        if self.is_lattice(x):
            test = sp.And(sp.Eq(sp.floor(place), place), *self.supports[x].conditions(place))
        else:
            test = sp.Or(*(sp.Eq(place, atom) for atom in self.atoms(x)))
        if test == S.false:
            return S.Zero
        return sp.Piecewise((substitute(self.density, {x: place}), test), (0, True))

    @property
    def between_atoms(self) -> Expr:
        if any(where.is_point for where in self.supports.values()):
            return S.Zero
        continuous = {x for x, where in self.supports.items() if not where.integer}
        tests = [t for t in subexpressions(self.density, sp.Eq, sp.Ne) if free(t) & continuous]
        return self.density.xreplace({test: S(isinstance(test, sp.Ne)) for test in tests})

    def masked(self, variables: list[Symbol]) -> Expr:
        """The density between the atoms, and 0 where one of these variables leaves its range."""
        inside = sp.And(*(test for x in variables for test in self.supports[x].conditions(x)))
        return sp.Piecewise((self.between_atoms, inside), (0, True))


def _measure_of(model: Model, domain: Domain) -> Measure:
    return Measure(model.density, {x: domain[x] for x in model.variables})


def compare_law(model: Model, claimed: Measure, domain: Domain, conditions: Boolean) -> Comparison:
    """A named law has mass 1, so it can be proportional only to a result that has not."""
    derived = _measure_of(model, domain)
    if set(claimed.supports) != set(derived.supports):
        return different("the claimed family has other variables than the result.")
    if model.image_of:
        _, image = model.image_of
        claimed_mass = claimed.mass(model.variables[0], image)
        return _on_the_image(model, claimed_mass, domain, conditions, may_scale=False)
    for x in model.variables:
        if derived.is_lattice(x) != claimed.is_lattice(x):
            return _with_one_lattice(x, derived, claimed, domain, conditions)
    moved = [x for x in model.variables if not _same_ends(derived, claimed, x, domain)]
    wide = domain.with_ranges({x: Range(integer=domain[x].integer) for x in moved})
    sides = derived.masked(moved), claimed.masked(moved)
    densities, factor = _densities(*sides, model, wide, conditions, may_scale=not model.normalised)
    if moved and not densities.holds and 0 in (densities.derived, densities.claimed):
        return replace(densities, message=f"the supports differ: {densities.message}")
    return _with_masses(densities, derived, claimed, factor, domain, conditions)


def _with_one_lattice(
    x: Symbol, derived: Measure, claimed: Measure, domain: Domain, conditions: Boolean
) -> Comparison:
    """For a variable that runs over whole numbers in just one of the laws."""
    if derived.is_lattice(x):
        other = claimed
        kinds = "continuous in it, and a whole number"
    else:
        other = derived
        kinds = "a whole number in it, and continuous"
    if other.between_atoms != 0:
        return different(f"the claimed family has another support: {x} is {kinds} in the result.")
    # All of the mass is on the other's atoms, so nothing is left if they agree.
    return _with_masses(equal(proved=True), derived, claimed, S.One, domain, conditions)


def compare_kernel(model: Model, kernel: Expr, domain: Domain, conditions: Boolean) -> Comparison:
    """A formula has the result's support, unless its own cases reach beyond that."""
    if model.image_of:
        _, image = model.image_of
        claimed_mass = substitute(kernel, {model.variables[0]: image})
        return _on_the_image(model, claimed_mass, domain, conditions, may_scale=True)
    derived = _measure_of(model, domain)
    if any(domain[x].is_point for x in model.variables):
        return proportion(model.density, kernel, domain, conditions, model.variables).comparison
    reach = {x: _reach(kernel, x, domain) for x in model.variables}
    moved = [x for x in model.variables if reach[x] != domain[x].interior]
    wide = domain.with_ranges({x: reach[x] for x in moved})
    sides = derived.masked(moved), replace(derived, density=kernel).between_atoms
    densities, factor = _densities(*sides, model, wide, conditions, may_scale=True)
    supports = {}
    for x in model.variables:
        atoms = _stated_atoms(kernel, x, domain)
        if factor == 1:  # the result's own formula may have no case for a mass
            atoms += domain[x].atoms
        supports[x] = replace(domain[x], atoms=atoms)
    return _with_masses(densities, derived, Measure(kernel, supports), factor, domain, conditions)


def _densities(
    derived: Expr, claimed: Expr, model: Model, domain: Domain, conditions: Boolean, may_scale: bool
) -> Proportion:
    spread = tuple(x for x in model.variables if not domain[x].integer)
    inside = domain.with_ranges({x: domain[x].interior for x in spread if not domain[x].is_point})
    if may_scale:
        return proportion(derived, claimed, inside, conditions, model.variables, spread)
    return Proportion(equality(derived, claimed, inside, conditions, spread))


def _with_masses(
    densities: Comparison,
    derived: Measure,
    claimed: Measure,
    factor: Expr,
    domain: Domain,
    conditions: Boolean,
) -> Comparison:
    """What was found for the densities, unless the point masses say otherwise."""
    for x in derived.supports:
        for atom in dict.fromkeys(derived.atoms(x) + claimed.atoms(x)):
            name = f"mass at {x} = {typed(atom)}"
            words = (f"result's {name}", "claim's")
            if factor != 1:
                words = (f"result's {name}, scaled as the claim is,", "claim's")
            sides = factor * derived.mass(x, atom), claimed.mass(x, atom)
            masses = equality(*sides, domain, conditions, words=words)
            if not masses.holds:
                return replace(masses, point={x.name: public(atom), **(masses.point or {})})
            if densities.holds and not masses.proved:
                densities = unproved(densities)
    return densities


def _on_the_image(
    model: Model, claimed: Expr, domain: Domain, conditions: Boolean, may_scale: bool
) -> Comparison:
    """For a variable with scattered values: compare at the whole numbers that they come from."""
    assert model.image_of is not None
    (y,) = model.variables
    source, image = model.image_of
    domain = domain.with_ranges({k: source.domain[k] for k in source.variables})
    derived = substitute(model.density, {y: image})
    return _densities(derived, claimed, source, domain, conditions, may_scale).comparison


def _same_ends(derived: Measure, claimed: Measure, x: Symbol, domain: Domain) -> bool:
    first, second = derived.supports[x], claimed.supports[x]
    for a, b in ((first.lower, second.lower), (first.upper, second.upper)):
        if a != b and (a.is_infinite or b.is_infinite or not proves_equal(a, b, domain)):
            return False
    return True


def _edges(kernel: Expr, x: Symbol, *kinds: type) -> list[Expr]:
    """The values of x that comparisons of these kinds in the kernel name."""
    lines = (linear(test.lhs - test.rhs, x) for test in subexpressions(kernel, *kinds))
    return [-intercept / slope for intercept, slope in filter(None, lines)]


def _reach(kernel: Expr, x: Symbol, domain: Domain) -> Range:
    """The range of x, widened to where the kernel says that its support ends."""
    where = domain[x].interior
    cases = [value for node in subexpressions(kernel, sp.Piecewise) for value, _ in node.args]
    if 0 not in cases:
        return where
    for edge in _edges(kernel, x, sp.Rel):
        if any(x in domain.ancestors(s) for s in free(edge)):
            continue
        if where.integer and not domain.is_integer(edge):
            continue
        if not where.lower.is_infinite and domain.positive(where.lower - edge):
            where = replace(where, lower=edge)
        if not where.upper.is_infinite and domain.positive(edge - where.upper):
            where = replace(where, upper=edge)
    return where


def _stated_atoms(kernel: Expr, x: Symbol, domain: Domain) -> tuple[Expr, ...]:
    """The points of a continuous variable at which the kernel has a value of their own."""
    if domain[x].integer:
        return ()
    rest = Measure(kernel, {x: domain[x]}).between_atoms
    atoms = []
    for place in _edges(kernel, x, sp.Eq, sp.Ne):
        own, around = (substitute(f, {x: place}) for f in (kernel, rest))
        is_patch = around.has(S.NaN) or own == around  # of a removable singularity
        if place in domain[x].atoms or not is_patch:
            atoms.append(place)
    return tuple(atoms)
