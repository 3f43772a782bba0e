"""Refutes an equation, proves it, or finds nothing against it.

1. `sides` carries out its derivatives, integrals and sums. One that diverges refutes it.
2. A search looks for a point at which the sides differ, or at which only one has a real value.
3. Failing that, it is proved if every point was tried exactly, or if the difference simplifies to 0
   and the sides are defined at the same points. Otherwise the points are only evidence.
"""

import sympy as sp

from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.parts import is_open
from symprior.core.records import record
from symprior.evaluation.points.draws import describe
from symprior.results.claims.judge import Counterexample
from symprior.results.claims.proof import doubts, proves_equal
from symprior.results.claims.search import Search, require_evidence, search
from symprior.verbs.expectation.divergence import Divergence
from symprior.verbs.expectation.equation import Equation
from symprior.verbs.expectation.sides import Calculation, carry_out


@record
class Agreement:
    search: Search  # which found no counterexample
    is_proved: bool


@record
class Judgement:
    equation: Equation
    calculation: Calculation
    outcome: Agreement | Counterexample | Divergence


def judge(equation: Equation) -> Judgement:
    calculation = carry_out(equation)
    outcome = calculation.divergence or _compared(calculation, equation.domain)
    return Judgement(equation, calculation, outcome)


def _compared(calculation: Calculation, domain: Domain) -> Agreement | Counterexample:
    # Closed forms reach scales that quadrature cannot, and the check holds them to the sides.
    left, right = calculation.sides
    seen = search(left, right, domain, total=True, first=calculation.delicate)
    if seen.counterexample:
        return seen.counterexample
    if seen.is_exhaustive or _is_proved(calculation, domain):
        return Agreement(seen, is_proved=True)
    require_evidence(seen)
    if calculation.may_diverge and seen.unsettled is not None:
        raise UndecidedError(
            f"A side could not be evaluated{describe(seen.unsettled)}, and it may diverge there."
        )
    return Agreement(seen, is_proved=False)


def _is_proved(calculation: Calculation, domain: Domain) -> bool:
    """The sides are equal wherever both have values, and both have them but for shared poles."""
    if calculation.may_diverge or calculation.may_lack_a_slope:
        return False
    left, right = calculation.sides
    if not proves_equal(left.value, right.value, domain):
        return False
    left_needs, right_needs = (
        doubts(sp.Tuple(side.value, *side.parts, *(f for f, _ in side.slopes)), domain)
        for side in calculation.sides
    )
    if is_open(left.typed) or is_open(right.typed):  # a closed form may have poles of its own
        return not left_needs and not right_needs
    return left_needs == right_needs and all(isinstance(need, sp.Ne) for need in left_needs)
