"""Writes an integral, one variable at a time: its convergence, and then its value.

A long integrand gets a name, such as k(x). If it stands on the line just above, that line gives
the name. For the first integrand that line is the caller's, who asks `integrand_name` beforehand.
"""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.convergence import Convergence, Row
from symprior.calculus.integrals.iterated import Iterated, Stage
from symprior.calculus.integrals.kernels import Kernel
from symprior.calculus.integrals.methods import Rule, Substituted
from symprior.core.building import build
from symprior.core.domain import Domain
from symprior.core.nodes import Factors, Label, Raised, Series, Shown, Statement, free, named
from symprior.core.parts import alternatives, size, split
from symprior.core.ranges import Range
from symprior.core.steps import Link, Phrase, Work, listed, phrase, separated, without_repeats
from symprior.verbs.common.steps.method_words import in_words
from symprior.verbs.common.steps.page import calling_it, letter

# The sizes up to which an integrand is written out:
_REPEATED = 4  # in each row on its growth
_NAMED = 24  # if it has a name already
_UNNAMED = 36

_LONGEST_ENVELOPE = 40
_LONG_BETA_VALUE = 12  # from this size on, B(a, b) is not worked out
_LONG_GAMMA_VALUE = 10  # and likewise Γ(a)/bᵃ

Chain = tuple[Expr, list[Link]]  # a left side, and what it equals


def integrand_name(work: Work, integral: Iterated | None, formula: Expr) -> Shown | None:
    """The name for a formula, if it is the first integrand and needs one."""
    if integral is None or not integral.stages or integral.stages[0].integrand != formula:
        return None
    return _name(work, integral.stages)


def write_integral(
    work: Work, integral: Iterated, called: Shown | None = None, *, values: bool = True
) -> None:
    """Write each stage of an integral.

    `called` is the name that the whole integrand has on the page, if any. Without `values`, the
    last stage shows only its convergence.
    """
    stages = integral.stages
    if stages and stages[0].partial:
        called = None
    is_name_given = called is not None
    for k, stage in enumerate(stages):
        later = stages[k + 1 :]
        name = _name(work, stages[k:], called)
        if name is not None and not is_name_given:
            work.state(name, stage.integrand, domain=stage.domain)
        called = None
        is_name_given = False
        integrand = stage.integrand if name is None else name
        if stage.result.argument:
            _write_convergence(work, stage, integrand, stage.result.argument)
        if stage.result.condition == S.false or not (values or later):
            continue
        if stage.result.closed:
            is_name_given = _write_value(work, stage, integrand, later)
        elif values:
            kind = "sum" if stage.domain[stage.x].integer else "integral"
            work.remark("No closed form was found for the ", kind, " over ", stage.x, ".")
    if integral.envelope is not None:
        work.remark(_by_comparison(integral.envelope))


def _name(work: Work, stages: tuple[Stage, ...], called: Shown | None = None) -> Shown | None:
    """The name for the integrand of the first of these stages, unless it is short."""
    stage = stages[0]
    if stage.result.argument or stage.domain[stage.x].atoms:
        longest = _REPEATED
    elif called is not None:
        longest = _NAMED
    else:
        longest = _UNNAMED
    if size(stage.integrand) <= longest:
        return None
    name = letter("khK", work) if called is None else called.appearance.name
    variables = [stage.x] if stage.partial else [each.x for each in stages]
    return named(name, stage.integrand, work.domain.ordered(variables))


def _write_convergence(work: Work, stage: Stage, integrand: Expr, argument: Convergence) -> None:
    """A row for each critical point, then the condition that they add up to."""
    x, domain = stage.x, stage.domain
    _, varying = split(stage.integrand, x)
    is_its_own_order = all(row.order == varying and row.case == S.true for row in argument.rows)
    for row in () if is_its_own_order else argument.rows:
        verdict = _verdict(row, argument, is_sum=domain[x].integer)
        in_this_case = work.assumptions.on(domain).requiring(alternatives(row.case)[0])
        work.under(in_this_case).state(
            integrand, row.order, verdict, relation="≍", approaches=(row.approach,)
        )
    kind = sp.Sum if domain[x].integer else sp.Integral
    work.state(
        kind(integrand, (x, domain[x].lower, domain[x].upper)),
        argument.condition,
        _together(argument, is_sum=domain[x].integer) if is_its_own_order else (),
        relation="⇔",
        domain=domain,
        approaches=tuple(row.approach for row in argument.rows),
    )


def _together(argument: Convergence, is_sum: bool) -> Phrase:
    """The verdicts as one reason. Where it diverges, the other points do not matter."""
    fatal = [_near(row, argument) for row in argument.rows if row.condition == S.false]
    if fatal:
        return phrase("it diverges ", listed(fatal))
    return separated("; ", (_verdict(row, argument, is_sum) for row in argument.rows))


def _near(row: Row, argument: Convergence) -> Phrase:
    approach = row.approach
    words = phrase("as ", Statement.of(approach.variable, "→", approach.point))
    sides = {other.approach for other in argument.rows if other.approach.point == approach.point}
    if len(sides) > 1:
        words = phrase(words, " from above" if approach.side > 0 else " from below")
    return words


