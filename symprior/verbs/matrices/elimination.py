"""One unknown of a kernel: its law given the others, and the kernel that its integral leaves.

A vector or a matrix goes to the master integrals. A scalar goes to the scalar calculus, with a
plain symbol for each measure, once its square has been completed if it stands within one.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.calculus.matrices.algebra import of
from symprior.calculus.matrices.kernels import Kernel, kernel_of, terms_of
from symprior.calculus.matrices.knowledge import Knowledge, Plain
from symprior.calculus.matrices.names import Names
from symprior.calculus.matrices.squares import completed, in_x, squares_in
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError
from symprior.core.matrices import holds, measures_in
from symprior.core.model import Model
from symprior.core.nodes import Abbreviation, free
from symprior.core.parts import conjuncts, is_open, split
from symprior.core.records import record
from symprior.core.signs import ANY
from symprior.families import common_families
from symprior.families.matrices.masters import Master, recognise_matrix, with_totals
from symprior.families.recognition import recognise
from symprior.families.variants import variant_of
from symprior.results.distribution import Distribution
from symprior.results.matrices.links import Link, MatrixLink, ScalarLink
from symprior.verbs.matrices.gaussian import through_a_square


@record
class Setting:
    knowledge: Knowledge  # its moving symbols are the unknowns that are left
    names: Names
    conventions: Conventions
    leaves: frozenset[Symbol] = frozenset()  # unknowns on which no other variable depends

    def without(self, x: Symbol) -> "Setting":
        return replace(self, knowledge=replace(self.knowledge, moving=self.knowledge.moving - {x}))

    def requiring(self, condition: Boolean) -> "Setting":
        return replace(self, knowledge=self.knowledge.requiring(condition))

    def kernel(self, density: Expr) -> Kernel:
        return kernel_of(with_totals(density, self.knowledge), self.knowledge, self.names)


@record
class Completing:
    """The same kernel, with the square in x completed."""

    x: Symbol
    before: Kernel
    after: Kernel
    condition: Boolean


@record
class ScalarIntegral:
    integrand: Expr
    domain: Domain
    result: Iterated


@record
class Elimination:
    x: Symbol
    before: Kernel
    rewritten: Kernel | None  # the same, in the form that shows the family
    link: Link
    after: Kernel
    condition: Boolean
    method: Master | ScalarIntegral
    shows_law: bool = True  # unless the integral took another way


def completing(kernel: Kernel, x: Symbol, setting: Setting) -> Completing | None:
    """If x stands only in squares, and is real."""
    knowledge = setting.knowledge
    where = knowledge.space.domain[x]
    variable = knowledge.space.letters.get(x, x)
    constant, own = kernel.split(x)
    terms = terms_of(-2 * sp.Add(*own.terms), x)
    squares = squares_in([term for term in terms if holds(term, x)], variable, knowledge)
    if own.powers or not squares or where.integer or not where.is_line:
        return None
    if len(squares) == 1 and squares[0].is_direct:
        return None
    completion = completed(squares, variable, knowledge, setting.names)
    others = sp.Add(*(term for term in terms if not holds(term, x)))
    exponent = -(others + completion.remainder + in_x(completion, variable)) / 2
    after = constant * Kernel({}, tuple(terms_of(exponent)))
    return Completing(x, kernel, after, completion.condition)


def is_within_a_measure(kernel: Kernel, x: Symbol) -> bool:
    return any(holds(node, x) for node in measures_in(kernel.expr))


def eliminate(kernel: Kernel, x: Symbol, setting: Setting, is_latent: bool) -> Elimination | None:
    """None if no rule applies. `setting` no longer has x among its moving symbols."""
    if x not in setting.knowledge.space.letters:
        return _of_scalar(kernel, x, setting)
    knowledge = setting.knowledge
    letter = knowledge.space.letters[x]
    constant, own = kernel.split(x)
    shortcut = (
        through_a_square(own, letter, knowledge, setting.names, setting.leaves)
        if is_latent
        else None
    )
    names = setting.names.copy() if shortcut else setting.names
    found = recognise_matrix(own, letter, knowledge, names)
    if found is None:
        return None
    if found.member is None or found.condition == S.false:
        raise diverging(x)
    link = MatrixLink(
        letter, found.member, with_totals(found.member.density(of(letter)), knowledge)
    )
    if shortcut:
        mass, condition = shortcut
        after = constant * setting.requiring(condition).kernel(mass)
        return Elimination(x, kernel, None, link, after, condition, found.master, shows_law=False)
    narrower = setting.requiring(found.condition)
    rewritten = None if found.rewritten is None else constant * narrower.kernel(found.rewritten)
    link = replace(link, density=narrower.kernel(link.density).expr)
    after = constant * narrower.kernel(found.mass)
    return Elimination(x, kernel, rewritten, link, after, found.condition, found.master)


def diverging(x: Symbol) -> ImproperError:
    return ImproperError(f"The integral over {x} diverges. Give it a proper prior, or more data.")


def _of_scalar(kernel: Kernel, x: Symbol, setting: Setting) -> Elimination | None:
    constant, own = kernel.split(x)
    if is_within_a_measure(own, x):
        return None
    knowledge = setting.knowledge
    plain = _with_one_symbol_for_each_rate(own, x, knowledge)
    (integrand,) = plain.formulas
    domain = _needed(plain, x)
    integral = iterated(integrand, [x], domain)
    if integral.condition == S.false:
        raise diverging(x)
    if integral.condition is None or (knowledge.moving and is_open(integral.value)):
        return None
    later = [other for other in domain.ranges if other in knowledge.moving]
    condition = plain.restored(integral.throughout(later, domain) if later else integral.condition)
    condition = sp.And(*(_without_weights(test, knowledge) for test in conjuncts(condition)))
    if holds(condition, *knowledge.moving):
        return None
    link = _scalar_link(integrand, x, integral, domain, plain, setting.conventions)
    after = constant * setting.requiring(condition).kernel(plain.restored(integral.value))
    method = ScalarIntegral(integrand, domain, integral)
    return Elimination(x, kernel, None, link, after, condition, method)


def _with_one_symbol_for_each_rate(kernel: Kernel, x: Symbol, knowledge: Knowledge) -> Plain:
    """The scalar calculus gets exp(-q/(2σ²)), so it cannot take the squares in q apart."""
    rates: dict[Expr, Expr] = {}
    for term in kernel.terms:
        coefficient, function = split(term, x)
        rates[function] = rates.get(function, S.Zero) - 2 * coefficient
    wrapped = {
        rate: Abbreviation(x, rate, S(ANY))
        for rate in rates.values()
        if rate.is_Add and measures_in(rate)
    }
    terms = tuple(-wrapped.get(rate, rate) * function / 2 for function, rate in rates.items())
    plain = knowledge.plain(Kernel(kernel.powers).expr * sp.exp(sp.Add(*terms)))
    meanings = {
        q: node.body if node in wrapped.values() else node for q, node in plain.meanings.items()
    }
    return replace(plain, meanings=meanings)


def _without_weights(test: Boolean, knowledge: Knowledge) -> Boolean:
    """Whether a sum of squares is positive does not depend on their weights."""
    if not (isinstance(test, sp.Gt) and test.rhs == 0):
        return test
    terms = terms_of(test.lhs)
    squares = [
        sp.Mul(*(f for f in sp.Mul.make_args(t) if not knowledge.positive(f))) for t in terms
    ]
    return sp.Gt(sp.Add(*squares), 0) if all(map(knowledge.is_nonnegative, squares)) else test


def _needed(plain: Plain, x: Symbol) -> Domain:
    """The ranges and the facts of only those symbols that the formula holds."""
    domain = plain.domain
    held = {x, *free(plain.formulas[0])}
    held |= {other for own in held for other in domain.ancestors(own)}
    facts = tuple(fact for fact in domain.facts if free(fact[0]) <= held)
    return Domain({own: domain[own] for own in domain.ordered(held)}, facts)


def _scalar_link(
    kernel: Expr,
    x: Symbol,
    integral: Iterated,
    domain: Domain,
    plain: Plain,
    conventions: Conventions,
) -> ScalarLink:
    finite = domain.assuming(integral.condition)
    member = recognise(kernel, x, finite, common_families(), conventions)
    variant = None if member else variant_of(kernel, x, finite)
    density = member.density if member else kernel / integral.value
    if not member and not is_open(density):
        density = tidy(density, finite.inside(x))
    if variant:
        member = variant.member(density)
    model = Model.of([x], density, finite, normalised=True)
    return ScalarLink(x, Distribution(model, S.true, member), plain.meanings, variant)
