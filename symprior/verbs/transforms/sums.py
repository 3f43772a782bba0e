"""The sum of k independent values with the density f, for every k at once: guess, and then prove.

A seed is a member of a family that may be the law of one term, or of the sum of two. Each guess
scales each parameter by a power of k, as in Gamma(k a, b) and Normal(k μ, √k σ). Points rule out
most of the guesses. One that remains is proved in one of two ways.

- By generating functions. If E[exp(t S)] = E[exp(t x)]ᵏ on an interval of t, the laws are equal.
  For values that are bounded below, both sides are finite for all t < 0.
- By induction, where there is no such function. The guess g₁ is f, and gₖ ∗ f is gₖ₊₁.

Terms that start at c are also tried as x - c, whose sum starts at k c less.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core.building import power, substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.evaluation.points.draws import draws
from symprior.evaluation.precise.point import Point
from symprior.families import family_named, kin_of, table
from symprior.families.entries import X
from symprior.families.family import Family
from symprior.families.members import Member, member_of
from symprior.families.recognition import recognise
from symprior.special.certified import NoValueError
from symprior.verbs.transforms.several_variables import change_several

_GROWTHS = (S.Zero, S.One, S.Half, S(2))  # the powers of k by which a parameter may grow
_TRIALS = 3  # points that may refute a guess
_APART = 1e-9


@record
class ByGeneratingFunctions:
    t: Symbol
    where: Range  # of t
    of_one: Iterated
    value: Expr  # E[exp(t x)]


@record
class ByInduction:
    pass


@record
class SumOfTerms:
    term: Model
    size: Expr
    k: Symbol
    general: Model  # for k terms
    family: str
    proof: ByGeneratingFunctions | ByInduction
    model: Model  # for `size` terms


@record
class _Guess:
    family: Family
    values: dict[Symbol, Expr]  # of its parameters, for k terms


def sum_of_terms(term: Model, size: Expr, s: Symbol) -> SumOfTerms:
    (x,) = term.variables
    k = fresh("kj", [*term.domain.ranges, s])
    domain = term.domain.with_ranges({k: Range(S.One, integer=True), s: Range()})
    lower = domain[x].lower
    starts = [S.Zero] if lower.is_infinite else [S.Zero, lower]
    for start in dict.fromkeys(starts):
        if found := _proved(_moved(term, x, -start, domain), k):
            guess, proof = found
            general = _moved(_law(guess, s, domain), s, k * start, None)
            if isinstance(proof, ByGeneratingFunctions):
                proof = _generating_function(_moved(term, x, S.Zero, domain)) or proof
            model = at_size(general, k, size)
            return SumOfTerms(term, size, k, general, guess.family.name, proof, model)
    raise UndecidedError(
        "No family was found that holds the sums of any number of these terms, so the density of "
        "their sum is not known."
    )


def at_size(general: Model, k: Symbol, size: Expr) -> Model:
    (s,) = general.variables
    domain = general.domain.with_ranges({s: general.domain[s].substitute({k: size})}).without([k])
    return Model.of([s], substitute(general.density, {k: size}), domain, normalised=True)


def _moved(model: Model, x: Symbol, step: Expr, domain: Domain | None) -> Model:
    """The law of x + step."""
    domain = domain or model.domain
    where = domain[x]
    if where.atoms:
        raise UndecidedError("A sum is not found for terms with both a density and point masses.")
    moved = Range(
        where.lower + step,
        where.upper + step,
        where.integer,
        where.lower_closed,
        where.upper_closed,
    )
    density = substitute(model.density, {x: x - step})
    return Model.of([x], density, domain.with_ranges({x: moved}), normalised=True)


def _law(guess: _Guess, s: Symbol, domain: Domain) -> Model:
    density = member_of(guess.family.name, list(guess.values.values()), s).density
    assert density is not None
    where = guess.family.support.substitute(guess.values)
    return Model.of([s], density, domain.with_ranges({s: where}), normalised=True)


def _proved(term: Model, k: Symbol) -> tuple[_Guess, ByGeneratingFunctions | ByInduction] | None:
    function = _generating_function(term)
    if function:
        for seed, count in _seeds(term):
            if guess := _with_equal_function(
                _guesses(seed, k / count, term.domain), function, term, k
            ):
                return guess, function
    elif seed_of_two := _of_two(term):
        for guess in _guesses(seed_of_two, k / 2, term.domain):
            if _holds_by_induction(guess, term, k):
                return guess, ByInduction()
    return None


# The guesses.


def _seeds(term: Model) -> Iterator[tuple[Member, int]]:
    """Each with the number of terms that it is the law of."""
    (x,) = term.variables
    own = recognise(term.density, x, term.domain)
    if own:
        yield own, 1
        for wider in _with_a_count(own, x):
            yield wider, 1
    if of_two := _of_two(term):
        yield of_two, 2


def _with_a_count(member: Member, x: Symbol) -> Iterator[Member]:
    """Those of the families with one more parameter, which is 1: Binomial(1, p)."""
    for family in sorted(table(), key=lambda family: not family.common):
        shared = [word for word in family.keywords if word in member.params]
        if len(shared) == len(member.params) == len(family.keywords) - 1:
            values = [member.params.get(word, S.One) for word in family.keywords]
            yield member_of(family.name, values, x)


def _of_two(term: Model) -> Member | None:
    with suppress(UndecidedError):
        total = _convolved(term, term)
        return recognise(total.density, total.variables[0], total.domain, kin_of(term.family))
    return None


def _convolved(first: Model, second: Model) -> Model:
    """The law of the sum of two independent values."""
    (x,), (y,) = first.variables, second.variables
    u, v, total = (fresh([name], first.domain.ranges) for name in "uvw")
    domain = first.domain.with_ranges({u: first.domain[x], v: second.domain[y]})
    density = substitute(first.density, {x: u}) * substitute(second.density, {y: v})
    return change_several(Model.of([u, v], density, domain, normalised=True), {total: u + v}).model


def _guesses(seed: Member, scale: Expr, domain: Domain) -> list[_Guess]:
    """Those whose parameters are in their ranges for every k."""
    family = family_named(seed.name)
    assert family is not None
    options = [
        dict.fromkeys(tidy(value * scale**growth, domain) for growth in _GROWTHS)
        for value in seed.params.values()
    ]
    guesses = [
        _Guess(family, dict(zip(family.symbols, values, strict=True)))
        for values in product(*options)
    ]
    return [guess for guess in guesses if _is_in_range(guess, domain)]


def _is_in_range(guess: _Guess, domain: Domain) -> bool:
    for p, where in guess.family.parameter_ranges.items():
        value = guess.values[p]
        if where.integer and not domain.is_integer(value):
            return False
        if not domain.truth(sp.And(*where.substitute(guess.values).conditions(value))):
            return False
    return True


# The proofs.


def _generating_function(model: Model) -> ByGeneratingFunctions | None:
    (x,) = model.variables
    t = fresh("tuvw", model.domain.ranges)
    where = Range() if model.domain[x].lower.is_infinite else Range(upper=S.Zero)
    domain = model.domain.with_ranges({t: where})
    integral = iterated(sp.exp(t * x) * model.density, [x], domain)
    if not integral.closed or integral.condition != S.true:
        return None
    return ByGeneratingFunctions(t, where, integral, integral.value)


def _with_equal_function(
    guesses: list[_Guess], of_term: ByGeneratingFunctions, term: Model, k: Symbol
) -> _Guess | None:
    (x,) = term.variables
    if not guesses or guesses[0].family.support.integer != term.domain[x].integer:
        return None
    family = guesses[0].family
    names = {p: sp.Dummy(p.name, real=True) for p in (*family.symbols, X)}
    ranges = {**family.parameter_ranges, X: family.support}
    own = Domain({names[p]: where.substitute(names) for p, where in ranges.items()})
    of_family = _generating_function(Model.of([names[X]], substitute(family.formula, names), own))
    if of_family is None:
        return None
    domain = term.domain.with_ranges({of_term.t: of_term.where})
    wanted = power(of_term.value, k)
    for guess in guesses:
        values = {names[p]: value for p, value in guess.values.items()}
        if _are_equal(
            substitute(of_family.value, {**values, of_family.t: of_term.t}), wanted, domain
        ):
            return guess
    return None


def _holds_by_induction(guess: _Guess, term: Model, k: Symbol) -> bool:
    (x,) = term.variables
    law = _law(guess, x, term.domain)
    if not _is_same_law(at_size(law, k, S.One), term):
        return False
    with suppress(UndecidedError):
        following = substitute(law.density, {k: k + 1})
        domain = law.domain.with_ranges({x: law.domain[x].substitute({k: k + 1})})
        return _is_same_law(Model.of([x], following, domain), _convolved(law, term))
    return False


def _is_same_law(first: Model, second: Model) -> bool:
    (x,), (y,) = first.variables, second.variables
    if first.domain[x].interior != second.domain[y].interior:
        return False
    return _are_equal(substitute(first.density, {x: y}), second.density, second.domain.inside(y))


def _are_equal(a: Expr, b: Expr, domain: Domain) -> bool:
    """Points only spare the algebra, which alone can say yes."""
    if free(a) != free(b):
        return False
    for values in islice(draws(domain, sp.Tuple(a, b)), _TRIALS):
        with suppress(NoValueError):
            point = Point(values, 15)
            if abs(point(a) - point(b)) > _APART * abs(point(b)):
                return False
    return is_zero(a / b - 1, domain) or is_zero(a - b, domain)
