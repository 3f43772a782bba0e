"""Jeffreys and reference priors."""

from itertools import islice
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import Powers, separate
from symprior.calculus.algebra.recurrences import is_zero, simplified
from symprior.calculus.algebra.tidy import spelt, tidy
from symprior.calculus.equations.regions import freed
from symprior.calculus.integrals.iterated import iterated
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import NonRegularError, UndecidedError
from symprior.core.expressions import build, is_open, size, split, subexpressions, substitute, typed
from symprior.core.model import Model
from symprior.core.nodes import Factors, Label, Shown, Statement, free, named
from symprior.core.steps import Phrase, Work, phrase
from symprior.evaluation.points.draws import draws
from symprior.evaluation.precise.point import Point
from symprior.results.derivation import Derivation
from symprior.results.distribution import COMMON, Distribution
from symprior.special.certified import NoValueError
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.naming import identify
from symprior.verbs.common.running import run
from symprior.verbs.common.steps.densities import audit_family
from symprior.verbs.common.steps.integrals import write_integral
from symprior.verbs.common.steps.page import letter, where
from symprior.verbs.information.definitions import by_cofactors, of_prior
from symprior.verbs.information.fisher import Information, information


def jeffreys(
    model: Source,
    *,
    wrt: Any = None,
    independent: bool = False,
    observed: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The prior √det I or, if `independent`, the product of each parameter's own prior."""
    return run(
        lambda: jeffreys_prior(
            information(read(model, named=wrt).models[0], wrt, observed=observed), independent
        ),
        timeout,
        check,
    )


def reference(
    model: Source,
    *,
    order: Any = None,
    observed: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The Berger-Bernardo prior, with the parameter of interest first in `order`."""
    return run(
        lambda: reference_prior(
            information(read(model, named=order).models[0], order, "order", observed)
        ),
        timeout,
        check,
    )


def _free_parameters(found: Information) -> None:
    model = found.model
    held = [s for s in model.domain.ranges if s not in (*found.parameters, *model.variables)]
    found.work.domain = freed(found.parameters, held, found.work.domain)


def jeffreys_prior(found: Information, independent: bool = False) -> Derivation:
    _free_parameters(found)
    parameters, count = found.parameters, len(found.parameters)
    determinant = _determinant(found, 0, shown=not independent)
    if independent and count > 1:
        parts = [
            _own_factor(
                found, found.entry(j, j), p, "its own Jeffreys prior, with the others fixed"
            )
            for j, p in enumerate(parameters)
        ]
        title, kernel = "Independence Jeffreys prior for ", sp.Mul(*(p.body for p in parts))
        prior = _conclude(found, title, Factors(*parts), kernel, ("the product",))
        squares = {p: found.matrix[j, j] for j, p in enumerate(parameters)}
        if any(len(free(part) & {*parameters}) > 1 for part in parts):
            squares = dict.fromkeys(parameters, Factors(*parts) ** 2)  # each factor has its step
        return prior.defined_by(of_prior, found.scores, found.matrix, squares)
    kernel = (
        sp.sqrt(determinant.body)
        if _is_unwieldy(determinant.body)
        else _root(determinant.body, parameters, found.work.domain)
    )
    prior = _conclude(
        found, "Jeffreys prior for ", sp.sqrt(determinant), kernel, ("Jeffreys' rule",)
    )
    squares = dict.fromkeys(parameters, by_cofactors(found.matrix))
    return prior.defined_by(of_prior, found.scores, found.matrix, squares)


def _determinant(found: Information, start: int, shown: bool = True) -> Shown:
    """The determinant of the block of the parameters from `start` on."""
    count, domain = len(found.parameters), found.work.domain
    if start == count - 1:
        determinant = found.entry(start, start)
    else:
        symbols = sp.Matrix(
            count - start,
            count - start,
            lambda j, k: (
                S.Zero
                if found.matrix[start + j, start + k] == 0
                else sp.Dummy(f"{min(j, k)} {max(j, k)}", dummy_index=min(j, k) * 20 + max(j, k))
            ),
        )
        entries = {
            s: found.entry(*(start + int(k) for k in s.name.split())) for s in symbols.free_symbols
        }
        expansion = sp.expand(symbols.det(method="berkowitz"))
        value = expansion.xreplace({s: e.body for s, e in entries.items()})
        value = value if _is_unwieldy(value) else tidy(value, domain)
        determinant = Shown(
            Label.of(f"det {found.label.args[0].name}", found.parameters[start:]), value
        )
        work, named_entries = found.work, expansion.xreplace(entries)
        if shown and count - start < 4:
            block = phrase("of the block for ", found.parameters[start:]) if start else ()
            work.state(determinant, named_entries, block)
            if not _is_unwieldy(value):
                work.then(value)
        elif shown:
            work.audit(named_entries, value)
            work.state(determinant, value)
    subject = f"The information matrix for {typed(found.parameters)[1:-1]}"
    remedy = "Fix a parameter, or leave one out with wrt."
    if not _is_unwieldy(determinant.body) and is_zero(determinant.body, domain):
        raise NonRegularError(
            f"{subject} is singular, so the model is not identifiable and has no such prior. "
            + remedy
        )
    if _seems_to_vanish(determinant.body, found):
        raise UndecidedError(
            f"{subject} is singular at each point tried, so the model seems not to be "
            f"identifiable. {remedy}"
        )
    return determinant


def _is_unwieldy(formula: Expr) -> bool:
    """Several integrals multiplied out say less than the entries that hold them."""
    return len(subexpressions(formula, sp.Integral, sp.Sum)) > 2 and size(formula) > 400


def _seems_to_vanish(determinant: Expr, found: Information) -> bool:
    if not determinant.has(sp.Function, sp.Integral, sp.Sum):
        return False
    try:
        points = [
            Point(v, 15)
            for v in islice(draws(found.work.domain, determinant, found.work.conditions), 2)
        ]
        return bool(points) and all(point(determinant) == 0 for point in points)
    except NoValueError:
        return False


def _root(square: Expr, variables: list[Symbol], domain: Domain) -> Expr:
    """√square, which is positive, without its constant factors."""
    product = simplified(square, domain)
    constant, varying = separate(product, variables)
    known = (
        (b if domain.nonnegative(b) else build(sp.Abs, b), e / 2)
        for b, e in varying.exponents.items()
        if domain.nonnegative(b) or e.is_even
    )
    unknown = {
        b: e for b, e in varying.exponents.items() if not (domain.nonnegative(b) or e.is_even)
    }
    root = spelt(Powers.of(S.One, known), domain)
    if not unknown:
        return root
    # What has no known sign is positive as a whole, together with the sign of the constant.
    signs = [
        b**e for b, e in constant.exponents.items() if not domain.nonnegative(b) and not e.is_even
    ]
    rest = sp.sign(product.number) * Powers(S.One, unknown).expr * sp.Mul(*signs)
    apart, near = split(root, *free(rest))
    return apart * min(
        near * sp.sqrt(tidy(rest, domain)), sp.sqrt(tidy(rest * near**2, domain)), key=size
    )


def _own_factor(found: Information, square: Expr, p: Symbol, reason: str) -> Shown:
    """The factor of √square that involves p, which must be free of the other parameters."""
    domain = found.work.domain
    kernel = _root(
        tidy(square.xreplace({s: s.body for s in square.atoms(Shown)}), domain), [p], domain
    )
    tangled = [q for q in found.parameters if q != p and q in free(kernel) | domain[p].symbols]
    if tangled and (reason.startswith("the part") or domain[p].symbols):
        raise UndecidedError(
            f"The information does not factorise: the part for {p}, {typed(kernel)}, or its "
            f"range, also involves {tangled[0]}. "
            "The prior would depend on how the ranges are approached. Try another order or "
            "parametrisation."
        )
    part = named(letter("gh", found.work), kernel, [p])
    found.work.state(part, sp.sqrt(square), reason, relation="∝", variables=(p,))
    found.work.then(kernel, relation="∝", variables=(p,))
    return part


def reference_prior(found: Information) -> Derivation:
    matrix = found.matrix
    squares = {
        p: by_cofactors(matrix, j) / by_cofactors(matrix, j + 1)
        for j, p in enumerate(found.parameters)
    }
    return _berger_bernardo(found).defined_by(of_prior, found.scores, matrix, squares)


def _berger_bernardo(found: Information) -> Derivation:
    _free_parameters(found)
    parameters = found.parameters
    determinants = [_determinant(found, j) for j in range(len(parameters))]
    if len(parameters) == 1:
        kernel = _root(determinants[0].body, parameters, found.work.domain)
        return _conclude(
            found,
            "Reference prior for ",
            sp.sqrt(determinants[0]),
            kernel,
            ("with one parameter, it is Jeffreys' rule",),
        )
    parts = [
        _own_factor(found, whole / rest, p, "the part that involves this parameter")
        for p, whole, rest in zip(parameters, determinants, [*determinants[1:], S.One], strict=True)
    ]
    return _conclude(
        found,
        "Reference prior for ",
        Factors(*parts),
        sp.Mul(*(p.body for p in parts)),
        ("Berger-Bernardo, as the information factorises",),
    )


def _exclude_singular_counts(kernel: Expr, work: Work) -> None:
    """One trial cannot tell a zero-inflated binomial's two parameters apart."""
    for n in work.domain.ordered(free(kernel)):
        where = work.domain[n]
        if not (where.integer and where.lower.is_Integer) or is_open(kernel):
            continue
        if is_zero(substitute(kernel, {n: where.lower}) ** 2, work.domain):
            work.domain = work.domain.assuming(n > where.lower)
            work.remark(
                "The information is singular at ",
                Statement.of(n, "=", where.lower),
                ", so this needs ",
                n > where.lower,
                ".",
            )


def _conclude(
    found: Information, title: str, rule: Expr, kernel: Expr, reason: Phrase
) -> Derivation:
    work, variables = found.work, tuple(found.parameters)
    _exclude_singular_counts(kernel, work)
    domain = work.domain.inside(*variables)
    prior = named(letter("gh", work), kernel, variables)
    heading = phrase(title, list(variables), where(found.model))
    work.state(prior, rule, reason, relation="∝", variables=variables)
    if _is_unwieldy(kernel):
        work.audit(rule, kernel, relation="∝", variables=variables)
        work.remark("Whether this prior is proper could not be decided.")
        law = Distribution(Model.of(variables, kernel, work.domain), None)
        return Derivation(heading, work, kernel, Statement.of(prior, "∝", rule), variables, law)
    same = not isinstance(rule, Factors) and is_zero(rule**2 - kernel**2, domain)
    work.then(kernel, relation="=" if same else "∝", variables=variables)
    mass = iterated(kernel, list(variables), domain, lazy=True)
    condition = None if mass.doubt else mass.condition
    law = Distribution(Model.of(variables, kernel, work.domain), condition)
    headline = Statement.of(prior, "∝", kernel)
    if condition is not None:
        write_integral(work, mass, prior, values=condition == S.true)
    if condition == S.true and not is_open(mass.value):
        density = tidy(kernel / mass.value, domain)
        model = Model.of(variables, density, work.domain, normalised=True)
        law = identify(model, work.conditions, work.conventions, COMMON)
        audit_family(work, law)
        headline = Statement.of(prior, "=", density)
        if not law.member:
            work.state(named(prior.args[0].args[0].name, density, variables), density, "normalised")
    subject = (
        Statement.of(
            variables[0] if len(variables) == 1 else Label.of("", variables), "~", law.member.label
        )
        if law.member
        else headline
    )
    verdicts = {
        S.true: ", a proper prior.",
        S.false: ", an improper prior.",
        None: ". Whether it is proper could not be decided.",
    }
    ending = verdicts.get(condition) or phrase(", which is proper exactly when ", condition, ".")
    work.remark(
        "So ",
        subject if size(subject.args[2]) < 20 else phrase(prior, " is as above"),
        ending,
        phrase(" The information is finite when ", work.conditions, ".")
        * (work.conditions != S.true),
    )
    return Derivation(heading, work, law.model.density, headline, variables, law)
