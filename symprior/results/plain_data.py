"""The parts of a result as strings, numbers and lists, for JSON."""

from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic

from symprior.core.typed_form import typed
from symprior.results.distribution import Distribution
from symprior.results.presentation import Line


def of_value(value: Any) -> Any:
    if isinstance(value, sp.MatrixBase):
        return [[typed(entry) for entry in row] for row in value.tolist()]
    if isinstance(value, Basic):
        return typed(value)
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, bool | float | tuple | dict):
        return value
    return repr(value)


def of_distribution(law: Distribution) -> dict[str, Any]:
    proper = law.proper
    return {
        "name": law.name,
        "params": {name: of_value(value) for name, value in law.params.items()},
        "support": str(law.support),
        "proper": typed(proper) if isinstance(proper, Basic) else proper,
    }


def of_line(line: Line) -> dict[str, Any]:
    return {
        "text": line.text,
        "relation": line.relation,
        "expression": of_value(line.expression),
        "reason": line.reason,
    }
