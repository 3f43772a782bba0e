"""The likelihood of what was observed: one symbolic value, a symbolic sample, or data."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.bayes.averages import by_cases
from symprior.bayes.data import Data
from symprior.bayes.samples import Sample
from symprior.bayes.verb import letter
from symprior.calculus.algebra import Powers, constant_and_kernel, powers, separate
from symprior.calculus.conditions import simplest
from symprior.calculus.regions import hull, innermost, nested
from symprior.calculus.tidy import spelt
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import build, power, size, substitute
from symprior.core.model import Model
from symprior.core.nodes import (
    Aggregate,
    Label,
    Product,
    Shown,
    Statement,
    Total,
    free,
    fresh,
    indicator,
    is_observed,
    named,
    symbol,
)
from symprior.core.ranges import Range
from symprior.core.steps import Step, Work


@dataclass
class Likelihood:
    """constant · kernel, where the constant is free of the unknowns."""

    kernel: Expr
    constant: Expr | None  # None if it is too long to be worth finding
    shown: Shown
    given: list[Symbol]  # what stands after the bar
    spreads: list[Expr] = field(default_factory=list)
    sample: Model | None = None  # one observation of a sample, with density and ranges as read
    data: Data | None = None


def observe(model: Model, unknowns: list[Symbol], data: Any, work: Work) -> Likelihood:
    """Write the likelihood's steps, and shrink the unknowns' ranges to what the data allow."""
    if data is None and not model.is_sample:
        work.domain, outside = innermost(unknowns, list(model.variables), work.domain)
        work.require(outside)
        constant, kernel = constant_and_kernel(
            powers(model.density, work.domain.inside(*unknowns)), unknowns
        )
        shown = named(letter("f", work), model.density, model.variables, unknowns)
        return Likelihood(
            spelt(kernel, work.domain), spelt(constant, work.domain), shown, list(model.variables)
        )
    given, before = [symbol(x.name.split("[")[0]) for x in model.variables], work.domain
    model = _indexed(model, work)
    observed = None if data is None else _read(data, model, unknowns)
    sample = Sample(work)
    if observed is not None:
        observed.require_support(_projected(model, unknowns), model)
    as_read = model
    model = replace(model, density=model.positive_part)
    tests = _confine(model, unknowns, sample, numbers=observed is not None)
    likelihood = _reduced(model, unknowns, sample, given)
    if observed is not None:
        likelihood = _with_data(likelihood, observed, model, unknowns, tests, work, before)
    return replace(likelihood, sample=as_read, data=observed)


def _indexed(model: Model, work: Work) -> Model:
    """The model of a sample, for a model of one observation."""
    if model.is_sample:
        return model
    names = {x: symbol(f"{x}[i]") for x in model.variables}
    n = fresh(["n", "N", "m"], work.domain.ranges)
    ranges = {names[x]: work.domain[x].substitute(names) for x in names}
    if work.domain.size is not None:  # the prior's own sample is summed up in its statistics
        work.domain = replace(work.domain, statistics={}, size=None)
    work.domain = replace(
        work.domain.with_ranges({**ranges, n: Range(S.One, integer=True)}), size=n
    )
    return replace(
        model,
        variables=tuple(names.values()),
        density=substitute(model.density, names),
        domain=work.domain,
    )


def _read(data: Any, model: Model, unknowns: list[Symbol]) -> Data:
    first, domain = model.variables[0], model.domain
    whole = domain[first].upper if model.family in ("Multinomial", "Dirichlet") else None
    covariates = [p for p in model.parameters if is_observed(p)]
    observed = Data.read(data, list(model.variables), covariates, domain, whole)
    if domain.size is not None and domain.size.is_Integer and domain.size != len(observed):
        raise NotationError(
            f"The model has a sample of {domain.size}, but the data hold {len(observed)} "
            "observations."
        )
    return observed


def _projected(model: Model, unknowns: list[Symbol]) -> Domain:
    """The values that an observation can take under some value of the unknowns."""
    return innermost(unknowns, list(model.variables), model.domain)[0]


def _confine(model: Model, unknowns: list[Symbol], sample: Sample, numbers: bool) -> list[Any]:
    """Symbols in the ends of the support are bounded by the extreme observations."""
    work, domain, tests = sample.work, model.domain, []
    projected = _projected(model, unknowns)
    work.domain = work.domain.with_ranges({y: projected[y] for y in model.variables})
    for y in model.variables:
        where = domain[y]
        for largest, end in ((False, where.lower), (True, where.upper)):
            if free(end) & set(unknowns) and any(map(is_observed, free(end))):
                raise UndecidedError(
                    f"The support of {y} depends on both a parameter and another observed value."
                )
            if free(end) & set(unknowns) or (
                numbers and free(end) and not any(map(is_observed, free(end)))
            ):
                side = replace(where, lower=-sp.oo) if largest else replace(where, upper=sp.oo)
                tests += side.conditions(sample.extreme(y, largest))
    _apply([t for t in tests if free(t) & set(unknowns)], unknowns, work, strict=not numbers)
    return tests


def _apply(tests: list[Any], unknowns: list[Symbol], work: Work, strict: bool = True) -> Any:
    if not tests:
        return S.true
    domain = work.domain
    order = sorted(unknowns, key=lambda x: len(domain.ancestors(x)))
    own = [c for x in order for c in domain[x].conditions(x)]
    work.domain, outside = nested(
        [*tests, *own], order, domain.with_ranges({x: hull(x, order, domain) for x in order})
    )
    if strict:
        work.require(outside)
    return outside


def _log_density(density: Expr, unknowns: list[Symbol], domain: Domain) -> tuple[Expr, Expr]:
    """The factor that is free of the unknowns, and the logarithm of the rest."""
    if isinstance(density, sp.Piecewise) and not any(
        free(test) & set(unknowns) for _, test in density.args
    ):
        branches = [(_log_density(value, unknowns, domain), test) for value, test in density.args]
        constant = sp.Piecewise(*((c, test) for (c, _), test in branches))
        return constant, _combined([(log, test) for (_, log), test in branches])
    constant, kernel = separate(powers(density, domain), unknowns)
    logarithm = S.Zero
    for base, exponent in kernel.exponents.items():
        if exponent.is_Integer and domain.positive(-base):  # as t is in the density -1/t
            base, constant = -base, constant * Powers(S.NegativeOne**exponent)
        logarithm += exponent * sp.log(base)
    return spelt(constant, domain), logarithm


def _combined(cases: list[tuple[Expr, Any]]) -> Expr:
    """One formula for all cases. Point masses are corrections to the last, as a book has them."""
    *points, (general, _) = cases
    total = general
    for value, test in points:
        y = next(filter(is_observed, free(test)), None)
        if not isinstance(test, sp.Eq) or y not in test.args:
            return by_cases(sp.Piecewise(*cases))
        total += indicator(test) * substitute(value - general, {y: test.lhs + test.rhs - y})
    return by_cases(sp.Piecewise(*cases)) if total.has(S.NaN, sp.zoo, sp.oo, -sp.oo) else total


def _reduced(
    model: Model, unknowns: list[Symbol], sample: Sample, given: list[Symbol]
) -> Likelihood:
    work, n = sample.work, sample.size
    # The normal form needs the support as the model states it: y < θ, not θ > max y.
    constant, logarithm = _log_density(model.density, unknowns, model.domain.inside(*unknowns))
    parts = sample.parts(logarithm)
    sums = sample.reduce(list(parts))
    domain = work.domain
    kernel = spelt(
        powers(
            sp.Mul(*(sp.exp(c * sums[m], evaluate=False) for m, c in parts.items())),
            domain.inside(*unknowns),
        ),
        domain,
    )
    fixed, varying = constant.as_independent(*filter(is_observed, free(constant)), as_Add=False)
    whole = Product(Shown(Label.of(letter("f", work), model.variables, unknowns), model.density), n)
    shown = named(letter("L", work), whole, unknowns)
    for x, definition in domain.statistics.items():
        if not isinstance(definition, Aggregate) and x in free(kernel):
            work.state(x, definition)
    work.state(shown, whole, "the likelihood")
    bounds = [domain[x].shown(x) for x in unknowns if domain[x].symbols & set(domain.statistics)]
    work.then(
        kernel,
        ["sufficient statistics" if not kernel.has(Total) else "constants dropped", *bounds],
        relation="∝",
        variables=tuple(unknowns),
    )
    if isinstance(varying, sp.exp):  # as for a normal with known variance
        rest = sample.parts(varying.args[0])
        sums = sample.reduce(list({**parts, **rest}))
        varying = build(sp.exp, sp.Add(*(c * sums[m] for m, c in rest.items())))
        for x, definition in work.domain.statistics.items():
            if not isinstance(definition, Aggregate) and x not in domain.statistics:
                work.lines.insert(-2, Step(x, "=", definition, (), work.domain))
    elif varying != 1:
        varying = Product(varying, n)
    return Likelihood(kernel, power(fixed, n) * varying, shown, given, sample.spreads)


def _with_data(
    symbolic: Likelihood,
    data: Data,
    model: Model,
    unknowns: list[Symbol],
    tests: list[Any],
    work: Work,
    before: Domain,
) -> Likelihood:
    general = work.domain
    data = data.for_statistics(general.statistics.values())
    known: dict[Symbol, Expr] = (
        {general.size: sp.Integer(len(data))} if general.size and general.size.is_Symbol else {}
    )
    for x, definition in general.statistics.items():
        if x not in before.statistics:
            known[x] = data.statistic(definition, known)
    fractional = any(np.any(column != np.rint(column)) for column in data.columns.values())
    work.domain = replace(
        before,
        size=before.size if before.statistics else None,
        decimals=before.decimals or fractional,
    )
    tests = [substitute(t, known) for t in tests]
    outside = sp.And(
        _apply([t for t in tests if free(t) & set(unknowns)], unknowns, work, strict=False),
        *(t for t in tests if not free(t) & set(unknowns)),
    )
    if (needs := simplest(outside, work.domain)) == S.false:
        raise NotationError(
            "The data are impossible under every value that the prior allows. Widen the prior, "
            "or check the data."
        )
    work.require(needs)
    domain = work.domain.inside(*unknowns)
    product = powers(data.evaluate(symbolic.kernel, known), domain)
    if product.number == 0 or product.expr.has(S.NaN, S.ComplexInfinity):
        raise NotationError(
            "The likelihood of these data is zero or undefined. Check for values at the ends of "
            "the support."
        )
    dropped, kernel = (spelt(part, domain) for part in constant_and_kernel(product, unknowns))
    cited = [
        Statement.of(
            Shown(general.statistics[x], x)
            if isinstance(general.statistics.get(x), Aggregate)
            else x,
            "=",
            v,
        )
        for x, v in known.items()
        if x in free(symbolic.kernel)
        or x == general.size
        or (
            not free(symbolic.kernel).isdisjoint(unknowns)
            and any(x in general[u].symbols for u in unknowns)
        )
    ]
    cited = [s for s in cited if size(s.args[2]) < 12]
    work.state(
        Shown(symbolic.shown.args[0], data.evaluate(symbolic.kernel, known)),
        kernel,
        "the data: ",
        cited,
        relation="∝",
        variables=tuple(unknowns),
        continues=True,
    )
    if len(data) <= 50:
        direct = data.evaluate(Product(model.density, sp.Integer(len(data))), {})
        work.audit(
            direct, kernel, "the product over the data", relation="∝", variables=tuple(unknowns)
        )
    try:
        constant = data.evaluate(symbolic.constant, known) * dropped
    except UndecidedError:
        constant = None
    return Likelihood(kernel, constant, Shown(symbolic.shown.args[0], kernel), symbolic.given)
