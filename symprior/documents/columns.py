"""What a LaTeX document's class options say of its lines."""

import re

from symprior.core.records import record
from symprior.documents.files import Document

_COMMENT = re.compile(r"(?<!\\)%[^\r\n]*")
_CLASS_OPTIONS = re.compile(r"\\documentclass\s*\[([^\]]*)\]")
_TYPE_SIZES = {"11pt": 11, "12pt": 12}
# In points, of the standard classes in two columns. Most journals have wider ones.
_COLUMNS = {"a5paper": 132, "b5paper": 172, "executivepaper": 184, "a4paper": 221}
_ON_LETTER_PAPER = 229


@record
class Layout:
    type_size: float = 10  # in points
    column: float | None = None  # its width in points, if there are two


def layout_of(document: Document) -> Layout:
    found = document.form == "latex" and _CLASS_OPTIONS.search(_COMMENT.sub("", document.text))
    if not found:
        return Layout()
    options = [option.strip() for option in found[1].split(",")]
    size = next((_TYPE_SIZES[option] for option in options if option in _TYPE_SIZES), 10)
    if "twocolumn" not in options:
        return Layout(size)
    column = next((_COLUMNS[option] for option in options if option in _COLUMNS), _ON_LETTER_PAPER)
    return Layout(size, column)
