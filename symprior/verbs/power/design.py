"""A two-sided test of a normal estimate: power, and the errors of sign and magnitude."""

from typing import Any

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.integration import integrate
from symprior.core.errors import NotationError
from symprior.core.expressions import build
from symprior.core.model import Model
from symprior.core.nodes import Label, Series, Shown, Statement, free, named
from symprior.core.ranges import POSITIVE_REALS, UNIT_INTERVAL, Range
from symprior.core.steps import Work
from symprior.core.symbols import fresh
from symprior.evaluation.precise.point import Point
from symprior.families import by_name
from symprior.families.recognition import instance
from symprior.results.derivation import Derivation
from symprior.verbs.common.averaging import average_over
from symprior.verbs.common.steps.averaging import write_average
from symprior.verbs.common.steps.decimals import rounded, then_decimal
from symprior.verbs.power.arguments import Quantities
from symprior.verbs.power.definitions import of_design


def derive_design(alpha: Any, effect: Any, se: Any, prior: Any) -> Derivation:
    given = {
        "alpha": ("alpha", alpha, UNIT_INTERVAL),
        "effect": ("delta", effect, Range()),
        "se": ("s", se, POSITIVE_REALS),
    }
    inputs = Quantities(
        given | ({} if prior is None else {"prior": ("theta", prior, UNIT_INTERVAL)})
    )
    work, (a, d, s, *theta) = inputs.work, inputs.symbols.values()
    if a in inputs.laws or s in inputs.laws:
        raise NotationError("In a normal design, alpha and se must be numbers or symbols.")
    x, z = fresh("xy", work.domain.ranges), fresh("z", work.domain.ranges)
    critical = sp.sqrt(2) * sp.erfinv(1 - a, evaluate=False)
    work.domain = work.domain.with_ranges({x: Range(), z: Range.point(critical)})
    work.add_variables([x])
    # The formulas are derived for symbols, and the numbers go in afterwards.
    sign = (
        Range()
        if d in inputs.laws or work.domain.resolve(d) == 0 or not work.domain[d].is_point
        else POSITIVE_REALS
        if work.domain.resolve(d) > 0
        else Range(upper=S.Zero)
    )
    general = work.domain.with_ranges(
        {z: POSITIVE_REALS, s: POSITIVE_REALS, **({} if d in inputs.laws else {d: sign})}
    )
    normal = instance(by_name()["normal"], [d, s], x)
    work.remark(
        "The estimate is ",
        Statement.of(x, "~", normal.label),
        ", and it is significant when ",
        build(sp.Abs, x) > z * s,
        ".",
    )
    work.state(
        Shown(z, critical),
        Shown(Label.of("PhiInverse", [1 - a / 2]), critical),
        "the critical value",
    )
    then_decimal(work, critical)
    density = normal.density
    if d in inputs.laws:
        estimate = Model.of((x,), density, general, normalised=True)
        average = average_over(
            estimate, inputs.laws[d], work.assumptions.on(general), work.conventions
        )
        write_average(work, average)
        work.conditions = average.assumptions.conditions
        density = average.law.model.density
    shown = named("m" if d in inputs.laws else "f", density, [x])

    def tails(weight: Expr) -> tuple[list[Expr], list[Expr]]:
        parts = [Range(-sp.oo, -z * s), Range(z * s)]
        values = [
            tidy(
                integrate(weight * density, x, general.with_ranges({x: part}), exists=True).value,
                general,
            )
            for part in parts
        ]
        return [part.total(weight * shown, x) for part in parts], values

    name, (integrals, (below, above)) = "assurance" if d in inputs.laws else "power", tails(S.One)
    power = Shown(Label.of(name), below + above)
    _line(work, power, Series(*integrals), Series(below, above), "both tails")
    extras = {name: below + above}
    if sign != Range() or (d not in inputs.laws and not work.domain[d].is_point):
        if sign == Range():
            work.require(d > 0)
            general = general.assuming(d > 0)
        wrong = above if sign.upper == 0 else below
        _line(
            work,
            Shown(Label.of("Type S"), wrong / power),
            wrong / power,
            None,
            "the chance that a significant estimate has the wrong sign",
        )
        integrals, (low, high) = tails(x)
        size, magnitude = tidy(high - low, general), -d if sign.upper == 0 else d
        top = Shown(Label.of("M"), size)
        _line(
            work,
            top,
            Series(integrals[1], -integrals[0]),
            size,
            "the size of a significant estimate, summed",
        )
        _line(
            work,
            Shown(Label.of("Type M"), top / (magnitude * power)),
            top / (magnitude * power),
            None,
            "the factor by which it exaggerates",
        )
        extras |= {
            "Type S": wrong / (below + above),
            "Type M": size / (magnitude * (below + above)),
        }
    for t in theta:
        mean = inputs.mean(t)
        chance = Shown(Label.of("P", [Label.of("sig")]), mean * (below + above) + a * (1 - mean))
        _line(
            work, chance, Series(mean * power, a * (1 - mean)), None, "a true or a false positive"
        )
        belief = Shown(
            Label.of("P", [Label.of("effect")], [Label.of("sig")]), mean * power / chance
        )
        _line(work, belief, belief.body, None, "Bayes' theorem")
        extras |= {"P(sig)": chance.body, "P(H0 false | sig)": mean * (below + above) / chance.body}
    extras = {key: work.domain.resolve(value) for key, value in extras.items()}
    value = extras[name]
    extras = {key: v if free(v) else rounded(Point({})(v), 15) for key, v in extras.items()}
    decimal = None if free(extras[name]) else rounded(Point({})(extras[name]))
    headline = (
        Statement.of(power, "=", extras[name])
        if decimal is None
        else Statement.of(power, "≈", decimal)
    )
    return Derivation(
        (f"The {name} of a two-sided normal test",), work, value, headline, extras=extras
    ).defined_by(of_design, inputs)


def _line(work: Work, left: Shown, first: Expr, second: Expr | None, reason: str) -> None:
    work.state(left, first, reason)
    if second is not None:
        work.then(second, "Gaussian integral")
    then_decimal(work, left.body)
