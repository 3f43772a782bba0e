"""Writes a proof of propriety for a referee: the kernel's shape, and its growth at each end."""

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.integrals.convergence import Row
from symprior.calculus.propriety.kernels import Cone, Fall, Orders, Predictor, Ties
from symprior.core.assumptions import Assumptions
from symprior.core.building import power, substitute
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.nodes import Label, MostTies, Overlap, Product, Shown, Statement, named
from symprior.core.parts import alternatives
from symprior.core.ranges import Range
from symprior.core.steps import Part, Phrase, Work, phrase, separated
from symprior.results.derivation import Derivation
from symprior.verbs.common.proofs import Proof
from symprior.verbs.common.steps.page import letter


def write_proof(work: Work, proof: Proof) -> None:
    work = work.under(Assumptions(proof.verdict.domain))
    work.add_variables(proof.kernel.unknowns)
    work.proofs.append(proof)
    argument = proof.verdict.argument
    if isinstance(argument, Orders):
        _write_orders(work, proof, argument)
    elif isinstance(argument, Ties):
        _write_ties(work, proof, argument)
    else:
        _write_cone(work, proof, argument)


def _left_to_integrate(work: Work, proof: Proof, outer: sp.Symbol) -> Shown:
    kernel = proof.kernel
    whole = kernel.prior * (Product(kernel.density, kernel.size) if kernel.columns else S.One)
    for x in kernel.unknowns:
        whole = whole if x == outer else kernel.domain[x].total(whole, x)
    return named(letter("JK", work), whole, [outer])


def _write_orders(work: Work, proof: Proof, argument: Orders) -> None:
    left = _left_to_integrate(work, proof, argument.outer)
    if argument.inner is None:
        work.remark("Call the kernel ", left, ". It is locally bounded but at these points.")
    else:
        work.remark(_shape_of_inner(argument), " ", _inner_integral(argument, left))
    _write_rows(work, left, argument.rows)


def _shape_of_inner(argument: Orders) -> Phrase:
    u = argument.u
    opening: Part = phrase("As a function of ", u)
    if argument.chart is not None:
        opening = phrase("Put ", Statement.of(argument.inner, "=", argument.chart), ". In ", u)
    core: Part = phrase("a power of ", u, " or a gamma kernel")
    if argument.rate == 0:
        core = phrase("a power of ", u)
    elif argument.rate is not None:
        core = phrase(
            "a gamma kernel, with the shape ", argument.shape, " and the rate ", argument.rate
        )
    if not argument.bends:
        return phrase(opening, " it is ", core, ".")
    powers = separated(" and ", argument.bends)
    return phrase(
        opening, " it is, within constant factors, ", core, ", times powers of ", powers, "."
    )


def _inner_integral(argument: Orders, left: Shown) -> Phrase:
    if argument.needs == S.false:
        return phrase("Its integral over ", argument.inner, " diverges.")
    needs: Part = () if argument.needs == S.true else phrase("needs ", argument.needs, ", and ")
    if argument.bends:
        way = "has the order of the mass at the scales where two of those terms balance"
        way += "." if argument.rate == 0 else ", or where the exponential sets in."
    else:
        way = "follows from the gamma integral."
    return phrase("Its integral ", left, " over ", argument.inner, " ", needs, way)


def _write_rows(work: Work, left: Shown, rows: tuple[Row, ...]) -> None:
    """One point that always diverges is enough. A pole is alike from both sides."""
    decisive = [row for row in rows if row.case == S.true and row.condition == S.false]
    written = set()
    for row in decisive[:1] or rows:
        approach = row.approach
        if (approach.point, row.case, row.condition) in written and approach.side < 0:
            continue
        written.add((approach.point, row.case, row.condition))
        words = phrase("as ", Statement.of(approach.variable, "→", approach.point))
        if row.case != S.true:
            words = phrase(words, " when ", row.case)
        work.state(left, row.order, words, ": ", _needs(row.condition), relation="≍")


def _needs(condition: Boolean) -> Part:
    if condition in (S.true, S.false):
        return "integrable" if condition else "diverges"
    return phrase("needs ", condition)


