"""Whether a sample makes the posterior proper, where no closed integral tells.

The condition is found for a symbolic sample, and data are then put into it. So it costs the same
for any number of observations.
"""

from dataclasses import replace

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.propriety.kernels import Kernel
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.records import record
from symprior.core.symbols import fresh, is_indexed
from symprior.data.meaning.observations import Data
from symprior.printing.formula import in_text
from symprior.verbs.common.proofs import Proof, prove
from symprior.verbs.updating.likelihood.sample import SampleLikelihood


@record
class Propriety:
    """The conditions are on what the data leave open."""

    proof: Proof
    condition: Boolean
    moments: dict[Symbol, Boolean]
    has_data: bool = False

    @staticmethod
    def of(proof: Proof | None) -> "Propriety | None":
        """None unless it is exact. It raises ImproperError if the condition never holds."""
        if proof is None or not proof.verdict.is_exact:
            return None
        if proof.condition == S.false:
            proof.require_confirmed()
            raise ImproperError(
                f"The posterior is improper: its integral diverges {proof.culprit()}. Use a proper "
                "prior."
            )
        return Propriety(proof, proof.condition, proof.moments)


def sample_kernel(likelihood: SampleLikelihood, prior: Model, data: Data | None = None) -> Kernel:
    """An end of a continuous observation's range counts only if some datum lies on it."""
    domain = likelihood.domain
    unknowns = prior.variables
    held = frozenset().union(free(prior.density), *(domain[x].symbols for x in unknowns))
    dropped = set(domain.definitions) - held
    facts = tuple(fact for fact in domain.facts if free(fact[0]).isdisjoint(dropped))
    domain = replace(domain.without(dropped), facts=facts)
    columns = [y for y in domain.ranges if is_indexed(y) and _stays_inside(y, domain[y], data)]
    extremes = [x for x, meaning in domain.definitions.items() if meaning.args[0] in columns]
    domain = domain.inside(*unknowns, *columns, *extremes)
    size = likelihood.size
    if not size.is_Symbol:
        size = fresh("nNm", domain.ranges)
        domain = domain.with_ranges({size: Range.point(likelihood.size, integer=True)})
    return Kernel(prior.density, unknowns, domain, likelihood.model.density, size)


def _stays_inside(y: Symbol, where: Range, data: Data | None) -> bool:
    if where.integer or where.symbols:
        return False
    ends = [float(where.lower), float(where.upper)]
    return data is None or not np.isin(data.columns.get(y, ()), ends).any()


def of_symbolic_sample(likelihood: SampleLikelihood, prior: Model) -> Propriety | None:
    return Propriety.of(prove(sample_kernel(likelihood, prior), with_moments=True))


def of_data(likelihood: SampleLikelihood, prior: Model, data: Data) -> Propriety | None:
    """None if it stays undecided. It raises ImproperError if these data fail."""
    proof = prove(sample_kernel(likelihood, prior, data), with_moments=True)
    if proof is None:
        return None
    if proof.condition == S.false:
        return Propriety.of(proof)
    condition = _at_data(proof.condition, proof.verdict.domain, proof, data)
    if not proof.verdict.is_exact and condition != S.true:
        return None
    if condition == S.false:
        proof.require_confirmed()
        needs = in_text(proof.condition, proof.verdict.domain)
        raise ImproperError(
            f"The posterior is improper for these data. It is proper exactly when {needs}. Use a "
            "proper prior, or more data."
        )
    moments = {
        x: _at_data(own, verdict.domain, proof, data)
        for (x, own), verdict in zip(proof.moments.items(), proof.of_moments, strict=True)
    }
    return Propriety(proof, condition, moments, has_data=True)


def _at_data(condition: Basic, domain: Domain, proof: Proof, data: Data) -> Boolean:
    values: dict[Symbol, Expr] = {proof.kernel.size: sp.Integer(len(data))}
    for x, definition in domain.definitions.items():
        values[x] = data.statistic(definition, values)
    left = data.evaluate(condition, values)
    return simplest(left, domain.with_ranges({proof.order: POSITIVE_REALS}))
