"""Divergences and entropies of a vector or a matrix.

Independent entries go to the scalar calculus, and their values add. Otherwise each log-density is
a polynomial, apart from at most one kind of logarithm, whose mean its own family gives:

    Dirichlet(a)                   E[log xⱼ] = ψ(aⱼ) - ψ(Σa)
    Wishart(ν, V)                  E[log det x] = log det V + k log 2 + Σ ψ((ν + 1 - j)/2)
    InverseWishart(ν, V)           E[log det x] = log det V - k log 2 - Σ ψ((ν + 1 - j)/2)
    MultivariateStudentT(ν, m, V)  E[log(1 + Q/ν)] = ψ((ν + k)/2) - ψ(ν/2)
"""

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import minus, of, scaled, times
from symprior.calculus.matrices.measures import det, entry, total, trace
from symprior.calculus.matrices.moments import degree
from symprior.calculus.matrices.rewriting import put
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.matrices import Quadratic, holds, measures_in
from symprior.core.matrix_model import MatrixModel
from symprior.core.nodes import Label, SumOver, free, indices_in
from symprior.core.parts import is_open
from symprior.core.records import record
from symprior.families.matrices.table import Slot, sum_of
from symprior.results.matrices.links import MatrixLink
from symprior.verbs.divergences.log_means import LogMean, divergence_of, entropy_of
from symprior.verbs.divergences.rivals import apart, counterparts
from symprior.verbs.divergences.spelling import paired
from symprior.verbs.information.blocks.cells import of_one_observation
from symprior.verbs.matrices.conditioning import names_for
from symprior.verbs.matrices.laws import law_of, moments_of, setting_for


@record
class ByEntries:
    model: MatrixModel
    scalar: LogMean
    single: Expr  # at the index
    value: Expr
    conditions: Boolean


@record
class ByFamily:
    model: MatrixModel  # of one observation
    laws: list[MatrixLink]
    logarithms: list[Expr]
    means: dict[Expr, Expr]  # of the logarithms in those
    single: Expr
    count: Expr
    value: Expr
    conditions: Boolean


def log_mean(model: MatrixModel) -> ByEntries | ByFamily:
    """The entropy of a model's one factor, or the divergence of its first from its second."""
    if all(factor.entrywise for factor in model.factors):
        return _by_entries(model)
    return _by_family(model)


def _by_entries(model: MatrixModel) -> ByEntries:
    first, last = model.factors[0], model.factors[-1]
    entrywise = [factor.entrywise for factor in model.factors if factor.entrywise]
    p, q = entrywise[0].model, entrywise[-1].model
    if first.index != last.index:
        raise NotationError("The two densities must be of vectors of the same size.")
    if len(entrywise) == 1:
        scalar = entropy_of(p)
    else:
        scalar = divergence_of(*apart(p, q, counterparts(p.variables, q.variables), p.domain))
    meanings = {x: value for each in entrywise for x, value in each.meanings.items()}
    conditions = scalar.assumptions.conditions
    if is_open(scalar.value) or not free(conditions).isdisjoint(meanings):
        raise UndecidedError("For one entry, the value has no closed form that holds throughout.")
    single = value = scalar.value.xreplace(meanings)
    if first.index:
        value = total(single, first.index, model.space.domain[first.index].upper)
    return ByEntries(model, scalar, single, value, conditions)


def _by_family(whole: MatrixModel) -> ByFamily:
    first = whole.factors[0]
    if len({factor.is_sample for factor in whole.factors}) > 1:
        raise NotationError("One density is of a sample and the other is not. Write them alike.")
    is_repeated = first.index is not None and not first.entrywise
    count = whole.space.domain[first.index].upper if is_repeated else S.One
    model = of_one_observation(whole)
    setting = setting_for(model, names_for(model))
    laws = [law_of(factor, setting) for factor in model.factors]
    p, *others = laws
    _require_a_formula(p, others)
    if others and p.member.slot is Slot.COUNTS:
        _require_as_many_trials(model)
    logarithms = [setting.kernel(law.density).logarithm for law in laws]
    own, *theirs = logarithms
    body = own - theirs[0] if theirs else -own
    means = _means_of_logarithms(p, own)
    single = _tidied(_mean(body.xreplace(means), p), model)
    conditions = S.true
    if others and others[0].member.is_normal:
        _, covariance = p.member.moments()
        conditions = S.true if covariance is None else covariance.condition
    if conditions == S.false:
        raise ImproperError("The divergence is infinite: the first density has no variance.")
    return ByFamily(model, laws, logarithms, means, single, count, count * single, conditions)


