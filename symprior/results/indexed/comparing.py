"""Holds a claim against a density with indexed symbols.

It is tried at small sizes, where one difference refutes it. Agreement there is a proof only if
neither side has a sum or a size, which could behave otherwise in a larger model.
"""

from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy import Basic
from sympy.logic.boolalg import Boolean

from symprior.checking.instances import Instance
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.model import Model
from symprior.core.nodes import Over, free, indices_in
from symprior.core.symbols import array_name, is_indexed
from symprior.core.typed_form import typed
from symprior.data.meaning.arrays import keywords_of
from symprior.notation.laws import read_law
from symprior.results.claims.comparison import Comparison, unproved
from symprior.results.claims.laws import Measure, compare_kernel, compare_law
from symprior.syntax.formulas import Scope
from symprior.syntax.statements import parse_model


def compare_indexed(
    model: Model, claim: Any, conditions: Boolean, instances: Sequence[Instance]
) -> Comparison:
    text = str(claim)
    trees = parse_model(text)
    if len(trees) != 1:
        raise NotationError.at(text, 0, len(text), "A claim is one formula or family.")
    scope = Scope.of(model.domain, model.conventions)
    scope.is_hierarchical = True
    tree = scope.spelling(trees[0].right if trees[0].kind == "~" else trees[0])
    law = read_law(tree, list(model.variables), scope)
    density = law.density(model.domain) if law else scope.formula(tree)
    _require_known(density, model, scope)
    for instance in instances:
        domain = instance.domain(model.domain, model.variables)
        variables = list(map(instance, model.variables))
        plain = Model.of(variables, instance(model.density), domain, normalised=model.normalised)
        if law:
            supports = {instance(x): instance.range_of(r) for x, r in law.supports.items()}
            claimed = Measure(instance(density), supports)
            comparison = compare_law(plain, claimed, domain, instance(conditions))
        else:
            comparison = compare_kernel(plain, instance(density), domain, instance(conditions))
        if not comparison.holds:
            return comparison
        if not _depends_on_sizes(sp.Tuple(model.density, density), model.domain):
            return comparison
    return unproved(comparison) if comparison.factor is None else _proportional()


def _proportional() -> Comparison:
    words = "the claim is a multiple of the result (not proved, but no counterexample was found)."
    return Comparison("proportional", True, words)


def _require_known(claim: Basic, model: Model, scope: Scope) -> None:
    names = keywords_of(model.domain)
    for x in free(claim):
        declared = names.get(array_name(x))
        is_alike = declared is not None and is_indexed(declared) == (array_name(x) != x.name)
        if not is_alike:
            offer = ", ".join(map(typed, names.values()))
            raise NotationError(f"{typed(x)} is not in the model, which has: {offer}.")


def _depends_on_sizes(expr: Basic, domain: Domain) -> bool:
    sizes = {size for index in domain.indices for size in (index, domain[index].upper)}
    has_selector = any(is_indexed(x) and not x.has_plain_subscripts for x in free(expr))
    return bool(expr.has(Over) or free(expr) & sizes or has_selector or len(indices_in(expr)) > 1)
