"""Where each comment stands in a LaTeX document."""

import re
from collections.abc import Sequence

from symprior.documents.comments import Comment, Place
from symprior.documents.files import Document

_PIECES = re.compile(
    r"(?P<code>"
    r"\\begin\{(?P<env>verbatim\*?|lstlisting|minted|comment|alltt)\}[\s\S]*?\\end\{(?P=env)\}"
    r"|\\(?:verb\*?|lstinline)(?P<bar>[^\w\s])[^\r\n]*?(?P=bar)"
    r")|(?P<escape>\\[\\%])|(?P<comment>%[^\r\n]*)",
    re.IGNORECASE,
)
# After any comments: what a space goes before. Punctuation, a note and a space itself need none.
_WORD = re.compile(
    r"(?:(?:\r\n|\r|\n)[ \t]*(?:%[^\r\n]*(?![^\r\n]))?)+?"
    r"(?:[\w(\[$`]|\{\\|\\\("
    r"|\\(?!(?:footnote\w*|label|index|end|par|space|q?quad|hspace|l?dots)\b)[A-Za-z])"
)


def word_follows(document: Document, closing: Comment) -> bool:
    return _WORD.match(document.text, closing.end) is not None


def places(document: Document, comments: Sequence[Comment]) -> list[Place]:
    pieces = list(_PIECES.finditer(document.text))
    return [_place(document, comment, pieces) for comment in comments]


def _place(document: Document, comment: Comment, pieces: Sequence[re.Match[str]]) -> Place:
    around = next((p for p in pieces if p.start() < comment.start < p.end()), None)
    if around is None:
        before = document.line_before(comment.start)
        if before.strip():
            return Place()
        return Place(margin=before)
    if around["code"]:
        return Place(is_example=True)
    if around["escape"]:
        return Place(skipped_because="its % is escaped")
    return Place(skipped_because="it is inside another comment")