def _require_a_formula(p: MatrixLink, others: list[MatrixLink]) -> None:
    own = p.member
    if not others:
        if own.name in ("Multinomial", "DirichletMultinomial"):
            raise UndecidedError(f"The entropy of a {own.name} has no closed form.")
        return
    theirs = others[0].member
    if own.slot is not theirs.slot:
        raise ImproperError("The divergence is infinite: the two have different kinds of support.")
    is_exponential = own.name in ("Wishart", "InverseWishart", "Dirichlet", "Multinomial")
    if not (theirs.is_normal or (is_exponential and own.name == theirs.name)):
        raise UndecidedError(f"The divergence of a {own.name} from a {theirs.name} has no formula.")


def _require_as_many_trials(model: MatrixModel) -> None:
    """A vector has one total in the model's space, so the statements themselves must agree."""
    laws = [factor.statement.right for factor in model.factors]
    trials = [law.arguments[0] for law in laws if isinstance(law, Label)]
    if len(trials) < len(laws) or len(set(trials)) > 1:
        raise UndecidedError("The two multinomials need the same number of trials.")


def _means_of_logarithms(law: MatrixLink, logarithm: Expr) -> dict[Expr, Expr]:
    member, k = law.member, law.letter.rows
    j = member.index
    first, last = member.arguments[0], member.arguments[-1]
    calls = [call for call in logarithm.atoms(sp.log) if holds(call, law.x)]
    if not calls or member.name == "Multinomial":  # whose factorials cancel
        return {}
    (call,) = calls
    if member.name == "Dirichlet":
        (place,) = indices_in(call)
        return {call: sp.digamma(entry(first, place)) - sp.digamma(sum_of(first, j))}
    if member.is_elliptical:
        return {call: _of_student_bracket(call.args[0], law)}
    spread = k * sp.log(2) + SumOver(sp.digamma((first + 1 - j) / 2), j, k, S.true)
    way = 1 if member.name == "Wishart" else -1
    return {call: sp.log(det(last)) + way * spread}


def _of_student_bracket(bracket: Expr, law: MatrixLink) -> Expr:
    """The bracket is a multiple of 1 + Q/ν, and that multiple is its value at the location."""
    nu, location, _ = law.member.arguments
    multiple = put(bracket, {law.x: location})
    return sp.log(multiple) + sp.digamma((nu + law.letter.rows) / 2) - sp.digamma(nu / 2)


def _mean(body: Expr, law: MatrixLink) -> Expr:
    if law.member.name == "InverseWishart":  # the body is linear in x⁻¹, whose mean is νV⁻¹
        nu, scale = law.member.arguments
        return put(body, {law.x: scaled(1 / nu, scale)})
    if degree(body, law.x) is None:
        raise UndecidedError(f"No formula is known for this mean over {law.x}.")
    moments = moments_of(law)
    squares = {}
    for square in body.atoms(Quadratic):  # each stays whole, as (m₁ - m₂)'W(m₁ - m₂) does
        shift = minus(square.matrix, of(law.letter))
        if moments.covariance and not holds(shift, law.x) and holds(square, law.x):
            spread = trace(times(square.weight, moments.covariance))
            squares[square] = put(square, {law.x: moments.mean}) + spread
    return moments.expected(body.xreplace(squares))


def _tidied(value: Expr, model: MatrixModel) -> Expr:
    """With one term for each function or measure."""
    heads = {*measures_in(value), *value.atoms(sp.log, sp.polygamma, SumOver)}
    names = {head: sp.Dummy() for head in sorted(heads, key=sp.default_sort_key)}
    flat = sp.expand_mul(value.xreplace(names))
    weights: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(flat):
        weight, head = term.as_independent(*names.values(), as_Add=False)
        weights[head] = weights.get(head, S.Zero) + weight
    back = {name: head for head, name in names.items()}
    whole = sp.Add(*(sp.factor(weight) * head.xreplace(back) for head, weight in weights.items()))
    return paired(whole, model.space.domain)
