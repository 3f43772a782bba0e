"""`gibbs`, for a model with matrices."""

from typing import Any

import sympy as sp
from sympy import S, Symbol

from symprior.core.errors import ImproperError, NotationError
from symprior.core.nodes import Statement
from symprior.core.steps import phrase
from symprior.results.derivation import Derivation
from symprior.results.matrices.derivation import Basis, MatrixSampler
from symprior.verbs.common.arguments import Source
from symprior.verbs.matrices.conditioning import (
    Conditioning,
    condition_on,
    names_for,
)
from symprior.verbs.matrices.definitions import of_each_conditional, of_joint_mass
from symprior.verbs.matrices.sources import read_with_data
from symprior.verbs.matrices.steps.conditioning import write_conditioning
from symprior.verbs.matrices.steps.page import Sheet, open_sheet
from symprior.verbs.matrices.steps.results import distribution_of


def matrix_gibbs(source: Source, observed: Any, data: Any) -> Derivation:
    model, known, seen = read_with_data(data, source, observed=observed)
    unknowns = tuple(x for x in model.variables if x not in seen)
    if not unknowns:
        raise NotationError("Every variable is observed, so there is nothing to sample.")
    names = names_for(model)
    results = [
        condition_on(model, (x,), tuple(y for y in model.variables if y != x), names)
        for x in unknowns
    ]
    sheet = open_sheet(model)
    summary = tuple(
        write_conditioning(sheet, each, phrase("the factors that hold ", each.targets[0]))
        for each in results
    )
    joint, propriety = _joint_propriety(sheet, unknowns, seen, names)
    conditions = sp.And(
        *(each.conditions for each in results), joint.conditions if joint else S.true
    )
    at_data = None if propriety is None else known.unsettled(propriety)
    if at_data != propriety and at_data in (S.true, S.false):
        sheet.work.remark("Here it is proper." if at_data else "Here it is improper.")
    whole = sp.Mul(*(factor.density for factor in model.factors))
    title = phrase("Gibbs sampler for ", list(unknowns), *([" given ", list(seen)] if seen else []))
    sampler = MatrixSampler(
        title,
        sheet.under(model.space.premises),
        whole,
        Statement.of(sheet.density(unknowns, seen), "∝", whole),
        extras={each.targets[0].name: distribution_of(each, known) for each in results},
        basis=Basis(model, known, conditions),
        summary=summary,
        propriety=at_data,
    )
    sampler.claiming(of_each_conditional, results)
    if joint is not None:
        sampler.claiming(of_joint_mass, joint, distribution_of(joint, known))
    return sampler


def _joint_propriety(
    sheet: Sheet, unknowns: tuple[Symbol, ...], seen: tuple[Symbol, ...], names: Any
) -> tuple[Conditioning | None, Any]:
    model = sheet.model
    if all(f.is_named for f in model.factors if set(f.variables).intersection(unknowns)):
        sheet.work.remark(
            "The priors are proper, so the joint posterior is proper for almost all data."
        )
        return None, S.true
    try:
        joint = condition_on(model, unknowns, seen, names)
    except ImproperError:
        sheet.work.remark(
            "The joint posterior is improper, so the sampler has nothing to converge to."
        )
        return None, S.false
    if not joint.is_closed:
        sheet.work.remark(
            "It is undecided whether the joint posterior is proper, and proper conditionals do not "
            "settle that."
        )
        return None, None
    if len(unknowns) > 1:
        opening = "Proper conditionals need not have a proper joint, so its mass is found too."
        write_conditioning(sheet, joint, "the joint density", opening)
    return joint, joint.conditions
