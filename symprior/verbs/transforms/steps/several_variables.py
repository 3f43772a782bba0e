"""Writes a joint change of variables, one chart at a time."""

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.iterated import Iterated
from symprior.core.building import build, substitute
from symprior.core.nodes import Factors, Partial, Shown, Statement, named
from symprior.core.steps import Work, phrase
from symprior.verbs.common.steps.method_words import BY_LIMIT, in_words
from symprior.verbs.transforms.several_variables import JointChange, Part


def write_joint_change(work: Work, change: JointChange, old_name: str, name: str) -> None:
    """The names are the letters of the old density and the new."""
    new = change.model
    if len(change.parts) == 1:
        _write_part(work, change.parts[0], old_name, name)
        work.then(change.summed)
    else:
        for part in change.parts:
            _write_part(work, part, old_name, "h")
        density = named(name, change.summed, new.variables)
        work.state(density, change.summed, "the sum of the parts", domain=new.domain)
    work.then(new.density, BY_LIMIT)


def _write_part(work: Work, part: Part, old_name: str, name: str) -> None:
    region, chart = part.region, part.chart
    work = work.under(work.assumptions.on(chart.domain))
    inverses = _write_inverse(work, part)
    formula = named(old_name, part.old_density, region.model.variables)
    reason = "each mass moves whole"
    if part.jacobian is not None:
        determinant = _written_out(inverses, list(region.maps))
        work.state(named("J", determinant), determinant, "the Jacobian determinant")
        work.then(part.jacobian)
        formula = Factors(formula, build(sp.Abs, named("J", part.jacobian)))
        reason = "change of variables"
    work.state(named(name, formula, [*region.new, *chart.kept]), formula, reason)
    work.then(part.joint)
    if part.total:
        _write_marginal(work, part, part.total, name)


def _write_inverse(work: Work, part: Part) -> list[Shown]:
    """Return each replaced variable, with its value."""
    chart = part.chart
    inverses = [Shown(x, tidy(value, chart.domain)) for x, value in chart.inverse.items()]
    ranges = [chart.domain[v].shown(v) for v in (*part.region.new, *chart.kept)]
    reason = phrase("the inverse, for ", ranges)
    for inverse in inverses:
        work.state(inverse, inverse.body, reason)
        reason = ()
    for y, g in part.region.maps.items():
        work.audit(substitute(g, chart.inverse), y, "the inverse")
    return inverses


def _written_out(inverses: list[Shown], new: list[Symbol]) -> Expr:
    """The determinant as a sum of products of partial derivatives."""
    partials = [Partial(x, y) for x in inverses for y in new]
    entries = sp.Matrix(len(new), len(new), lambda j, k: sp.Dummy())
    determinant = sp.expand(entries.det(method="berkowitz"))
    return determinant.xreplace(dict(zip(entries, partials, strict=True)))


def _write_marginal(work: Work, part: Part, total: Iterated, name: str) -> None:
    kept = part.chart.kept
    whole = part.joint
    for z in reversed(kept):
        whole = work.domain[z].total(whole, z)
    marginal = named(name, whole, part.region.new)
    action = phrase("sum out " if part.region.is_discrete else "integrate out ", kept)
    if len(total.stages) != 1:
        work.state(marginal, whole, action)
        work.then(total.value, "one variable at a time")
    elif total.stages[0].is_left_standing:
        work.state(marginal, total.value, action, "; ", in_words(total.stages[0].result.method))
    else:
        work.state(marginal, whole, action)
        work.then(total.value, in_words(total.stages[0].result.method))
    if part.substituted:
        u, odds, value = part.substituted
        work.then(value, "substitute ", Statement.of(u, "=", odds))
