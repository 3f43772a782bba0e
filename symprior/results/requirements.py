"""What a density must be before it has probabilities, and the refusals if it is not."""

from dataclasses import replace

from sympy import S
from sympy.logic.boolalg import Boolean

from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Aggregate, bound


def require_proper(propriety: Boolean | None) -> None:
    if propriety is None:
        raise UndecidedError(
            "It is not known whether this density is proper, so it has no probabilities."
        )
    if propriety == S.false:
        raise ImproperError("This density is improper, so it has no probabilities or moments.")


def normalised(model: Model) -> Model:
    """A proper model with mass 1. Its constant may be an unevaluated integral."""
    if model.normalised:
        return model
    density = model.density / model.total(model.density)
    return replace(model.with_density(density), normalised=True)


def require_one_variable(model: Model) -> None:
    first, *others = model.variables
    if others:
        raise NotationError(
            f"This is a joint density. Take a marginal first: .marginal({first.name!r})."
        )


def require_numerical(model: Model) -> None:
    """One variable, on an interval or on whole numbers, with a number for each other symbol."""
    from symprior.data.meaning.result_at_values import wanted

    require_one_variable(model)
    if model.image_of:
        raise UndecidedError(
            "This variable takes scattered values. Use the distribution of the whole numbers "
            "that it comes from."
        )
    summed = [y for node in model.density.atoms(Aggregate) for y in bound(node)]
    symbols = [*model.parameters, *model.domain.ordered(summed)]
    if symbols:
        raise NotationError(
            f"Give a number for each symbol, by keyword: {wanted(symbols, model.domain)}."
        )
