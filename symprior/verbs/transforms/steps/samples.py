"""Writes the law of a sample's statistic."""

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.building import power, substitute
from symprior.core.model import Model
from symprior.core.nodes import Factors, Label, Raised, Series, Shown, Statement, named
from symprior.core.steps import Link, Part, Work, phrase
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.normalising import Normalisation
from symprior.verbs.common.sample_formulas import WrittenOut
from symprior.verbs.common.steps.densities import audit_family, introduce_normalised
from symprior.verbs.common.steps.expectations import how_integrated
from symprior.verbs.common.steps.page import Narration, introduce, letter, where
from symprior.verbs.transforms.change import Transformation
from symprior.verbs.transforms.extremes import BothExtremes, Chance, Extreme
from symprior.verbs.transforms.maps import Maps
from symprior.verbs.transforms.sample_laws import StatisticLaw
from symprior.verbs.transforms.steps.change import headline_of, write_change
from symprior.verbs.transforms.sums import ByGeneratingFunctions, SumOfTerms


def narrate_statistic(
    normalisation: Normalisation,
    statistic: StatisticLaw | WrittenOut,
    change: Transformation | None,
    maps: Maps,
) -> Narration:
    """`change` goes on from the statistic to the `maps`, unless they are the statistic itself."""
    original = normalisation.original
    work = Work(original.domain, original.conventions)
    introduce_normalised(work, normalisation, given=())
    work = work.under(normalisation.assumptions)
    earlier = work.conditions
    name = write_statistic(work, statistic, is_result=change is None)
    if isinstance(statistic, StatisticLaw):
        earlier &= statistic.assumptions.conditions
    work = work.under(Assumptions(statistic.model.domain, earlier))
    if change:
        new = letter("hq", work)
        work = write_change(work, change, name, new)
        headline = headline_of(change, new)
    else:
        if work.conditions != sp.true:
            work.remark("This needs ", work.conditions, ".")
        model = statistic.model
        headline = Statement.of(Label.of(name, model.variables), "=", model.density)
    equations = [Statement.of(y, "=", g) for y, g in maps.items()]
    title = phrase("Density of ", equations, where(original), of_size(original))
    return Narration(title, work, headline)


def of_size(sample: Model) -> Part:
    """The end of a title."""
    (index,) = sample.domain.indices
    return phrase(" for ", sample.domain[index].shown(index))


def write_statistic(
    work: Work, statistic: StatisticLaw | WrittenOut, is_result: bool = False
) -> str:
    """Write its density, and return the letter of that."""
    name = letter("gh", work)
    if isinstance(statistic, WrittenOut):
        work.remark("The observations are independent, so")
        inside = work.under(work.assumptions.on(statistic.model.domain))
        return str(introduce(inside, statistic.model, name, given=()).appearance.name)
    old = letter("f", work)
    if statistic.of_term:
        ((u, g),) = statistic.of_term.maps.items()
        work.remark("One term is ", Statement.of(u, "=", g), ".")
        write_change(work, statistic.of_term, old, letter("pq", work))
        old = letter("pq", work)
    if not is_result:
        equations = [Statement.of(m, "=", node) for node, m in statistic.names.items()]
        work.remark("Let ", equations, ".")
    model, route = statistic.model, statistic.route
    work = work.under(Assumptions(model.domain, work.conditions & statistic.assumptions.conditions))
    work.add_variables(model.variables)
    if isinstance(route, SumOfTerms):
        _write_sum(work, route, statistic, name)
    elif isinstance(route, Extreme):
        _write_extreme(work, route, next(iter(statistic.names)), old, name)
    else:
        _write_both_extremes(work, route, old, name)
    audit_family(work, statistic.law)
    if statistic.law.member:
        work.remark("So ", distributed_as(statistic.law.member, model.variables), ".")
    else:
        work.remark("The support is ", [model.domain[m].shown(m) for m in model.variables], ".")
    return name


def _write_chance(work: Work, event: Basic, chance: Chance, term: Model) -> Shown:
    (x,) = term.variables
    whole = chance.where.total(term.density, x)
    label = Label.of("P", [event])
    work.state(Shown(label, whole), whole)
    work.then(chance.value, how_integrated(chance.integral) if chance.integral else "")
    return Shown(label, chance.value)


