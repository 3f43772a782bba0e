"""Puts numbers in place of some symbols of a density, its condition and its family."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Basic, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.equations.removable import at_values
from symprior.core.building import substitute
from symprior.core.model import Model
from symprior.data.meaning.fixed_numbers import facts_on, pinned, require_all
from symprior.data.meaning.keywords import Values
from symprior.families.cut_offs import open_shapes, trimmed_model
from symprior.families.members import Member


class Fixing:
    """The values that a user has given, by keyword, for the symbols of a model."""

    def __init__(self, model: Model, keywords: Mapping[str, Any]) -> None:
        self._model = model
        self._values = Values.read(
            keywords, model.domain, model.variables, model.density, at_points=False
        )
        self._numbers = self._values.numbers

    def propriety(self, condition: Boolean | None) -> Boolean | None:
        """The condition at these values. They must meet all else that the model assumes."""
        if condition is not None:
            condition = self.fixed(condition)
        if condition != S.false:  # the facts include that condition, and then it is the answer
            require_all(facts_on(self._model.domain, self._numbers), self._numbers)
        return condition

    def model(self) -> Model:
        model = self._model
        domain = pinned(model.domain, self._numbers).assuming(sp.And(*self._values.needs))
        density = at_values(self._summed(model.density), self._numbers, model.domain)
        conventions = replace(model.conventions, decimals=False)
        fixed = replace(model.with_density(density), domain=domain, conventions=conventions)
        return trimmed_model(fixed, domain) if open_shapes(model) else fixed

    def member(self, member: Member | None) -> Member | None:
        if member is None:
            return None
        params = {name: self.fixed(value) for name, value in member.params.items()}
        label = self._summed(member.label).xreplace(self._numbers)
        return replace(member, params=params, label=label)

    def _summed(self, expr: Basic) -> Basic:
        return self._values.summed(expr, partly=False)

    def fixed(self, expr: Basic) -> Basic:
        return substitute(self._summed(expr), self._numbers)
