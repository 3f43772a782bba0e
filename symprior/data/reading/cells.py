"""The number that one piece of text spells."""

import math
import re
from decimal import Decimal
from fractions import Fraction

POINT, COMMA = ".", ","  # the two decimal marks; the other one may then group thousands
NARROW_SPACES = "\u00a0\u2007\u2009\u200a\u202f"
QUOTED = 40  # characters of the user's text that a message shows

_SIGNS = str.maketrans("−–＋－．", "--+-.")
_TRUTHS = {"true": 1.0, "false": 0.0}
_MISSING = {"", "-", ".", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "null", "missing"}
_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_FRACTION = re.compile(r"[-+]?\d+/\d+")


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    """A number whose thousands, if they are grouped at all, are all grouped by one `gap`."""
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{grouping} '’{NARROW_SPACES}])\d{{3}}(?:(?P=gap)\d{{3}})*"
    digits = rf"(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"(?P<number>[-+]?(?:{digits})(?:[eE][-+]?\d{{1,4}})?)(?P<percent>\s?%)?")


_NUMBERS = {POINT: _pattern(POINT, COMMA), COMMA: _pattern(COMMA, POINT)}


def number_in(cell: str, mark: str = POINT) -> float | None:
    """The finite number in the cell, if it holds one with this decimal mark."""
    text = cell.strip().translate(_SIGNS)
    if match := _NUMBERS[mark].fullmatch(text):
        return _decimal(match, mark)
    if _FRACTION.fullmatch(text):
        return _fraction(text)
    return _TRUTHS.get(text.lower())


def _decimal(match: re.Match[str], mark: str) -> float | None:
    digits = match["number"]
    if match["gap"]:
        digits = digits.replace(match["gap"], "")
    digits = digits.replace(mark, POINT)
    value = float(digits)
    if match["percent"]:
        value = float(Decimal(digits).scaleb(-2))  # dividing the float by 100 would round twice
    return value if math.isfinite(value) else None


def _fraction(text: str) -> float | None:
    try:
        return float(Fraction(text))
    except (ZeroDivisionError, OverflowError, ValueError):  # 1/0, or too many digits
        return None


def is_number(cell: str) -> bool:
    return number_in(cell, POINT) is not None or number_in(cell, COMMA) is not None


def is_truth(cell: str) -> bool:
    return cell.strip().lower() in _TRUTHS


def is_name(cell: str) -> bool:
    """Whether the cell could head a column, which no value can, however badly it is typed."""
    text = cell.strip().lower()
    if text in _MISSING or text in _TRUTHS or text in ("inf", "infinity"):
        return False
    is_spreadsheet_error = text.startswith("#") and text.endswith(("!", "?"))
    return not is_spreadsheet_error and bool(re.match(r"\W*[^\W\d⁰¹²³⁴-⁹¼-¾]", text))


def fault_in(cell: str) -> str:
    """Why the cell gives no number, as the end of a sentence about it."""
    text = cell.strip()
    if text.lower() in _MISSING:
        return "is missing. Fill it in, or remove the observation."
    if _RAISED.search(text) and re.search(r"\d", text):
        return (
            f"is {text[:QUOTED]!r}, whose raised digits may be a power or a footnote mark. Write "
            "1e3 for 10³, or remove the mark."
        )
    return f"is {text[:QUOTED]!r}, which is not a number."


def both_readings(cell: str) -> str:
    """For a cell such as 1,200, as the end of a sentence about it."""
    readings = " or ".join(f"{number_in(cell, mark):.15g}" for mark in (POINT, COMMA))
    return f"is ambiguous: {cell.strip()} may be {readings}. Write the one that you mean."
