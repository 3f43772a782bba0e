"""Finds each marker, and each piece of text that was probably meant as one."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from symprior.core.records import record
from symprior.documents.files import Document

NAME = "symprior"
_RESEMBLANCE = 0.75  # lets two slips through

_GAP = r"[^\S\r\n]*"
_LINE_START = r"(?<![^\r\n\ufeff])"
_TO_LINE_END = (
    rf"(?P<closes>/{_GAP})?(?P<name>{NAME}){_GAP}"
    r"(?(closes)|:(?!:)(?P<command>[^\r\n]*))(?![^\r\n])"
)
_MARKDOWN = re.compile(
    rf"<!--\s*(?P<closes>/\s*)?(?P<name>{NAME})"
    r"(?(closes)|\s*:(?P<command>(?:(?!-->|<!--)[\s\S])*?))\s*-->",
    re.IGNORECASE,
)
_LATEX = re.compile(rf"(?:(?<![\\%])|(?<=\\\\)|(?<=\\%))%+{_GAP}{_TO_LINE_END}", re.IGNORECASE)
_RST = re.compile(rf"\.\.[ \t]+{_TO_LINE_END}", re.IGNORECASE)

# How a comment starts in any of the languages, with the dashes and dots that editors substitute.
_LEAD = (
    rf"<{_GAP}!?{_GAP}[-–—−]*|![-–—−]+|(?<!%)%+|\#{_GAP}\(|\{{/\*"
    rf"|(?<!\S)\.\.(?= )|{_LINE_START}{_GAP}[.…]+"
)
_LOOKALIKE = re.compile(
    rf"(?:(?P<lead>{_LEAD})[\s\u200b]*|{_LINE_START}{_GAP})"
    rf"(?P<closes>(?:[/\\]+|end[-_ ]?){_GAP})?"
    rf"(?=(?P<name>sym[-_ ]prior|\w+)(?P<rest>[^\r\n]{{0,40}}))",
    re.IGNORECASE,
)
_NOTHING_MORE = re.compile(r"\s*(?:[-–—−]*>|[-–—−]{2}|\)|\*/|$)")
_CLOSING_WORD = re.compile(r"[\s:_-]*(?:/|end\b)", re.IGNORECASE)


@record
class Comment:
    start: int
    end: int
    name_start: int
    closes: bool
    well_formed: bool
    command: str = ""


@record
class Place:
    """Where a comment stands in its document."""

    margin: str = ""  # what a line starts with, to stay in the same container
    is_example: bool = False
    skipped_because: str = ""  # of a place that may or may not be meant as an example
    is_indented_code: bool = False
    in_table: bool = False
    in_heading: bool = False
    starts_html: bool = False  # it opens its line, all of which CommonMark then takes for HTML
    ends_paragraph: bool = False  # which ran on to the line before

    @property
    def quote_signs(self) -> str:
        """A pattern for the signs with which block quotes start each further line."""
        return rf"(?:[ \t]*>){{0,{self.margin.count('>')}}}"


def spelling(document: Document, closes: bool) -> str:
    """How a marker is written in this document."""
    words = f"/{NAME}" if closes else f"{NAME}: COMMAND"
    if document.is_markdown:
        return f"<!-- {words} -->"
    if document.form == "latex":
        return f"% {words}"
    return f".. {words}"


def comments_in(document: Document, verbs: Collection[str]) -> list[Comment]:
    """In order. They may overlap, as one shown in code can run on into a real one."""
    by_offset = {comment.name_start: comment for comment in _lookalikes(document, verbs)}
    by_offset |= {comment.name_start: comment for comment in _markers(document)}
    return [by_offset[offset] for offset in sorted(by_offset)]


def _markers(document: Document) -> Iterator[Comment]:
    pattern = {"latex": _LATEX, "rst": _RST}.get(document.form, _MARKDOWN)
    offset = 0
    while match := pattern.search(document.text, offset):
        yield Comment(
            match.start(),
            match.end(),
            match.start("name"),
            closes=bool(match["closes"]),
            well_formed=True,
            command=(match["command"] or "").strip(),
        )
        offset = match.end("name")


def _lookalikes(document: Document, verbs: Collection[str]) -> Iterator[Comment]:
    for match in _LOOKALIKE.finditer(document.text):
        closes = _would_close(match)
        if closes or _would_open(match, verbs):
            start = match.start("lead") if match["lead"] else match.start()
            yield Comment(start, match.end("name"), match.start("name"), closes, well_formed=False)


def _resembles_name(word: str) -> bool:
    if len(word) <= len("prior"):  # which is near enough, but a word in its own right
        return False
    return SequenceMatcher(None, word.lower(), NAME).ratio() >= _RESEMBLANCE


def _would_close(match: re.Match[str]) -> bool:
    if not match["lead"]:
        alone = match["closes"] == "/" and _NOTHING_MORE.match(match["rest"])
        return bool(alone) and _resembles_name(match["name"])
    says_so = match["closes"] or _CLOSING_WORD.match(match["rest"])
    is_path = re.match(r"[/.]\w", match["rest"])
    return bool(says_so) and not is_path and _resembles_name(match["name"])


def _would_open(match: re.Match[str], verbs: Collection[str]) -> bool:
    name, rest = match.group("name", "rest")
    has_colon = rest.lstrip().startswith((":", "："))
    starts_a_comment = match["lead"] and name.lower() == NAME
    if starts_a_comment and (has_colon or _NOTHING_MORE.match(rest)):
        return True
    next_word = re.match(r"\W+(\w+)", rest)
    if not next_word or next_word[1].lower() not in verbs:
        return False
    return bool(match["lead"] or has_colon) and _resembles_name(name)
