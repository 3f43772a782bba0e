"""The usual numbers of each variable, as a table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from symprior.core.errors import ImproperError, UndecidedError
from symprior.results.summaries.density import HeavyTailError

Cell = float | tuple[float, float] | str  # words say why there is no number


@dataclass(frozen=True, repr=False)
class Summary:
    """`rows[name]` has the "mean", "sd", "median" and "interval" of a variable."""

    rows: Mapping[str, Mapping[str, Cell]]
    mass: float

    @staticmethod
    def of(laws: Mapping[str, Any], mass: float) -> "Summary":
        return Summary({name: _row(law, mass) for name, law in laws.items()}, mass)

    def __getitem__(self, name: str) -> Mapping[str, Cell]:
        return self.rows[name]

    def __repr__(self) -> str:
        lines = [["", "mean", "sd", "median", f"{100 * self.mass:g}% interval"]]
        for name, row in self.rows.items():
            digits = _digits(row)
            lines.append(
                [name, *(_shown(cell, 6 if key == "sd" else digits) for key, cell in row.items())]
            )
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("   ".join(map(str.rjust, line, widths)) for line in lines)


def _row(law: Any, mass: float) -> dict[str, Cell]:
    return {
        "mean": _cell(lambda: float(law.mean())),
        "sd": _cell(lambda: float(law.sd())),
        "median": _cell(lambda: float(law.quantile(0.5))),
        "interval": _cell(lambda: law.interval(mass)),
    }


def _cell(find: Callable[[], Cell]) -> Cell:
    try:
        return find()
    except ImproperError:
        return "does not exist"
    except HeavyTailError:
        return "may not exist"
    except UndecidedError:
        return "not found"


def _digits(row: Mapping[str, Cell]) -> int:
    """Enough to tell the ends of the interval apart."""
    if not isinstance(ends := row["interval"], tuple):
        return 6
    size, width = max(map(abs, ends)), ends[1] - ends[0]
    return next((digits for digits in range(6, 16) if size <= width * 10 ** (digits - 4)), 6)


def _shown(cell: Cell, digits: int) -> str:
    if isinstance(cell, tuple):
        return f"({cell[0]:.{digits}g}, {cell[1]:.{digits}g})"
    return cell if isinstance(cell, str) else f"{cell:.{digits}g}"
