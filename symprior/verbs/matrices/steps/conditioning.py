"""Writes a conditional: the kernel, each square that is completed, and each integral."""

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.integrals.methods import Rule, Substituted
from symprior.calculus.matrices.kernels import Kernel
from symprior.core.nodes import Shown, Statement
from symprior.core.steps import Part, Phrase, phrase
from symprior.families.matrices.masters import Master
from symprior.families.variants import Change
from symprior.results.matrices.links import Link, MatrixLink, ScalarLink
from symprior.verbs.common.steps.method_words import in_words as method_in_words
from symprior.verbs.common.steps.proofs import along_rays, tails_of_predictor
from symprior.verbs.matrices.conditioning import Conditioning
from symprior.verbs.matrices.elimination import Completing, Elimination, ScalarIntegral
from symprior.verbs.matrices.separation import Separation
from symprior.verbs.matrices.steps.page import Sheet, in_words

_MASTERS = {
    Master.GAUSSIAN: ("a normal", "Gaussian integral"),
    Master.STUDENT: ("a Student t", "Gaussian and gamma integrals"),
    Master.WISHART: ("a Wishart", "Wishart integral"),
    Master.DIRICHLET: ("a Dirichlet", "Dirichlet integral"),
    Master.COUNTS: ("a multinomial", "multinomial theorem"),
}
Line = tuple[Basic | None, Expr, Part]  # with no left side, it continues the line before


def write_conditioning(
    sheet: Sheet, result: Conditioning, reason: Part, opening: Part = ()
) -> Statement:
    """Return the headline."""
    left = [*result.targets, *result.latents]
    left = [x for x in result.model.variables if x in left]
    lines: list[Line] = [
        (Shown(sheet.density(left, result.given), result.joint), _in(result.kernel, left), reason)
    ]
    laws: list[Statement] = []
    audit_integrals(sheet, result)
    for move in result.moves:
        rewritten = move.after if isinstance(move, Completing) else move.rewritten
        if rewritten is not None and _in(rewritten, left) != lines[-1][1]:
            is_wishart = isinstance(move, Elimination) and move.method is Master.WISHART
            words = "as one trace" if is_wishart else "completing the square"
            lines.append((None, _in(rewritten, left), words))
        if isinstance(move, Completing):
            continue
        rest = [x for x in left if x != move.x]
        law = law_as_statement(sheet, move.link, [*rest, *result.given])
        is_shown = move.shows_law and (
            move.x in result.targets or isinstance(move.link, MatrixLink)
        )
        _write(sheet, lines, left, opening, law if is_shown else None)
        if move.x in result.targets:
            laws.append(law)
        if not rest:
            lines = []
            break
        opening = _before_integral(move, law if is_shown else None)
        label = Shown(sheet.density(rest, result.given), move.before.expr / move.link.density)
        lines, left = [(label, _in(move.after, rest), _method(move))], rest
    if lines:
        _write(sheet, lines, left, opening, None)
    _write_conclusion(sheet, result, laws)
    if len(laws) == 1 and laws[0].sign == "~":
        return laws[0]
    return Statement.of(
        sheet.density(result.targets, result.given),
        "=" if result.is_closed else "∝",
        result.density,
    )


def _in(kernel: Kernel, unknowns: list[Symbol]) -> Expr:
    return kernel.split(*unknowns)[1].expr


def _write(
    sheet: Sheet, lines: list[Line], unknowns: list[Symbol], opening: Part, law: Basic | None
) -> None:
    formulas = [expression for _, expression, _ in lines]
    sheet.explain(*formulas, *([] if law is None else [law]), opening=opening)
    for left, expression, reason in lines:
        if left is None:
            sheet.work.then(expression, reason, relation="∝", variables=tuple(unknowns))
        else:
            sheet.work.state(left, expression, reason, relation="∝", variables=tuple(unknowns))


def law_as_statement(sheet: Sheet, link: Link, given: list[Symbol]) -> Statement:
    subject: Basic = link.x
    label = link.label
    if isinstance(link, ScalarLink) and link.variant and link.variant.change is Change.ROOT:
        subject, label = link.x**2, link.variant.base.label.xreplace(link.meanings)
    if label is None:
        return Statement.of(sheet.density([link.x], given), "=", link.density)
    if given:
        subject = Statement.of(subject, "|", sp.Tuple(*given))
    return Statement.of(subject, "~", label)


def _before_integral(move: Elimination, law: Statement | None) -> Phrase:
    integrating = phrase("Integrate ", move.x, " out.")
    if law is None:
        return integrating
    if isinstance(move.method, ScalarIntegral):
        return phrase("So ", law, ". ", integrating)
    kind, _ = _MASTERS[move.method]
    return phrase(
        "As a function of ", move.x, f" this is {kind} kernel, so ", law, ". ", integrating
    )


def _method(move: Elimination) -> Part:
    if isinstance(move.method, ScalarIntegral):
        method = move.method.result.stages[-1].result.method
        while isinstance(method, Substituted):  # it is in symbols that the page does not have
            method = method.then
        return method_in_words(method) if isinstance(method, Rule) else ()
    return _MASTERS[move.method][1]


def audit_integrals(sheet: Sheet, result: Conditioning) -> None:
    """The scalar check takes a scalar's integral, in the plain symbols that it was found in."""
    for step in result.eliminations:
        own = step.method
        if not isinstance(own, ScalarIntegral):
            continue
        whole = own.domain[step.x].total(own.integrand, step.x)
        condition = own.result.condition
        if not own.result.doubt:
            sheet.work.audit(whole, condition, "its convergence", relation="⇔", domain=own.domain)
        finite = own.domain.assuming(condition)
        sheet.work.audit(whole, own.result.value, "its integral", domain=finite)


def _write_separation(sheet: Sheet, result: Conditioning, separation: Separation) -> None:
    work = sheet.work
    (eta,) = separation.proof.kernel.unknowns
    work.remark("This kernel has no family. Put ", Statement.of(eta, "=", separation.meaning), ".")
    work.include(tails_of_predictor(separation.proof, separation.cone, work.conventions))
    work.remark(along_rays(separation.cone, list(result.targets)))
    verdict = "They are not, so the posterior is proper."
    if result.propriety is None:
        verdict = "The posterior is proper exactly when they are not."
    work.remark("The data are called separated if such a ray exists. ", verdict)


def _write_conclusion(sheet: Sheet, result: Conditioning, laws: list[Statement]) -> None:
    work = sheet.work
    if result.separation:
        _write_separation(sheet, result, result.separation)
        return
    if not result.is_closed:
        verdict = "It is not known whether it is proper."
        if result.propriety is not None:
            verdict = "The priors are proper, so it is too, for almost all data."
        work.remark(f"This kernel has no family. {verdict}")
        return
    ending = propriety_in_words(result, "It")
    if laws[-1].sign == "~":
        work.remark("So ", laws[-1], ".", ending)
        return
    work.state(Shown(laws[-1].left, laws[-1].right), laws[-1].right, "normalised")
    if ending:
        work.remark(ending[1:])


def propriety_in_words(result: Conditioning, subject: str) -> Phrase:
    if result.conditions == S.true:
        return ()
    methods = [step.method for step in result.eliminations]
    is_exact = not any(isinstance(own, ScalarIntegral) and own.result.doubt for own in methods)
    when = "exactly when " if is_exact else "when "
    return phrase(" ", f"{subject} is proper {when}", in_words(result.conditions), ".")
