"""Fisher information."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative, log_terms
from symprior.calculus.algebra.recurrences import is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.asymptotics.series import limit
from symprior.calculus.equations.solving import preimages, switches
from symprior.core import limits
from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain
from symprior.core.errors import NonRegularError, NotationError, UndecidedError
from symprior.core.expressions import is_open, size, typed
from symprior.core.model import Model
from symprior.core.nodes import Factors, Label, Partial, Series, Shown, Statement, free, named
from symprior.core.signs import ZERO
from symprior.core.steps import Approach, Work, phrase
from symprior.core.symbols import is_indexed
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, chosen, read
from symprior.verbs.common.latent import without_latent
from symprior.verbs.common.normalising import as_likelihood
from symprior.verbs.common.running import run
from symprior.verbs.common.statistics import Sample
from symprior.verbs.common.steps.densities import write_marginal, write_premise
from symprior.verbs.common.steps.page import introduce, letter, where
from symprior.verbs.expectation.averages import Averager
from symprior.verbs.information.definitions import Scores, of_information


@dataclass
class Information:
    model: Model
    parameters: list[Symbol]
    matrix: sp.ImmutableMatrix
    work: Work
    scores: Scores

    @property
    def value(self) -> Any:
        return self.matrix if len(self.parameters) > 1 else self.matrix[0]

    @property
    def label(self) -> Label:
        return Label.of(letter("IJ", self.work), self.parameters)

    def entry(self, j: int, k: int) -> Shown:
        if len(self.parameters) == 1:
            return Shown(self.label, self.matrix[0])
        return Shown(
            Label.of(letter("IJ", self.work), below=[self.parameters[j], self.parameters[k]]),
            self.matrix[j, k],
        )


def fisher(
    model: Source,
    *,
    wrt: Any = None,
    observed: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The Fisher information: an expression, or a matrix in the order of `wrt`."""

    def derive() -> Derivation:
        found = information(read(model, named=wrt).models[0], wrt, observed=observed)
        if found.work.conditions != S.true:
            found.work.remark("The information is finite when ", found.work.conditions, ".")
        title = phrase("Fisher information for ", found.parameters, where(found.model))
        return Derivation(
            title,
            found.work,
            found.value,
            Statement.of(found.label, "=", found.value),
            tuple(found.parameters),
        ).defined_by(of_information, found.scores)

    return run(derive, timeout, check)


def parameters_of(model: Model, wrt: Any, option: str = "wrt") -> list[Symbol]:
    usable = [
        p
        for p in model.parameters
        if not model.domain[p].integer and not is_indexed(p) and p not in model.domain.definitions
    ]
    if not usable:
        raise NotationError(
            "The model has no continuous parameter. Put a symbol in place of a number."
        )
    found = usable if wrt is None else chosen(wrt, usable, option)
    if len(found) > limits.PARAMETERS:
        raise UndecidedError(
            f"The model has {len(found)} parameters, and the limit is {limits.PARAMETERS}. Name "
            "some with wrt."
        )
    return found


