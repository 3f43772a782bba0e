"""What a divergence and an entropy mean, from the densities as they were read."""

import sympy as sp
from sympy import Expr, S

from symprior.checking.definitions import Definition
from symprior.core.domain import Domain, sample_size
from symprior.core.model import Model
from symprior.core.nodes import Factors, Series, Total
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import (
    average,
    mass,
    on_support,
    zero_unless,
)
from symprior.verbs.divergences.log_means import LogMean


def _log(value: Expr, domain: Domain) -> Expr:
    """log|value|, factor by factor, so that it keeps its digits where the density underflows."""
    if isinstance(value, sp.Piecewise):
        return sp.Piecewise(*((_log(f, domain), test) for f, test in value.args), evaluate=False)
    if isinstance(value, sp.exp):
        return value.exp
    if value.is_Mul:
        return Series(*(_log(factor, domain) for factor in value.args))
    if value.is_Pow:
        return Factors(value.exp, _log(value.base, domain))
    if not domain.nonnegative(value):
        value = sp.Abs(value, evaluate=False)
    return sp.log(value, evaluate=False)


def by_definition(p: Model, q: Model | None = None) -> Expr:
    """For one observation. Outside its support q is 0, so mass there leaves no value."""
    own = _log(p.density, p.domain)
    body = -own if q is None else own - _log(on_support(q), q.domain)
    if not _is_positive(p):
        body = zero_unless(sp.Gt(p.density, 0, evaluate=False), body)
    of_p, of_q = (S.Zero if m is None or m.normalised else sp.log(mass(m)) for m in (p, q))
    return Series(average(body, p), of_p if q is None else of_q - of_p)


def _is_positive(model: Model) -> bool:
    return model.domain.inside(*model.variables).positive(model.density)


def of_log_mean(result: LogMean, derivation: Derivation) -> list[Definition]:
    p, *others = (each.original for each in result.densities)
    meaning = by_definition(p, *others)
    domain, conditions = result.assumptions.domain, result.assumptions.conditions
    name = "the divergence" if others else "the entropy"
    if not p.is_sample:
        return [Definition(name, meaning, derivation.value, domain, conditions)]
    whole = Total(result.single, sample_size(domain))
    return [
        Definition(f"{name} of one observation", meaning, result.single, domain, conditions),
        Definition(f"{name} of the sample", whole, derivation.value, domain, conditions),
    ]
