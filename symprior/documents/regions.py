"""Pairs opening markers with closing ones, and accounts for all that only looks like a marker."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from symprior.core.errors import NotationError
from symprior.core.records import record
from symprior.documents import latex, markdown, restructured
from symprior.documents.comments import Comment, Place, comments_in, spelling
from symprior.documents.files import LINE_END, Document

# How a result stands in a sentence that its marker opens: the closing marker touches it.
_ONE_LINE_BELOW = re.compile(r"(?:\r\n|\r|\n)[^\r\n]*[^\s>]")
_BAR_OUTSIDE_SYMBOLS = re.compile(r"""(?P<symbol>--symbol[ =]+(?:"[^"]*"|'[^']*'|\S+))|\\\|""")


@record
class Region:
    """What stands between a marker and its closing marker."""

    command: str
    opening: Comment
    closing: Comment
    place: Place
    inline: bool  # inside a sentence


class _Placed(NamedTuple):
    comment: Comment
    place: Place


def regions_in(document: Document, verbs: Collection[str]) -> tuple[list[Region], list[str]]:
    """The regions, and a warning for each possible marker that is left alone."""
    regions = []
    warnings = []
    opened: _Placed | None = None
    misspelt_opening = None
    for comment, place in _placed_comments(document, verbs):
        if opened:
            _require_closing(document, opened.comment, comment, place)
            regions.append(_region(document, opened, comment))
            if regions[-1].inline and opened.place.ends_paragraph:
                warnings.append(
                    f"{document.location(opened.comment.start)}: a marker that starts a line ends "
                    "the paragraph above it. Move it to the end of the line before."
                )
            opened = None
        elif place.is_example:
            continue
        elif place.skipped_because:
            warnings.append(
                f"{document.location(comment.start)}: this marker is left alone, because "
                f"{place.skipped_because}."
            )
        elif comment.closes and misspelt_opening:
            raise NotationError(_misspelt(document, misspelt_opening))
        elif not comment.well_formed:
            warnings.append(_misspelt(document, comment))
            misspelt_opening = None if comment.closes else comment
        elif comment.closes:
            raise NotationError(f"{document.location(comment.start)}: this marker closes nothing.")
        else:
            opened = _Placed(comment, place)
            misspelt_opening = None
    if opened:
        raise NotationError(_not_closed(document, opened.comment))
    return regions, warnings


def _placed_comments(document: Document, verbs: Collection[str]) -> Iterator[_Placed]:
    comments = comments_in(document, verbs)
    if not comments:
        return
    language = {"latex": latex, "rst": restructured}.get(document.form, markdown)
    done = 0
    for comment, place in zip(comments, language.places(document, comments), strict=True):
        if comment.name_start < done:  # part of the previous marker's command
            continue
        yield _Placed(comment, place)
        if not place.is_example:
            done = comment.end


def _require_closing(document: Document, opening: Comment, comment: Comment, place: Place) -> None:
    """symprior never writes anything like a marker, so the next one must be the closing one."""
    if not comment.closes:
        raise NotationError(_not_closed(document, opening))
    if not comment.well_formed:
        raise NotationError(_misspelt(document, comment))
    if place.is_example or (place.skipped_because and not place.is_indented_code):
        raise NotationError(
            f"{document.location(opening.start)}: this marker is not closed. The closing marker on "
            f"line {document.line_number(comment.start)} does not count, because "
            f"{place.skipped_because or 'it is inside code'}."
        )


def _region(document: Document, opened: _Placed, closing: Comment) -> Region:
    opening, place = opened
    if document.form == "latex":
        inline = bool(document.line_before(opening.start).strip())
    else:
        between = document.text[opening.end : closing.start]
        is_set_below = place.starts_html and _ONE_LINE_BELOW.fullmatch(between)
        inline = bool(is_set_below) or not LINE_END.search(between)
    if not inline and (place.in_table or place.in_heading):
        raise NotationError(
            f"{document.location(opening.start)}: in a table or a heading, put the closing marker "
            "on the same line."
        )
    # A command that runs over several lines of a block quote has the quote's signs in it.
    command = re.sub(rf"(?<=[\r\n]){place.quote_signs}", "", opening.command)
    if place.in_table:  # where a bar must be escaped, even in a comment
        command = _BAR_OUTSIDE_SYMBOLS.sub(lambda found: found["symbol"] or "|", command)
    return Region(command, opening, closing, place, inline)


def _not_closed(document: Document, opening: Comment) -> str:
    return (
        f"{document.location(opening.start)}: this marker is not closed. Close it with: "
        f"{spelling(document, closes=True)}"
    )


def _misspelt(document: Document, comment: Comment) -> str:
    return (
        f"{document.location(comment.start)}: this looks like a marker, but is not one. Write: "
        f"{spelling(document, comment.closes)}"
    )
