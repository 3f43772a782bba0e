"""Where each comment stands in a reStructuredText document."""

import re
from collections.abc import Sequence

from symprior.documents.comments import Comment, Place
from symprior.documents.files import Document

_ITEMS = r"\s*(?:(?:[-*+•]|\(?(?:\d+|#|[a-zA-Z])[.)])\s+)*"
_CODE_DIRECTIVE = re.compile(r"\.\. +(?:code|code-block|sourcecode|parsed-literal) ?::", re.I)
_FIELD = re.compile(r":[^:]+:\s")


def places(document: Document, comments: Sequence[Comment]) -> list[Place]:
    literal = _literal_lines(document.lines)
    return [_place(document, comment, literal) for comment in comments]


def _place(document: Document, comment: Comment, literal: set[int]) -> Place:
    before = document.line_before(comment.start)
    in_inline_literal = before.count("``") % 2 == 1
    if in_inline_literal or document.line_number(comment.start) in literal:
        return Place(is_example=True)
    if not re.fullmatch(_ITEMS, before):
        return Place(skipped_because="it does not start its line")
    return Place(margin=re.sub(r"\S", " ", before))


def _literal_lines(lines: Sequence[str]) -> set[int]:
    """The numbers of the lines in literal blocks and code directives."""
    lines = [line.expandtabs().rstrip() for line in lines]
    literal: set[int] = set()
    least_indent = None
    for number, line in enumerate(lines, 1):
        if least_indent is not None and (not line or _indent(line) >= least_indent):
            literal.add(number)
        elif "::" in line:
            least_indent = _literal_indent(line, lines[number:])
        else:
            least_indent = None
    return literal


def _literal_indent(line: str, following: Sequence[str]) -> int | None:
    """The least indent of the literal block that this line introduces, if it does."""
    words = re.sub(f"^{_ITEMS}", "", line)
    column = len(line) - len(words)
    if _CODE_DIRECTIVE.match(words):
        return column + 1
    if words.startswith(".. ") or not words.endswith("::"):
        return None
    if _FIELD.match(words):  # the field's body may go on at any smaller indent
        return max(column + 1, _indent(next(filter(None, following), "")))
    return column + 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