def _write_predictor(work: Work, proof: Proof, predictor: Predictor) -> None:
    kernel, z = proof.kernel, predictor.z
    name = letter("qh", work)
    g = Label.of(name, [z])
    is_scaled = predictor.scale is not None
    form = phrase("a power of ", predictor.r, " times ", g) if is_scaled else phrase(g)
    work.remark(
        "With ", Statement.of(z, "=", predictor.formula), ", an observation's likelihood is ", form,
        ", which is continuous and positive.",
    )  # fmt: skip
    for case, exponent, own in predictor.branches:
        factored = power(predictor.r, exponent) * substitute(own, {z: predictor.formula})
        one = Assumptions(_of_one_observation(work)).requiring(alternatives(case)[0])
        work.under(one).audit(kernel.density, factored, relation="∝", variables=kernel.unknowns)
        work.state(Shown(g, own), own, () if case == S.true else phrase("if ", case))
    for tail in predictor.tails:
        words = phrase("as ", Statement.of(z, "→", tail.approach.point))
        if tail.case != S.true:
            words = phrase(words, " when ", tail.case)
        domain = _of_one_observation(work).with_ranges({z: Range()})
        one = Assumptions(domain).requiring(alternatives(tail.case)[0])
        work.under(one).state(
            Shown(g, tail.g), tail.order, words, relation="≍", approaches=(tail.approach,)
        )


def _of_one_observation(work: Work) -> Domain:
    domain = work.domain
    return domain.without([*domain.indices, *domain.definitions])


def _write_ties(work: Work, proof: Proof, argument: Ties) -> None:
    predictor = argument.predictor
    assert predictor.scale is not None
    _write_predictor(work, proof, predictor)
    left = _left_to_integrate(work, proof, predictor.scale)
    (location,) = predictor.locations
    ties = sp.Tuple(*(row.order for row in argument.rows)).atoms(MostTies)
    gathering: Part = ", so it falls faster than any power unless the data are all equal."
    if ties:
        gathering = phrase(
            ", and most where ", ties.pop(), " observations, the most that are equal, lie."
        )
    work.remark(
        "Let ", left, " be the integral over ", location, ". As ",
        Statement.of(predictor.r, "→", sp.oo), " its mass gathers at the observations", gathering,
    )  # fmt: skip
    _write_rows(work, left, argument.rows)


def _write_cone(work: Work, proof: Proof, argument: Cone) -> None:
    predictor = argument.predictor
    _write_predictor(work, proof, predictor)
    coordinates: list[Expr] = list(predictor.locations)
    if predictor.scale is not None:
        factor = predictor.r if predictor.is_scaled else S.One
        coordinates = [*(factor * x for x in coordinates), predictor.r]
    called = (
        " The data are called separated if such a ray exists."
        if proof.condition.has(Overlap)
        else ""
    )
    work.remark(along_rays(argument, coordinates), called)
    if predictor.scale is not None:
        left = _left_to_integrate(work, proof, predictor.scale)
        work.remark("Without one, only the integral ", left, " over the others is in question.")
        _write_rows(work, left, argument.rows)


def along_rays(argument: Cone, coordinates: list[Expr]) -> Phrase:
    if all(tail.fall is not Fall.FAST for tail in argument.predictor.tails):
        return phrase("No factor falls along any ray, so the mass is infinite.")
    limits = [
        phrase("does not ", way, () if test == S.true else phrase(" wherever ", test))
        for way, test in (("rise", argument.not_above), ("fall", argument.not_below))
        if test != S.false
    ]
    if argument.has_prior_barriers:
        limits.append(phrase("the prior does not fall"))
    return phrase(
        "So the kernel falls faster than any power along each ray in ", coordinates,
        ", except one on which ", argument.predictor.z, " ", separated(", and ", limits),
        ". A tube about that ray has infinite mass.",
    )  # fmt: skip


def tails_of_predictor(proof: Proof, argument: Cone, conventions: Conventions) -> Derivation:
    """As a page of its own, which the check of scalars takes."""
    work = Work(proof.verdict.domain, conventions)
    _write_predictor(work, proof, argument.predictor)
    return Derivation((), work, proof.kernel.density, proof.condition)


def moments_in_words(moments: dict[sp.Symbol, Boolean], order: sp.Symbol, domain: Domain) -> Phrase:
    """A sentence for each unknown, with a space before it."""
    sentences: list[Part] = []
    every = [x for x, condition in moments.items() if condition == S.true]
    if every:
        sentences.append(phrase(" All moments of ", separated(" and ", every), " are finite."))
    orders: Part = phrase("For ", order > 0, ", ")
    for x, condition in moments.items():
        size = x if domain.nonnegative(x) else sp.Abs(x)
        moment = Label.of("E", [size**order])
        if condition == S.false:
            sentences.append(phrase(" No moment ", moment, " with ", order > 0, " is finite."))
        elif condition != S.true:
            sentences.append(
                phrase(" ", orders, moment, " is finite exactly when ", condition, ".")
            )
            orders = ()
    return phrase(*sentences)
