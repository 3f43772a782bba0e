"""The likelihood of what was observed: one symbolic value, a symbolic sample, or data."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.normal_form import Powers, constant_and_kernel, powers, separate
from symprior.calculus.algebra.tidy import spelt
from symprior.calculus.equations.regions import hull, innermost, nested
from symprior.calculus.integrals.iterated import iterated
from symprior.core.conventions import DECIMALS
from symprior.core.domain import Domain, sample_size
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import build, power, size, subexpressions, substitute
from symprior.core.model import Model
from symprior.core.nodes import (
    Aggregate,
    Label,
    Product,
    Shown,
    Statement,
    Total,
    free,
    indicator,
    named,
)
from symprior.core.ranges import Range
from symprior.core.steps import Step, Work
from symprior.core.symbols import Index, Indexed, fresh, is_index, is_indexed, stem, symbol
from symprior.data.feasibility import require_feasible
from symprior.data.observed import Data
from symprior.data.ranges import require_ranges
from symprior.data.summaries import Summary, require_agreement
from symprior.evaluation.floats.lambdified import RangeError
from symprior.verbs.common.running import letter
from symprior.verbs.common.statistics import Sample
from symprior.verbs.expectation.averages import by_cases
from symprior.verbs.updating.supplied import Supplied

# With no more distinct values, for one unknown and for several, a closed form is worth seeking.
_FEW, _FEW_FOR_SEVERAL = 8, 3


@dataclass
class Reduction:
    """The likelihood in terms of its statistics, with the values that were stated for them."""

    kernel: Expr
    constant: Expr | None  # None if the statistics do not fix it
    tests: list[Any]  # the likelihood is 0 where one fails
    domain: Domain
    values: dict[Symbol, Expr]
    products: dict[Expr, Expr]  # the values of those in the constant


@dataclass
class Likelihood:
    """constant · kernel, where the constant is free of the unknowns."""

    kernel: Expr
    constant: Expr | None  # None if it is too long to be worth finding, or not known
    shown: Shown
    given: list[Symbol]  # what stands after the bar
    spreads: list[Expr] = field(default_factory=list)
    sample: Model | None = None  # one observation of a sample, with density and ranges as read
    data: Data | None = None
    reduction: Reduction | None = None  # in place of the data


def observe(model: Model, prior: Model, data: Supplied | None, work: Work) -> Likelihood:
    """Write the likelihood's steps, and shrink the unknowns' ranges to what the data allow."""
    unknowns = list(prior.variables)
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
    given, before = [symbol(stem(x)) for x in model.variables], work.domain
    model, names = _indexed(model, data.varying if data else [], work)
    observed = _read(data, names, model, unknowns) if data and data.columns else None
    sample, as_read = Sample(work), model
    model = model.with_density(model.positive_part)
    tests = _confine(model, unknowns, sample, numbers=data is not None)
    likelihood = _reduced(model, unknowns, sample, given)
    if data:
        numbers = _Substitution(likelihood, model, unknowns, tests, work, before)
        if observed:
            likelihood = numbers.of_observations(observed, data.statistics, prior)
        else:
            likelihood = numbers.of_statistics(data.statistics)
    return replace(likelihood, sample=as_read, data=observed)


def _indexed(model: Model, varying: list[Symbol], work: Work) -> tuple[Model, dict[Symbol, Symbol]]:
    """The model of a sample, and the new names of the symbols that had no index."""
    if model.is_sample and not varying:
        return model, {}
    index = model.variables[0].indices[0] if model.is_sample else Index("i")
    names = {x: Indexed(x.name, index) for x in (*model.variables, *varying) if not is_indexed(x)}
    domain = work.domain
    columns = {*model.variables, *varying, *filter(is_indexed, model.parameters)}
    for x in varying:
        _require_independent_range(x, columns, model)
    ranges = {names.get(x, x): domain[x].substitute(names) for x in domain.ordered(columns)}
    facts = [(substitute(f, names), signs) for f, signs in domain.facts if free(f) & {*varying}]
    if not model.is_sample:  # the prior's own sample, if any, is summed up in its statistics
        size = fresh(["n", "N", "m"], domain.ranges)
        ranges[size] = Range(S.One, integer=True)
        ranges[index] = Range(S.One, size, integer=True)
        domain = replace(domain.without(domain.indices), definitions={})
    work.domain = domain.with_ranges(ranges)
    with_facts = replace(work.domain, facts=(*domain.facts, *facts)) if facts else work.domain
    sample = replace(model.renamed(names), domain=with_facts)
    return sample, names


def _require_independent_range(x: Symbol, columns: set[Symbol], model: Model) -> None:
    """A range that ties x to a parameter would have to hold for every observation at once."""
    domain = model.domain
    tied = set(domain[x].symbols).union(*(free(f) for f, _ in domain.facts if x in free(f)))
    tied |= {other for other in model.parameters if x in domain[other].symbols}
    if others := tied - columns:
        raise UndecidedError(
            f"{x} has a value for each observation, but the ranges tie it to "
            f"{domain.ordered(others)[0]}, which has not. Give that a value too."
        )


def _read(
    data: Supplied, names: dict[Symbol, Symbol], model: Model, unknowns: list[Symbol]
) -> Data:
    domain = model.domain
    columns = {names.get(x, x): column for x, column in data.columns.items()}
    observed = Data.of(columns, domain, list(filter(is_index, model.parameters)))
    stated = sample_size(domain)
    if stated is not None and stated.is_Integer and stated != len(observed):
        raise NotationError(
            f"The model has a sample of {stated}, but the data hold {len(observed)} observations."
        )
    observed.require_support(_projected(model, unknowns), model)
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
            if free(end) & set(unknowns) and any(map(is_indexed, free(end))):
                raise UndecidedError(
                    f"The support of {y} depends on both a parameter and another observed value."
                )
            if free(end) & set(unknowns) or (
                numbers and free(end) and not any(map(is_indexed, free(end)))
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
        y = next(filter(is_indexed, free(test)), None)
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
    fixed, varying = constant.as_independent(*filter(is_indexed, free(constant)), as_Add=False)
    whole = Product(Shown(Label.of(letter("f", work), model.variables, unknowns), model.density), n)
    shown = named(letter("L", work), whole, unknowns)
    for x, definition in domain.definitions.items():
        if not isinstance(definition, Aggregate) and x in free(kernel):
            work.state(x, definition)
    work.state(shown, whole, "the likelihood")
    bounds = [domain[x].shown(x) for x in unknowns if domain[x].symbols & set(domain.definitions)]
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
        for x, definition in work.domain.definitions.items():
            if not isinstance(definition, Aggregate) and x not in domain.definitions:
                work.lines.insert(-2, Step(x, "=", definition, (), work.domain))
    elif varying != 1:
        varying = Product(varying, n)
    return Likelihood(kernel, power(fixed, n) * varying, shown, given, sample.spreads)


@dataclass
class _Substitution:
    """Puts numbers into the likelihood of a symbolic sample."""

    symbolic: Likelihood
    model: Model
    unknowns: list[Symbol]
    tests: list[Any]  # that the extreme observations put to the ends of the support
    work: Work
    before: Domain  # without the sample

    def __post_init__(self) -> None:
        self.general, model = self.work.domain, self.model
        self.columns = [*model.variables, *filter(is_indexed, model.parameters)]

    def of_observations(self, data: Data, stated: dict[str, Any], prior: Model) -> Likelihood:
        general, count = self.general, sp.Integer(len(data))
        data = data.for_statistics(general.definitions.values())
        known: dict[Symbol, Expr] = dict.fromkeys(free(sample_size(general)), count)
        for x, definition in general.definitions.items():
            if x not in self.before.definitions:
                known[x] = data.statistic(definition, known)
        require_agreement(stated, data, general, known)
        fractional = any(np.any(column != np.rint(column)) for column in data.columns.values())
        sums = self._kept_as_arrays(data, known, prior)
        evaluated = data.evaluate(self.symbolic.kernel.xreplace(sums), known)
        kernel, dropped = self._kernel(evaluated, known, fractional)
        if len(data) <= 50 and not sums:
            direct = data.evaluate(Product(self.model.density, count), {})
            reason, variables = "the product over the data", tuple(self.unknowns)
            self.work.audit(direct, kernel, reason, relation="∝", variables=variables)
        try:
            constant = data.evaluate(self.symbolic.constant, known) * dropped
        except UndecidedError:
            constant = None
        return self._likelihood(kernel, constant)

    def _kept_as_arrays(
        self, data: Data, known: dict[Symbol, Expr], prior: Model
    ) -> dict[Expr, Expr]:
        """The sums that hold a parameter, unless they are better written out term by term.

        The calculus cannot see into an array, so the posterior has to be proper without it.
        """
        sums = [
            s
            for s in subexpressions(self.symbolic.kernel, Total)
            if free(s.args[0]) & {*self.unknowns}
        ]
        few = _FEW_FOR_SEVERAL if self.unknowns[1:] else _FEW
        if not sums or data.has_at_most(few) or not data.suits_floats:
            return {}
        if not (prior.normalised or self._is_proper_from(data.some(_FEW_FOR_SEVERAL + 1), prior)):
            return {}
        inside = self.model.domain.inside(*self.unknowns)
        return {node: data.as_function(node, known, inside) for node in sums}

    def _is_proper_from(self, data: Data, prior: Model) -> bool:
        """Whether the prior is proper, or becomes so with a few of the observations."""
        domain = prior.domain.inside(*self.unknowns)
        if iterated(prior.density, self.unknowns, domain, value=False).condition == S.true:
            return True
        if self.tests:
            return False
        product = data.evaluate(Product(self.model.density, sp.Integer(len(data))), {})
        kernel = constant_and_kernel(powers(product * prior.density, domain), self.unknowns)[1]
        found = iterated(spelt(kernel, domain), self.unknowns, domain, value=False)
        return bool(found.condition == S.true)

    def of_statistics(self, stated: dict[str, Any]) -> Likelihood:
        general, symbolic = self.general, self.symbolic
        summary = self._summary(stated)
        values = {
            x: summary.value_of(x) for x in (*free(sample_size(general)), *general.definitions)
        }
        known = {x: value for x, value in values.items() if value is not None}
        require_feasible(summary)
        try:
            tests = [*self.tests, *require_ranges(known, general)]
        except RangeError as error:
            raise NotationError(f"No sample has these statistics. {error}") from None
        self.tests = [test for test in tests if free(test).isdisjoint(values.keys() - known.keys())]
        fractional = not all(value.is_Integer for value in known.values())
        kernel, dropped = self._kernel(substitute(symbolic.kernel, known), known, fractional)
        assert symbolic.constant is not None
        constant = summary.value_of(symbolic.constant)
        reduction = Reduction(symbolic.kernel, None, self.tests, general, known, {})
        if constant is None:
            return replace(self._likelihood(kernel, None), reduction=reduction)
        reduction.constant = symbolic.constant
        for product in symbolic.constant.atoms(Aggregate):
            reduction.products[product] = summary.value_of(product)
        return replace(self._likelihood(kernel, constant * dropped), reduction=reduction)

    def _summary(self, stated: dict[str, Any]) -> Summary:
        general, kernel = self.general, self.symbolic.kernel
        columns = ", ".join(stem(y) for y in self.columns if not is_index(y))
        if kernel.has(Aggregate):
            raise NotationError(
                "This likelihood has no sufficient statistics, so the data must give each "
                f"observation of {columns}."
            )
        held = free(sp.Tuple(kernel, *(t for t in self.tests if free(t) & {*self.unknowns})))
        needed = [x for x in (*general.definitions, *free(sample_size(general))) if x in held]
        needs = f"Give the observations of {columns}, or: {', '.join(map(str, needed))}."
        summary = Summary(general, self.columns)
        summary.learn(stated, needs)
        if missing := [x.name for x in needed if summary.value_of(x) is None]:
            raise NotationError(f"The data lack {', '.join(missing)}. {needs}")
        return summary

    def _likelihood(self, kernel: Expr, constant: Expr | None) -> Likelihood:
        shown = Shown(self.symbolic.shown.args[0], kernel)
        return Likelihood(kernel, constant, shown, self.symbolic.given)

    def _kernel(
        self, evaluated: Expr, known: dict[Symbol, Expr], fractional: bool
    ) -> tuple[Expr, Expr]:
        """Write the step. Return the kernel, and the constant factor that it drops."""
        work, unknowns, before = self.work, self.unknowns, self.before
        work.domain = replace(before, ranges=self._ranges_afterwards(known))
        if not before.definitions:
            work.domain = work.domain.without(before.indices)
        if fractional:
            work.conventions |= DECIMALS
        tests = [substitute(t, known) for t in self.tests]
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
        product = powers(evaluated, domain)
        if product.number == 0 or product.expr.has(S.NaN, S.ComplexInfinity):
            raise NotationError(
                "The likelihood of these data is zero or undefined. Check for values at the ends "
                "of the support."
            )
        dropped, kernel = (spelt(part, domain) for part in constant_and_kernel(product, unknowns))
        work.state(
            Shown(self.symbolic.shown.args[0], evaluated),
            kernel,
            "the data: ",
            self._cited(known),
            relation="∝",
            variables=tuple(unknowns),
            continues=True,
        )
        return kernel, dropped

    def _ranges_afterwards(self, known: dict[Symbol, Expr]) -> dict[Symbol, Range]:
        """The observations are spent and their number is known, so neither takes a new value."""
        spent = {symbol(stem(y)) for y in self.model.variables} - set(self.before.definitions)
        spent -= set().union(*(free(fact) for fact, _ in self.before.facts))
        ranges = {x: where for x, where in self.before.ranges.items() if x not in spent}
        if sample_size(self.general) in ranges.keys() & known.keys():
            ranges[sample_size(self.general)] = Range.point(
                known[sample_size(self.general)], integer=True
            )
        return ranges

    def _cited(self, known: dict[Symbol, Expr]) -> list[Statement]:
        general, held = self.general, free(self.symbolic.kernel)
        if not held.isdisjoint(self.unknowns):
            held = held.union(*(general[x].symbols for x in self.unknowns))
        cited = []
        for x, value in known.items():
            if (x in held or x == sample_size(general)) and size(value) < 12:
                definition = general.definitions.get(x)
                left = Shown(definition, x) if isinstance(definition, Aggregate) else x
                cited.append(Statement.of(left, "=", value))
        return cited
