"""The functions that an integrand can hold, sorted by how SciPy is asked for them."""

from typing import Any

import sympy as sp

from symprior.special.record import InFloats
from symprior.special.table import RECORDS, kinds

Array = Any

IN_FLOATS: dict[Any, InFloats] = {
    function: record.floats for function, record in RECORDS.items() if record.floats.value
}
BY_LOGARITHM = kinds(lambda record: record.floats.log)

# Those whose values SciPy rounds once more. The error of exp and log is in their logarithms.
ROUNDED = kinds(
    lambda record: (
        record.floats.value
        and not (record.floats.log or record.has_kinks or record.has_jumps)
        and record.function not in (sp.exp, sp.log)
    )
)
