"""The integral or sum over one variable: its closed form, and the condition under which it holds.

The two are found apart. A rule gives a value that is right wherever the integral converges and the
rule's `needs` hold. If the rule's own condition, `enough`, is plainly true, that is all. Otherwise
`convergence` finds the exact condition from the whole integrand, whose terms may diverge singly.

`closed_form` forks on the signs that the rules ask for, and joins the cases in a piecewise formula.
In each case, a sum goes to `sums`. An interval is cut into smooth pieces, each of which goes to
`search`, and its point masses are added.

If that leaves the integral standing, a second search may give hypergeometric functions and
polylogarithms. `closed_form` never does, as no rule could integrate them over a further variable.
"""

from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import cases, simplest
from symprior.calculus.algebra.decisions import holds, is_finite_real, is_unreal, is_zero
from symprior.calculus.algebra.kinks import resolve_kink, without_kinks
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import separate
from symprior.calculus.algebra.rounding import TooManyJumpsError
from symprior.calculus.equations.pieces import smooth_pieces
from symprior.calculus.integrals.convergence import Convergence, convergence
from symprior.calculus.integrals.effort import LAST_RESORT, PLAIN, Effort, NoClosedFormError
from symprior.calculus.integrals.kernels import Found, added
from symprior.calculus.integrals.methods import NO_METHOD, Method, Rule
from symprior.calculus.integrals.search import search
from symprior.calculus.integrals.staircases import summed_over_steps
from symprior.calculus.integrals.sums import summed
from symprior.core.building import by_definition, rewrite, substitute
from symprior.core.domain import Domain, UnknownSignError, per_domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import bound, free
from symprior.core.parts import is_open, subexpressions
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.special.record import Opened
from symprior.special.table import LAST_RESORTS, opened

_OPENED = opened(Opened.IN_INTEGRALS)
_MOST_HIGHER_CALLS = 4
_HIGHEST_POWER = 100  # that the last resort takes


@record
class Integrated:
    """`value` is the integral where `condition` holds. Without a closed form it is unevaluated."""

    value: Expr
    condition: Boolean | None  # None if it is not known where the integral converges
    method: Method = NO_METHOD
    via: Expr | None = None
    closed: bool = False
    argument: Convergence | None = None  # present if `condition` was found by orders of growth
    doubt: str = ""  # for the user: why the condition is not known to be exact
    is_last_resort: bool = False  # so another way to the value may give a plainer one


def integrate(
    f: Expr, x: Symbol, domain: Domain, *, exists: bool = False, value: bool = True
) -> Integrated:
    """The integral or sum of f over x's range.

    `exists` says that it is known to converge. Without `value`, only its convergence is found.
    """
    if not value:
        try:
            argument = convergence(f, x, domain)
            return Integrated(domain[x].total(f, x), argument.condition, argument=argument)
        except UndecidedError:
            pass  # a closed form may still settle it
    result = _by_plain_rules(f, x, domain, exists)
    if not value or (result.closed and not result.doubt):
        return result
    return _as_last_resort(f, x, domain, result) or result


def _by_plain_rules(f: Expr, x: Symbol, domain: Domain, exists: bool) -> Integrated:
    form = closed_form(f, x, domain)
    if form is None:
        result = _unevaluated(f, x, domain)
        enough, needs = S.false, S.true
    else:
        result = _from_form(form, closed=not _leaves_a_piece(form.value, f, x))
        enough = form.enough if result.closed else S.false
        needs = form.needs
    if domain.truth(enough & needs) or (exists and domain.truth(needs)):
        return result
    try:
        argument = convergence(f, x, domain)
    except UndecidedError as error:
        sufficient = simplest(enough & needs, domain)
        if sufficient == S.true:
            return result
        if sufficient == S.false:
            return replace(_unevaluated(f, x, domain), condition=None, doubt=str(error))
        return replace(result, condition=sufficient, doubt=str(error))
    narrowed = domain.assuming(argument.condition)
    if form is None and narrowed is not domain:
        form = closed_form(f, x, narrowed)  # a substitution may have needed the condition
        if form is not None:
            result = _from_form(form, closed=not is_open(form.value))
            needs = form.needs
    condition = simplest(argument.condition & needs, domain)
    if condition == S.false:
        return replace(_unevaluated(f, x, domain), condition=argument.condition, argument=argument)
    result = replace(result, condition=condition, argument=argument)
    if condition == argument.condition:
        return result
    return replace(result, doubt="The closed form covers only some of the cases that converge.")


def _as_last_resort(f: Expr, x: Symbol, domain: Domain, plain: Integrated) -> Integrated | None:
    """A closed form in higher functions, if it is short and holds wherever f is integrable."""
    condition = plain.argument.condition if plain.argument else plain.condition
    is_unproved = plain.closed and plain.argument is None
    if domain[x].integer or is_open(f) or condition == S.false or is_unproved:
        return None
    if _has_vast_power(f, x, domain) or _lacks_only_empty_counts(plain, domain):
        return None
    narrowed = domain if condition is None else domain.assuming(condition)
    form = _sought(f, x, narrowed, Effort(LAST_RESORT))
    if form is None or is_open(form.value) or is_too_high(form.value):
        return None
    if not narrowed.truth(form.needs if condition is not None else form.needs & form.enough):
        return None
    return replace(
        _from_form(form, closed=True),
        condition=S.true if condition is None else condition,
        argument=plain.argument,
        is_last_resort=True,
    )


def _lacks_only_empty_counts(plain: Integrated, domain: Domain) -> bool:
    """A group with no members is no reason to give up a plain form."""
    if not plain.closed or plain.condition is None:
        return False
    counts = [n for n in free(plain.condition) if domain[n].integer and domain[n].lower == 0]
    return bool(counts and domain.assuming(sp.And(*(n > 0 for n in counts))).truth(plain.condition))


