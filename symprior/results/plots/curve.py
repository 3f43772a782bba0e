"""One density in a picture, and what a plot needs of a distribution."""

from typing import Any, Protocol

import numpy as np
from sympy import S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.model import Model
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.results.summaries.valleys import ValleyError


class Plottable(Protocol):
    @property
    def model(self) -> Model: ...

    @property
    def propriety(self) -> Boolean | None:
        """The condition for a finite mass, or None if it is not known."""

    def given(self, /, **values: Any) -> "Plottable": ...

    def marginal(self, name: str, /) -> "Plottable": ...

    def pdf(self, x: np.ndarray, /) -> np.ndarray: ...

    def quantile(self, probability: np.ndarray, /) -> np.ndarray: ...


def rough_quantiles(law: Plottable, levels: np.ndarray) -> np.ndarray:
    """For a picture, any place in a valley will do."""
    try:
        return law.quantile(levels)
    except ValleyError as error:
        return error.rough


@record
class Curve:
    law: Plottable
    label: str = ""
    linestyle: str = "-"

    @property
    def is_scaled(self) -> bool:
        """Whether its height means nothing, so that it is drawn to fit."""
        return not self.law.model.normalised and self.law.propriety != S.true

    @property
    def variable(self) -> Symbol:
        """Of a curve in one variable."""
        return self.law.model.variables[0]

    @property
    def support(self) -> Range:
        return self.law.model.domain[self.variable]