def _at(term: Model, old: str, m: Symbol) -> Shown:
    (x,) = term.variables
    return named(old, substitute(term.density, {x: m}), [m])


def _write_extreme(work: Work, route: Extreme, statistic: Expr, old: str, name: str) -> None:
    (x,), (m,) = route.term.variables, route.model.variables
    n = route.size
    work = work.under(work.assumptions.on(work.domain.inside(m)))
    reach, fall_short = (sp.Le, sp.Lt) if route.way > 0 else (sp.Ge, sp.Gt)

    def of_all(relation: type, chance: Chance) -> Shown:
        of_one = _write_chance(work, relation(x, m, evaluate=False), chance, route.term)
        label = Label.of("P", [relation(statistic, m, evaluate=False)])
        value = Raised(of_one, n)
        work.state(Shown(label, value), value, "true of all ", n, ", independently")
        return Shown(label, value)

    reached = of_all(reach, route.reached)
    if route.short:
        link = Link(Series(reached, -of_all(fall_short, route.short)))
    else:
        of_one = reached.body.args[0]
        density = Factors(n, Raised(of_one, n - 1), _at(route.term, old, m))
        link = Link(density, "its derivative" if route.way > 0 else "minus its derivative")
    work.chain(named(name, link.expression, [m]), link, Link(route.model.density))


def _write_both_extremes(work: Work, route: BothExtremes, old: str, name: str) -> None:
    (x,), (u, v) = route.term.variables, route.model.variables
    n = route.size
    event = sp.And(sp.Gt(x, u, evaluate=False), sp.Lt(x, v, evaluate=False))
    between = _write_chance(work, event, route.between, route.term)
    ends = [_at(route.term, old, end) for end in (u, v)]
    density = Factors(n * (n - 1), *ends, Raised(between, n - 2))
    reason = "one at each end, and the rest between"
    work.chain(named(name, density, [u, v]), Link(density, reason), Link(route.model.density))


def _write_sum(work: Work, route: SumOfTerms, statistic: StatisticLaw, name: str) -> None:
    (s,) = route.model.variables
    if isinstance(route.proof, ByGeneratingFunctions):
        _write_generating_functions(work, route, route.proof)
        work.remark("A generating function determines its distribution. This one belongs to")
    else:
        _write_induction(work, route, name)
    density = statistic.model.density
    work.state(named(name, density, [s]), density, statistic.model.domain[s].shown(s))


def _write_generating_functions(
    work: Work, route: SumOfTerms, proof: ByGeneratingFunctions
) -> None:
    (x,), (s,) = route.term.variables, route.model.variables
    t = proof.t
    work = work.under(work.assumptions.on(work.domain.with_ranges({t: proof.where})))
    of_one = route.term.expectation(sp.exp(t * x))
    work.state(of_one, proof.value, how_integrated(proof.of_one), ", for ", proof.where.shown(t))
    work.state(route.model.expectation(sp.exp(t * s)), Raised(of_one, route.size), "independence")
    work.then(power(proof.value, route.size))


def _write_induction(work: Work, route: SumOfTerms, name: str) -> None:
    general, k = route.general, route.k
    (x,), (s,) = route.term.variables, general.variables

    def density(count: Expr, at: Expr) -> Shown:
        value = substitute(general.density, {k: count, s: at})
        return Shown(Label.of(name, [at], below=[count]), value)

    work = work.under(work.assumptions.on(general.domain))
    work.remark("Suppose that the sum of ", k, " terms has the density")
    work.state(density(k, s), general.density)
    work.remark("That is true of one term. With one more,")
    work.audit(density(sp.S.One, x), route.term.density, "the sum of one term")
    earlier = sp.Piecewise(
        (density(k, s - x), sp.And(*general.domain[s].conditions(s - x))), (0, True)
    )
    following = density(k + 1, s)
    convolution = route.term.total(Factors(earlier, density(sp.S.One, x)))
    work.chain(convolution, Link(following.body, "convolution"), Link(following))
    work.remark("So, by induction,")