def _verdict(row: Row, argument: Convergence, is_sum: bool) -> Phrase:
    """As in "as x → 0 from above when a < 1: needs b > 0"."""
    words = _near(row, argument)
    if row.case != S.true:
        words = phrase(words, " when ", row.case)
    if row.condition == S.true:
        return phrase(words, ": ", "summable" if is_sum else "integrable")
    if row.condition == S.false:
        return phrase(words, ": ", "diverges")
    return phrase(words, ": ", "needs ", row.condition)


def _write_value(work: Work, stage: Stage, integrand: Expr, later: tuple[Stage, ...]) -> bool:
    """Write a closed form. Return whether its last line also gives the next integrand's name."""
    left, links = _value(stage, integrand)
    *earlier, last = without_repeats(links)
    name = None
    if later and later[0].integrand == last.expression:
        name = _name(work, later)
    assumptions = work.assumptions.on(stage.domain)
    if stage.result.condition is not None:
        assumptions = assumptions.requiring(stage.result.condition)
    named_last = Link(last.expression, calling_it(name, last.reason))
    work.under(assumptions).chain(left, *earlier, named_last)
    return name is not None


def _value(stage: Stage, integrand: Expr) -> Chain:
    """The way from a closed integral to its value."""
    result = stage.result
    method = result.method
    if method == Rule.BETA_INTEGRAL and (beta := _as_beta(stage)):
        return beta
    whole = _whole(stage, integrand)
    if method == Rule.POINT_MASS:
        return Shown(Label.of("total"), whole), [Link(stage.value, "over the points")]
    if method == Rule.GAMMA_INTEGRAL and (gamma := _as_gamma(stage)):
        return whole, [gamma]
    needs: Phrase = ()
    if not result.argument and result.condition not in (S.true, None):
        needs = phrase(", for ", result.condition)
    if isinstance(method, Substituted) and result.via is not None and not result.argument:
        substitution = phrase("substitute ", Statement.of(method.u, "=", method.g))
        return whole, [
            Link(_with_tidy_integrands(result.via, stage.domain), substitution),
            Link(stage.value, phrase(in_words(method.then), needs)),
        ]
    return whole, [Link(stage.value, phrase(in_words(method), needs))]


def _whole(stage: Stage, integrand: Expr) -> Expr:
    """∫ k(x) dx + k(0), with a point mass at 0."""
    x, where = stage.x, stage.domain[stage.x]
    whole = where.total(integrand, x)
    if not (where.atoms and isinstance(integrand, Shown)):
        return whole
    masses = (integrand.appearance.xreplace({x: atom}) for atom in where.atoms)
    return Shown(Series(where.interior.total(by_name(integrand, x), x), *masses), whole)


def by_name(formula: Expr, x: Symbol) -> Expr:
    """Only to be printed. SymPy would move the cases of a name's formula out of it."""
    return formula.xreplace({name: Shown(name.appearance, x) for name in formula.atoms(Shown)})


def _as_beta(stage: Stage) -> Chain | None:
    """A beta integral with numbers for exponents: the kernel with those in view, and B(a, b)."""
    x = stage.x
    product = powers(stage.integrand, stage.domain.inside(x))
    if free(stage.value) or product.number != 1 or set(product.exponents) != {x, 1 - x}:
        return None
    a, b = product.exponents[x], product.exponents[1 - x]
    kernel = Factors(*(base if e == 1 else Raised(base, e) for base, e in ((x, a), (1 - x, b))))
    reason = phrase("beta integral: exponents above ", S.NegativeOne)
    links = [Link(build(sp.beta, a + 1, b + 1, small=1), reason)]
    if size(stage.value) < _LONG_BETA_VALUE and not stage.value.has(sp.beta, sp.gamma):
        links.append(Link(stage.value))
    return stage.domain[x].total(kernel, x), links


def _as_gamma(stage: Stage) -> Link | None:
    """A gamma integral with numbers, as Γ(17/2)/3^(17/2) where its value is a longer fraction."""
    if free(stage.value) or size(stage.value) < _LONG_GAMMA_VALUE:
        return None
    x = stage.x
    kernel = Kernel.of(stage.integrand, x, stage.domain.inside(x))
    shape = kernel.exponent(x) + 1
    rate = -kernel.rate(x)
    is_standard = stage.integrand == x ** (shape - 1) * sp.exp(-rate * x) and kernel.lower == 0
    if not (is_standard and rate.is_Integer):
        return None
    value = build(sp.gamma, shape, small=1) / build(sp.Pow, rate, shape, small=1)
    return Link(value, in_words(Rule.GAMMA_INTEGRAL))


def _with_tidy_integrands(expr: Expr, domain: Domain) -> Expr:
    tidied = {}
    for integral in expr.atoms(sp.Integral):
        x, lower, upper = integral.limits[0]
        integrand = tidy(integral.function, domain.with_ranges({x: Range(lower, upper)}))
        tidied[integral] = integral.func(integrand, *integral.limits)
    return tidy(expr.xreplace(tidied), domain)


def _by_comparison(envelope: Expr) -> Phrase:
    if envelope == 1:
        return ("The integrand is bounded, and so is the region, so the integral is finite.",)
    if size(envelope) > _LONGEST_ENVELOPE:
        return ("The integrand is bounded by a function whose integral is finite.",)
    return phrase(
        "The integrand is at most a multiple of ", envelope, ", whose integral is finite."
    )
