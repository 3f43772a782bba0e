"""The usual numbers of each variable, as a table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from sympy import Expr

from symprior.core.errors import ImproperError, UndecidedError
from symprior.results.summaries.density import HeavyTailError
from symprior.results.summaries.valleys import ValleyError

Cell = float | tuple[float, float] | str  # words say why there is no number

_DIGITS = 6
_MOST_DIGITS = 15
_DIGITS_OF_WIDTH = 4  # that the two ends of an interval should give


@dataclass(frozen=True, repr=False)
class Summary:
    """The mean, sd, median and equal-tailed interval of each variable. It prints as a table.

    Attributes
    ----------
    rows : mapping
        The row of each variable, by name.
    mass : float
        The probability in each interval.

    Examples
    --------
    >>> from symprior import transform
    >>> summary = transform("u ~ Uniform(0, 1)", "x = 2 u").distribution.summary(0.9)
    >>> list(summary.rows), summary.mass
    (['x'], 0.9)
    >>> print(summary)
        mean        sd   median   90% interval
    x      1   0.57735        1     (0.1, 1.9)
    """

    rows: Mapping[str, Mapping[str, Cell]]
    mass: float

    def __getitem__(self, name: str) -> Mapping[str, Cell]:
        """The row of one variable.

        Returns
        -------
        mapping
            Floats for "mean", "sd" and "median", and a pair for "interval". In place of a number
            there may be "does not exist", "may not exist", "not determined" or "not found".

        Examples
        --------
        >>> from symprior import transform
        >>> summary = transform("u ~ Uniform(0, 1)", "x = 1/u").distribution.summary()
        >>> summary["x"]["mean"], round(summary["x"]["median"], 6)
        ('does not exist', 2.0)
        """
        return self.rows[name]

    def __repr__(self) -> str:
        heading = ["", "mean", "sd", "median", f"{100 * self.mass:g}% interval"]
        lines = [heading, *([name, *_texts(row)] for name, row in self.rows.items())]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("   ".join(map(str.rjust, line, widths)) for line in lines)


class Summarisable(Protocol):
    def mean(self) -> Expr: ...

    def sd(self) -> Expr: ...

    def quantile(self, probability: float, /) -> float: ...

    def interval(self, mass: float, /) -> tuple[float, float]: ...


def summarised(laws: Mapping[str, Summarisable], mass: float) -> Summary:
    return Summary({name: _row(law, mass) for name, law in laws.items()}, mass)


def _row(law: Summarisable, mass: float) -> dict[str, Cell]:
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
    except ValleyError:
        return "not determined"
    except UndecidedError:
        return "not found"


def _texts(row: Mapping[str, Cell]) -> list[str]:
    digits = _digits_to_tell_apart(row["interval"])
    return [
        _text(row["mean"], digits),
        _text(row["sd"], _DIGITS),
        _text(row["median"], digits),
        _text(row["interval"], digits),
    ]


def _digits_to_tell_apart(interval: Cell) -> int:
    if not isinstance(interval, tuple):
        return _DIGITS
    low, high = interval
    size = max(abs(low), abs(high))
    for digits in range(_DIGITS, _MOST_DIGITS + 1):
        if size <= (high - low) * 10 ** (digits - _DIGITS_OF_WIDTH):
            return digits
    return _DIGITS


def _text(cell: Cell, digits: int) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, tuple):
        low, high = cell
        return f"({low:.{digits}g}, {high:.{digits}g})"
    return f"{cell:.{digits}g}"