def information(model: Model, wrt: Any, option: str = "wrt", observed: Any = None) -> Information:
    parameters = parameters_of(model, wrt, option)
    work = Work(model.domain, model.conventions)
    unit_mass = as_likelihood(model)
    marginal = without_latent(unit_mass.model, observed)
    density = introduce(work, model)
    write_premise(work, unit_mass)
    write_marginal(work, marginal)
    model = marginal.model
    work = work.under(Assumptions(model.domain))
    density = named(
        density.args[0].args[0].name, model.density, model.variables, density.args[0].args[2]
    )
    kinked = _require_regular(model, parameters)
    _exclude_corners(model, parameters, work)
    name, inside = density.args[0].args[0].name, model.domain.inside(*model.variables)
    logarithm = _each_branch(
        model.positive_part, lambda f: Series(*log_terms(f, inside)) if f != 1 else S.Zero
    )
    work.state(
        Shown(
            Label.of(f"log {name}", *density.args[0].args[1:3]),
            sp.log(model.positive_part, evaluate=False),
        ),
        logarithm,
    )
    log_f = Shown(Label.of(f"log {name}"), logarithm)

    def differentiated(expr: Expr, p: Symbol) -> Expr:
        return _each_branch(expr, lambda f: _differentiate(f, p, inside))

    scores = {p: differentiated(logarithm, p) for p in parameters}
    pairs = list(combinations_with_replacement(range(len(parameters)), 2))
    for p, score in scores.items():
        (work.state if kinked else work.audit)(
            Partial(log_f, p), score, "the score, away from the kink" if kinked else "the score"
        )
    bodies, definitions = {}, {}
    for j, k in pairs:
        a, b = parameters[j], parameters[k]
        product = Factors(Shown(Partial(log_f, a), scores[a]), Shown(Partial(log_f, b), scores[b]))
        if kinked:
            bodies[j, k], definitions[j, k] = (
                sp.piecewise_fold(scores[a] * scores[b]),
                model.expectation(product if j != k else product.args[0] ** 2),
            )
        else:
            hessian = differentiated(scores[a], b)
            work.state(Partial(log_f, a, b), hessian)
            bodies[j, k] = _each_branch(hessian, lambda h: -h)
            definitions[j, k] = -model.expectation(Shown(Partial(log_f, a, b), hessian))
    averager = Averager(model, work, list(bodies.values()), regular=True)
    averages = {pair: averager(body) for pair, body in bodies.items()}
    matrix = sp.ImmutableMatrix(
        len(parameters), len(parameters), lambda j, k: averages[min(j, k), max(j, k)].value
    )
    inputs = Scores(model, parameters, matrix, work.domain, work.conditions)
    found = Information(model, parameters, matrix, work, inputs)
    for j, k in pairs:
        label = found.entry(j, k).args[0]
        label = (
            Label.of(label.args[0].name, label.args[1], below=[S.One, *label.args[3]])
            if model.is_sample and len(parameters) == 1
            else label
        )
        work.state(
            Shown(label, definitions[j, k]),
            definitions[j, k],
            ("one observation" if model.is_sample else "Fisher information") * (j + k == 0),
        )
        averager.write(definitions[j, k], averages[j, k])
    if model.is_sample:
        sample = Sample(work.domain)
        found.matrix = matrix.applyfunc(sample.total)
        work.domain = sample.domain
        if len(parameters) > 1:
            work.remark("These are for one observation. Information adds over independent ones:")
        work.state(
            Shown(found.label, found.value),
            found.value,
            "information adds over independent observations" * (len(parameters) == 1),
        )
    elif len(parameters) > 1:
        work.state(Shown(found.label, matrix), matrix)
    if is_open(matrix):
        work.remark("Where no closed form was found, the integral or sum stays in the result.")
    return found


def _each_branch(expr: Expr, change: Any) -> Expr:
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(
            *((_each_branch(v, change) if v != 0 else S.Zero, test) for v, test in expr.args)
        )
    return change(expr)


def _differentiate(expr: Expr, p: Symbol, domain: Domain) -> Expr:
    """Term by term, so that the result still looks like the formula that it came from."""
    parts = [
        t
        for term in (expr.args if isinstance(expr, Series | sp.Add) else [expr])
        for t in sp.Add.make_args(derivative(term, p))
    ]
    return sp.Add(*(min(t, tidy(t, domain), key=size) if size(t) > 12 else t for t in parts))


def _exclude_corners(model: Model, parameters: list[Symbol], work: Work) -> None:
    """Where the density has a corner in a parameter alone, as 1 + |t| has, there is no score."""
    for p in parameters:
        for switch in switches(model.density, p):
            if free(switch).isdisjoint(model.variables) and work.domain.signs(switch) & ZERO:
                work.require(sp.Ne(switch, 0))


def _require_regular(model: Model, parameters: list[Symbol]) -> bool:
    """Raise if the support or a jump moves with a parameter. Return whether a kink does."""
    domain, kinked = model.domain, False
    for p in parameters:
        others = [
            q.name for q in parameters if not any(q in domain[x].symbols for x in model.variables)
        ]
        remedy = f" The other parameters are regular: pass wrt={others}." if others else ""
        for x in model.variables:
            if p in domain[x].symbols:
                raise NonRegularError(
                    f"The support of {x} moves with {p}, so the information formula does not "
                    f"apply to {p}.{remedy}"
                )
            for switch in (s for s in switches(model.density, x) if p in free(s)):
                kinked = True
                for point in preimages(switch, x, S.Zero, domain) or [None]:
                    sides = (
                        []
                        if point is None or domain[x].integer
                        else [
                            limit(model.density, Approach(x, point, side), domain)
                            for side in (-1, 1)
                        ]
                    )
                    if (
                        not sides
                        or sides[0].is_infinite
                        or not is_zero(sides[0] - sides[1], domain)
                    ):
                        raise NonRegularError(
                            f"The density jumps where {typed(switch)} = 0, which moves with {p}, "
                            f"so the information formula does not apply to {p}."
                        )
    return kinked
