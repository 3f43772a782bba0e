"""A proof of propriety that needs no closed integral, with the moments that exist."""

from dataclasses import field, replace

import sympy as sp
from sympy import S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import negation, simplest
from symprior.calculus.propriety.kernels import Cone, Kernel, Orders, Verdict
from symprior.calculus.propriety.verdict import verdicts_on
from symprior.checking.report import Finding, Report
from symprior.checking.windows import Claim, Trial, check_windows
from symprior.core.errors import CheckError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Aggregate
from symprior.core.parts import conjuncts
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.core.typed_form import typed


@record
class Proof:
    kernel: Kernel
    verdict: Verdict
    order: Symbol
    moments: dict[Symbol, Boolean] = field(default_factory=dict)  # when E|x|^order is finite
    of_moments: tuple[Verdict, ...] = ()

    @property
    def condition(self) -> Boolean:
        return self.verdict.condition

    @property
    def is_followed(self) -> bool:
        """Whether its check follows the mass. Three unknowns are left to the check of the steps."""
        return len(self.kernel.unknowns) <= 2

    def findings(self) -> list[Finding]:
        if not self.is_followed:
            return []
        findings = [_by_windows(self.kernel, self.verdict, S.One, "where the mass is finite")]
        for x, verdict in zip(self.moments, self.of_moments, strict=True):
            weight = sp.Abs(x) ** self.order
            finding = _by_windows(self.kernel, verdict, weight, f"the moments of {x}")
            if finding.is_conclusive:
                findings.append(finding)
        return findings

    def require_confirmed(self) -> None:
        """Before an error rests on it."""
        report = Report(tuple(self.findings()))
        if report.failed:
            raise CheckError(f"The argument on propriety failed its numerical check.\n{report}")

    def culprit(self) -> str:
        """Where it always diverges, in words."""
        argument = self.verdict.argument
        for row in argument.rows:
            if row.case == S.true and row.condition == S.false:
                x, point = row.approach.variable, row.approach.point
                return f"as {x} → {typed(point)}, where it behaves like {typed(row.order)}"
        if isinstance(argument, Orders) and argument.needs == S.false:
            return f"in {argument.inner}"
        return "for every sample"


def prove(kernel: Kernel, with_moments: bool = False) -> Proof | None:
    order = fresh("rmq", kernel.domain.ranges)
    unbounded = [x for x in kernel.unknowns if kernel.domain[x].length.is_infinite]
    try:
        verdict, of_moments = verdicts_on(kernel, order, unbounded if with_moments else ())
    except UndecidedError:
        return None
    moments = {x: _beyond(own, verdict.condition) for x, own in of_moments.items()}
    return Proof(kernel, verdict, order, moments, tuple(of_moments.values()))


def proof_of_mass(model: Model) -> Proof | None:
    """An exact one, for a density with no sample."""
    proof = prove(Kernel(model.density, model.variables, model.domain.inside(*model.variables)))
    return proof if proof and proof.verdict.is_exact else None


def _beyond(verdict: Verdict, known: Boolean) -> Boolean:
    """Its condition, without the parts that follow from what is known."""
    names = {node: sp.Dummy(real=True) for node in (verdict.condition & known).atoms(Aggregate)}
    given = known.xreplace(names)
    needs = [
        test
        for test in conjuncts(verdict.condition)
        if simplest(given & negation(test.xreplace(names)), verdict.domain) != S.false
    ]
    return sp.And(*needs)


def _by_windows(kernel: Kernel, verdict: Verdict, weight: sp.Expr, subject: str) -> Finding:
    argument = verdict.argument
    outer = argument.outer if isinstance(argument, Orders) else argument.predictor.scale
    outer = outer or kernel.unknowns[-1]
    inner = next((x for x in kernel.unknowns if x != outer), None)
    claims = [Claim(row.approach, row.case, row.order) for row in argument.rows]
    trial = Trial(
        kernel.prior * weight,
        kernel.density,
        kernel.size,
        outer,
        inner,
        verdict.domain,
        verdict.condition,
        verdict.is_exact and weight == 1,
        [] if isinstance(argument, Cone) else claims,
    )
    return replace(check_windows(trial), subject=subject)
