"""The columns that tell which observations are censored."""

import sympy as sp
from sympy import Symbol

from symprior.core.model import Model
from symprior.core.nodes import Label, Statement


def censoring_events(model: Model) -> list[Symbol]:
    """The symbol of each Censored(..., event=status). Only the statement tells it from others."""
    keywords = sp.Tuple(*model.statements).atoms(Statement)
    return [keyword.right for keyword in keywords if keyword.left == Label.of("event")]
