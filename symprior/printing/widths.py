"""The width that a user asks for, as room in the units of a style."""

import re

from symprior.core.errors import NotationError

Width = float | str | None

COLUMNS = 100
EMS = 34.0  # the text width of LaTeX's article class
POINTS_PER_EM = 10

_FEWEST_COLUMNS = 40
FEWEST_POINTS = 140
_POINTS = {"": 1, "pt": 1, "mm": 72.27 / 25.4, "cm": 72.27 / 2.54, "in": 72.27, "em": POINTS_PER_EM}
_LENGTH = re.compile(r"\s*([0-9]{1,6}(?:\.[0-9]*)?)\s*([a-z]*)\s*")


def in_columns(width: Width) -> int:
    if width is None:
        return COLUMNS
    length = _LENGTH.fullmatch(str(width))
    if not length or length[2] or float(length[1]) < _FEWEST_COLUMNS:
        raise NotationError(
            f"The width of text is a number of columns, at least {_FEWEST_COLUMNS}, not {width!r}."
        )
    return int(float(length[1]))


def in_ems(width: Width) -> float:
    if width is None:
        return EMS
    length = _LENGTH.fullmatch(str(width))
    points = float(length[1]) * _POINTS.get(length[2], 0) if length else 0
    if points < FEWEST_POINTS:
        raise NotationError(
            "The width of typeset mathematics is a number of points, or a length in pt, mm, cm, in "
            f"or em, such as '8cm'. It is at least {FEWEST_POINTS}pt, not {width!r}."
        )
    return points / POINTS_PER_EM
