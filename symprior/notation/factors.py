"""The last step of reading: each declaration as a Factor, now that the domain is known."""

from sympy import Basic, Expr, S

from symprior.calculus.algebra.kinks import without_kinks
from symprior.core.errors import NotationError
from symprior.core.model import Factor
from symprior.core.nodes import Label, Statement, free
from symprior.core.symbols import is_indexed
from symprior.core.typed_form import typed
from symprior.families.cut_offs import with_cut_off
from symprior.notation.defaults import hint_on_reals
from symprior.notation.domains import Ranged
from symprior.notation.premises import negative, unreal
from symprior.notation.samples import beyond_one_sample
from symprior.notation.texts import Declaration, Text
from symprior.syntax.formulas import Scope
from symprior.syntax.spelling import symbol_spelt


def factors_of(text: Text, source: str, ranged: Ranged, scope: Scope) -> tuple[Factor, ...]:
    _require_one_model(text, source, scope)
    factors = []
    for k, declaration in enumerate(text.declarations):
        factors.append(_factor(declaration, ranged))
        for other in text.declarations[:k]:
            if _is_argument_of(declaration, other) and _is_argument_of(other, declaration):
                raise declaration.tree.error(
                    "These variables each depend on the other, so they have no joint density."
                )
    return tuple(factors)


def _require_one_model(text: Text, source: str, scope: Scope) -> None:
    if not text.declarations:
        raise NotationError.at(
            source, 0, len(source), "A model needs a statement such as 'y ~ Poisson(r)'."
        )
    last = text.declarations[-1].tree
    if len(set(text.variables)) < len(text.variables):
        raise last.left.error("A variable is given a distribution twice.")
    if len(set(map(is_indexed, text.variables))) > 1 and not scope.is_hierarchical:
        raise beyond_one_sample(
            last,
            "A sample and a single variable cannot share a model here. Give the prior as its own "
            "argument.",
        )


def _is_argument_of(declaration: Declaration, other: Declaration) -> bool:
    """Whether a variable of the first is in an argument of the second's family."""
    if other.call is None:
        return False
    return any(free(a) & set(declaration.variables) for a in other.call.label.arguments)


def _factor(declaration: Declaration, ranged: Ranged) -> Factor:
    variables = tuple(declaration.variables)
    subject = _subject(declaration)
    if call := declaration.call:
        density = without_kinks(call.density(ranged.domain), ranged.domain)
        statement = Statement.of(subject, "~", call.label)
        return Factor(variables, density, (statement,), call.family, call.event, is_named=True)
    density = without_kinks(declaration.formula, ranged.domain)
    for x in ranged.cut_offs.keys() & variables:
        density = with_cut_off(density, ranged.cut_offs[x], x, ranged.domain)
    _require_density(density, declaration, ranged)
    return Factor(variables, density, (Statement.of(subject, "~", density),))


def _subject(declaration: Declaration) -> Basic:
    """What stood before the '~', with any last part that is no variable."""
    left = declaration.tree.left
    if len(left.items) == 1:
        return declaration.variables[0]
    return Label.of("", map(symbol_spelt, left.names()))


def _require_density(formula: Expr, declaration: Declaration, ranged: Ranged) -> None:
    if formula.has(S.ComplexInfinity, S.NaN):
        raise declaration.tree.right.error("This is infinite or undefined on its range.")
    place = unreal(formula, declaration.variables, ranged.domain)
    if place is None:
        place = negative(formula, declaration.variables, ranged.domain)
    if place is not None or formula == 0:
        raise declaration.tree.right.error(
            f"A density must be real and not negative, nor zero throughout, but {typed(formula)} "
            f"fails this{place or ''}. Check the ranges.{hint_on_reals(ranged.reals)}"
        )
