"""Which files are documents, and their text."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from symprior.core.errors import NotationError
from symprior.core.records import record

FORMS = {
    ".md": "github",
    ".markdown": "github",
    ".qmd": "markdown",
    ".rmd": "markdown",
    ".tex": "latex",
    ".rst": "rst",
}
LINE_END = re.compile(r"\r\n|\r|\n")
BYTE_ORDER_MARK = "\ufeff"


def find(paths: Iterable[Path]) -> list[Path]:
    """The files themselves, and the documents in the folders."""
    files = []
    for path in paths:
        if path.is_dir():
            files += sorted(p for p in path.rglob("*") if _is_visible_document(p, path))
        else:
            files.append(path)
    return list(dict.fromkeys(files))


def _is_visible_document(path: Path, folder: Path) -> bool:
    parts = path.relative_to(folder).parts
    if any(part.startswith(".") or part == "node_modules" for part in parts):
        return False
    return path.suffix.lower() in FORMS and path.is_file()


@record
class Document:
    path: Path
    text: str
    form: str

    @staticmethod
    def read(path: Path) -> "Document":
        if path.suffix.lower() not in FORMS:
            raise NotationError(f"{path}: a document must end in one of {', '.join(FORMS)}.")
        text = path.read_bytes().decode("utf-8", "surrogateescape")
        if "\0" in text:
            raise NotationError(f"{path}: this is not UTF-8 text. Save it as UTF-8.")
        return Document(path, text, FORMS[path.suffix.lower()])

    @property
    def content(self) -> bytes:
        return self.text.encode("utf-8", "surrogateescape")

    @property
    def is_markdown(self) -> bool:
        return self.form in ("github", "markdown")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(ending.end() for ending in LINE_END.finditer(self.text))]

    @cached_property
    def lines(self) -> list[str]:
        return LINE_END.split(self.text.removeprefix(BYTE_ORDER_MARK))

    def line_number(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def line_before(self, offset: int) -> str:
        start = self.line_starts[self.line_number(offset) - 1]
        return self.text[start:offset].removeprefix(BYTE_ORDER_MARK)

    def location(self, offset: int) -> str:
        return f"{self.path}:{self.line_number(offset)}"
