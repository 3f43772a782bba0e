"""Intervals and percentiles in words, as the probabilities that they state."""

import re
from collections.abc import Iterator
from decimal import Decimal
from enum import Enum, auto

from sympy import Symbol

from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.syntax.parser import Parser, parse, tokens
from symprior.syntax.tokens import CLOSERS, OPENERS, Token, plain_name
from symprior.syntax.trees import Tree


class _Form(Enum):
    INTERVAL = auto()  # 95% interval = (2, 10)
    QUANTILE = auto()  # 90th percentile = 7
    QUARTILES = auto()  # IQR = (2, 5), with or without the median between them
    QUARTILE = auto()  # upper quartile = 5


_KEYWORD = re.compile(
    r"interval|range|cr?i(?![a-z])|hdi|hpd|iqr|quantile|centile|quartile", re.IGNORECASE
)
_LEVEL = r"(?P<level>\d*\.?\d+)\s*(?P<percent>\\?%|percent)?"
_QUALITIES = (
    r"(?:(?:central|equal[- ]?tail(?:ed)?|credible|credibility|confidence|probability|prior"
    r"|predictive|prediction|uncertainty|plausible)\s+)*"
)
_INTERVAL = r"(?:interval|range|cr?i)"
_NAME = r"(?P<name>\\?[^\W\d]\w*)"
_ABOUT = rf"(?:\s+(?:for|of|on)\s+{_NAME}|\s*\(\s*(?P<argument>\\?[^\W\d]\w*)\s*\))?"
_CALL = rf"\s*\(\s*(?:{_NAME}\s*,\s*)?{_LEVEL}\s*\)"
_IS = r"(?:\s*(?:==?|:|∈)\s*|\s+(?:is|are|in)\b\s*|\s+)"
_HEADS = [
    (_Form.INTERVAL, rf"{_QUALITIES}{_LEVEL}[\s-]*{_QUALITIES}{_INTERVAL}{_ABOUT}"),
    (_Form.INTERVAL, rf"{_QUALITIES}{_INTERVAL}{_CALL}"),
    (_Form.INTERVAL, rf"{_QUALITIES}{_INTERVAL}[\s_]*{_LEVEL}{_ABOUT}"),
    (_Form.QUANTILE, rf"{_LEVEL}(?:st|nd|rd|th)?[\s-]*(?P<word>quantile|(?:per)?centile){_ABOUT}"),
    (_Form.QUANTILE, rf"(?P<word>quantile|(?:per)?centile){_CALL}"),
    (_Form.QUARTILES, rf"(?:quartiles|iqr|interquartile\s+range){_ABOUT}"),
    (_Form.QUARTILE, rf"(?P<word>lower|first|upper|third)\s+quartile{_ABOUT}"),
]
_PATTERNS = [
    (form, re.compile(rf"(?:the\s+|an?\s+)?{head}{_IS}(?P<ends>.+)", re.IGNORECASE | re.DOTALL))
    for form, head in _HEADS
]
_TWO_ENDS = re.compile(
    r"(?:from\s+|between\s+)?(.+?)(?:\s+(?:to|and)\s+|\s*(?:\.{2,3}|…|(?<=[\d%])–)\s*)(.+)",
    re.IGNORECASE | re.DOTALL,
)
_SHORTEST = re.compile(r"\b(?:hdi|hpdi?|highest|shortest)\b", re.IGNORECASE)
_LOWER_QUARTILE = Decimal("0.25")
_MEDIAN = Decimal("0.5")
_UPPER_QUARTILE = Decimal("0.75")


def statements(text: str, variables: list[Symbol], domain: Domain) -> list[Tree]:
    """The statements of a text, with `95% interval = (2, 10)` as two probabilities."""
    if not isinstance(text, str) or not _KEYWORD.search(text):
        return parse(text)
    trees = []
    for part in _separated(tokens(text)):
        start, end = part[0].start, part[-1].end
        whole = Tree("words", None, (), text, start, end)
        spelt_out = _as_probabilities(whole, variables, domain)
        trees += spelt_out or Parser(text, [*part, Token("end", "", end, end)]).statements()
    return trees


def _separated(all_tokens: list[Token]) -> Iterator[list[Token]]:
    """The parts between separators outside brackets. The "and" of "between 2 and 10" is none."""
    part: list[Token] = []
    depth = 0
    awaits_and = False
    for token in all_tokens:
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
        word = token.text.lower()
        is_joining = word == "for" or (token.kind == "and" and awaits_and)
        awaits_and = word == "between" or (awaits_and and token.kind != "and")
        is_separator = depth == 0 and token.kind in (";", ",", "and") and not is_joining
        if not (is_separator or token.kind == "end"):
            part.append(token)
        elif part:
            yield part
            part = []


def _as_probabilities(whole: Tree, variables: list[Symbol], domain: Domain) -> list[Tree]:
    """Nothing, if the statement is of another kind."""
    if _SHORTEST.search(str(whole)):
        raise whole.error("State an equal-tailed interval, as in '95% interval = (2, 10)'.")
    for form, pattern in _PATTERNS:
        if match := pattern.fullmatch(str(whole)):
            return _spelt_out(form, match.groupdict(), whole, variables, domain)
    return []


def _spelt_out(
    form: _Form, words: dict[str, str], whole: Tree, variables: list[Symbol], domain: Domain
) -> list[Tree]:
    """P(x < end) = level, for each end. `words` are the groups of the form's pattern."""
    name = words["name"] or words.get("argument") or variables[0].name
    x = next((v for v in variables if v.name == plain_name(name.lstrip("\\"))), None)
    if x is not None and domain[x].integer:
        raise whole.error(
            "For whole numbers this does not fix a probability. Write one, as in "
            f"P({x} <= 4) = 0.8."
        )
    ends = _ends(words["ends"])
    levels = _levels(form, words, len(ends), whole)
    if len(ends) != len(levels):
        need = "one value" if len(levels) == 1 else "its two ends, as in (2, 10)"
        raise whole.error(f"This needs {need}.")
    pairs = zip(ends, levels, strict=True)
    try:
        return [parse(f"P({name} < {end}) = {level.normalize():f}")[0] for end, level in pairs]
    except NotationError:
        raise whole.error("A belief needs numbers here.") from None


def _ends(text: str) -> list[str]:
    is_bracketed = text[0] in "([" and text[-1] in ")]"
    inner = text[1:-1] if is_bracketed else text
    if match := _TWO_ENDS.fullmatch(inner):
        return list(match.groups())
    if not is_bracketed:
        return [text]
    return [inner[part[0].start : part[-1].end] for part in _separated(tokens(inner))]


def _levels(form: _Form, words: dict[str, str], count: int, whole: Tree) -> list[Decimal]:
    """The probability below each end."""
    word = words.get("word", "").lower()
    if form is _Form.QUARTILES:
        if count == 3:
            return [_LOWER_QUARTILE, _MEDIAN, _UPPER_QUARTILE]
        return [_LOWER_QUARTILE, _UPPER_QUARTILE]
    if form is _Form.QUARTILE:
        if word in ("lower", "first"):
            return [_LOWER_QUARTILE]
        return [_UPPER_QUARTILE]
    level = Decimal(words["level"])
    is_bare_percentage = form is _Form.INTERVAL and level > 1  # as in CI95
    if words["percent"] or word.endswith("centile") or is_bare_percentage:
        level /= 100
    if not 0 < level <= 1:
        raise whole.error("The level must lie between 0 and 1. For a percentage, write 90%.")
    if form is _Form.INTERVAL:
        return [(1 - level) / 2, (1 + level) / 2]
    return [level]