def is_too_high(value: Expr) -> bool:
    """Whether it has so many higher functions that the integral itself is easier to read."""
    return len(subexpressions(value, *LAST_RESORTS)) > _MOST_HIGHER_CALLS


def _has_vast_power(f: Expr, x: Symbol, domain: Domain) -> bool:
    """As many observations give. Its closed form would be a quotient of vast numbers."""
    _, kernel = separate(powers(f, domain.inside(x)), [x])
    constants = (exponent.as_coeff_Add()[0] for exponent in kernel.exponents.values())
    return any(abs(constant) > _HIGHEST_POWER for constant in constants)


def _unevaluated(f: Expr, x: Symbol, domain: Domain) -> Integrated:
    return Integrated(domain[x].total(f, x), S.true, Rule.NONE_FOUND)


def _from_form(form: Found, closed: bool) -> Integrated:
    return Integrated(form.value, S.true, form.method, form.via, closed)


def _leaves_a_piece(value: Expr, f: Expr, x: Symbol) -> bool:
    """Whether the value holds an integral or a sum over x that the integrand did not."""
    nodes = subexpressions(value, sp.Integral, sp.Sum)
    return any(x in bound(node) and not f.has(node) for node in nodes)


@per_domain
def closed_form(f: Expr, x: Symbol, domain: Domain) -> Found | None:
    """The value by the rules alone, with no proof that the integral converges."""
    return _sought(f, x, domain, Effort(PLAIN))


def _sought(f: Expr, x: Symbol, domain: Domain, effort: Effort) -> Found | None:
    def in_case(inner: Domain) -> Found:
        form = _in_one_case(inner.resolve(f), x, inner, effort)
        if form is None:
            raise NoClosedFormError
        return form

    try:
        forms = cases(in_case, domain)
    except UndecidedError:
        return None
    if not forms:
        return None
    whole = _by_cases(forms, domain)
    if is_unreal(whole.value):
        return None
    return whole


def _by_cases(forms: list[tuple[Boolean, Found]], domain: Domain) -> Found:
    """One piecewise formula. Equations come first, and go if the last formula covers them."""
    forms = sorted(forms, key=lambda pair: not pair[0].has(sp.Eq))
    *special, (_, general) = forms
    if not special:
        return general
    rows = [
        (form.value, case)
        for case, form in special
        if not _agrees(form.value, general.value, case, domain)
    ]
    return Found(
        sp.Piecewise(*rows, (general.value, True)),
        added([form for _, form in forms]).method,
        simplest(sp.Or(*(case & form.enough for case, form in forms)), domain),
        simplest(sp.Or(*(case & form.needs for case, form in forms)), domain),
    )


def _agrees(value: Expr, general: Expr, case: Boolean, domain: Domain) -> bool:
    """Whether a general formula also gives the value of a special case."""
    if is_zero(value - general, domain):
        return True
    special = domain.assuming(case)
    there = special.resolve(general)
    return there != general and is_finite_real(there) and is_zero(value - there, special)


def _in_one_case(f: Expr, x: Symbol, domain: Domain, effort: Effort) -> Found | None:
    where = domain[x].substitute({s: domain.resolve(s) for s in domain[x].symbols})
    domain = domain.with_ranges({x: where})
    if where.integer:
        return summed(f, x, domain.with_ranges({x: _with_plain_ends(where, domain)}))
    parts = [] if where.is_point else _over_interval(f, x, domain, effort)
    if parts is None:
        return None
    for k, atom in enumerate(where.atoms):
        if not any(holds(sp.Eq(atom, earlier), domain) for earlier in where.atoms[:k]):
            parts.append(Found(without_kinks(substitute(f, {x: atom}), domain), Rule.POINT_MASS))
    if len(parts) == 1:
        return parts[0]
    return added(parts)


def _with_plain_ends(where: Range, domain: Domain) -> Range:
    """A range of whole numbers with no max or min at its ends, by a fork if need be."""
    for extreme in subexpressions(sp.Tuple(where.lower, where.upper), sp.Max, sp.Min):
        if resolve_kink(extreme, domain) == extreme:
            first, second, *_ = extreme.args
            raise UnknownSignError(first - second)
    lower, upper = (without_kinks(end, domain) for end in (where.lower, where.upper))
    return Range(lower, upper, integer=True)


def _over_interval(f: Expr, x: Symbol, domain: Domain, effort: Effort) -> list[Found] | None:
    """The integral over each smooth piece."""
    try:
        pieces = smooth_pieces(f, x, domain, almost=True)
    except TooManyJumpsError as error:
        total = summed_over_steps(f, error.step, x, domain, partial(_in_one_case, effort=effort))
        if total is None:
            return None
        return [total]
    parts = []
    for piece, formula in pieces:
        formula = with_exponentials(_chosen_branch(formula, x, domain), x)
        part = search(formula, x, domain.with_ranges({x: piece}), effort.reach.depth, effort)
        if part is None:
            return None
        parts.append(part)
    return parts


def _chosen_branch(f: Expr, x: Symbol, domain: Domain) -> Expr:
    """Where the other symbols choose among formulas in x, the one that they choose."""
    for node in subexpressions(f, sp.Piecewise):
        tests = sp.Tuple(*(test for _, test in node.args))
        if x in free(node) and x not in free(tests) and not is_open(f):
            chosen = next(value for value, test in node.args if holds(test, domain))
            return _chosen_branch(f.xreplace({node: chosen}), x, domain)
    return f


def with_exponentials(f: Expr, x: Symbol) -> Expr:
    """f with cosh x and its kin written out, as the rules know them."""
    return rewrite(f, lambda e: by_definition(e) if e.func in _OPENED and x in free(e) else e)
