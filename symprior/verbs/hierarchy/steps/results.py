"""A `Conditioning` as the distribution and the derivation that users get."""

from dataclasses import replace

from sympy import S

from symprior.checking.definitions import Definition
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError
from symprior.core.model import Model
from symprior.core.symbols import stem
from symprior.core.typed_form import typed
from symprior.results.derivation import Derivation
from symprior.results.indexed.cases import Case
from symprior.results.indexed.derivation import IndexedDerivation
from symprior.results.indexed.distribution import IndexedDistribution
from symprior.verbs.common.definitions import claimed, on_support
from symprior.verbs.hierarchy.conditioning import Conditioning, stated_density
from symprior.verbs.hierarchy.definitions import Sizes, of_conditioning
from symprior.verbs.hierarchy.laws import Law
from symprior.verbs.hierarchy.steps.conditional import narrate_conditional


def distribution_of(result: Conditioning) -> IndexedDistribution:
    cases = tuple(_case(result, law) for law in result.laws)
    model, member = cases[0].model, cases[0].member
    if len(cases) > 1:
        model = replace(model.with_density(stated_density(result)), domain=_domain(result))
        member = None
    return IndexedDistribution(
        model,
        result.propriety.condition,
        member,
        cases=cases,
        known=result.question.known,
        verdict=result.propriety.verdict,
        kernel_needs=result.collapse.conditions,
    )


def _domain(result: Conditioning) -> Domain:
    return result.hierarchy.box.with_ranges(result.setting.letters.indices)


def _case(result: Conditioning, law: Law) -> Case:
    around = law.integration.region.around.with_ranges(result.setting.letters.indices)
    domain = around.assuming(result.conditions).with_ranges(law.ranges)
    is_normalised = result.propriety.condition is not None
    model = Model.of(result.targets, law.density, domain, normalised=is_normalised)
    model = replace(model, conventions=result.hierarchy.model.conventions)
    kernel = Model.of(result.targets, law.kernel, around.with_ranges(law.ranges), normalised=False)
    kernel = replace(kernel, conventions=model.conventions)
    return Case(law.test, model, kernel, law.member, law.variant)


def sizes_of(result: Conditioning) -> Sizes:
    steps = result.collapse.eliminations
    unknown = [*result.targets, *(step.x for step in steps)]
    unknown += [x for piece in result.barren for x in piece.variables]
    return Sizes(result.hierarchy, result.stated, frozenset(map(stem, unknown)))


def derivation_of(result: Conditioning, kind: str) -> IndexedDerivation:
    law = distribution_of(result)
    if law.known:
        _require_not_improper(law)
    page = narrate_conditional(result, law, kind)
    derivation = IndexedDerivation(
        page.title,
        page.work,
        law.formula if law.known else law.model.density,
        page.headline,
        result.targets,
        law,
        instances=sizes_of(result).where(result.conditions),
    )
    derivation.defined_by(_of_result, result)
    return derivation


def _require_not_improper(law: IndexedDistribution) -> None:
    if law.propriety is None or law.proper is not False:
        return
    needed = law.verdict.needed
    cause = (
        f"it needs {typed(needed)}" if law.at_values(needed) == S.false else "its mass is infinite"
    )
    raise ImproperError(f"The density is improper here: {cause}. Use another prior, or more data.")


def _of_result(result: Conditioning, derivation: Derivation) -> list[Definition]:
    """With values in it, the result is held to the symbolic density, and that to the model."""
    model = derivation.distribution.model
    if not result.question.known:
        model = claimed(derivation)
    return of_conditioning(result, on_support(model), sizes_of(result))
