"""Finds the markers in a user's document, and rewrites only what stands between them."""

import os
import re
import shutil
import tempfile
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from symprior.core.errors import NotationError, SympriorError

FORMS = {
    ".md": "github",
    ".markdown": "github",
    ".qmd": "markdown",
    ".rmd": "markdown",
    ".tex": "latex",
    ".rst": "rst",
}

_END = r"(?=\r|\n|\Z)"
_START = r"(?:(?<=[\r\n\ufeff])|\A)"
_REST = r"[^\r\n]*"
_GAP = r"[^\S\r\n]*"

_MARKDOWN = (
    r"<!--\s*(?:(?P<close>/\s*symprior)|symprior\s*:(?P<command>(?:(?!-->|<!--)[\s\S])*?))\s*-->"
    r"|(?P<broken><!--\s*symprior\s*:)"
)
_TO_LINE_END = (
    rf"(?:(?P<close>/{_GAP}symprior){_GAP}|symprior{_GAP}:(?!:)(?P<command>{_REST})){_END}"
)
_LATEX = rf"(?<!\\)%+{_GAP}{_TO_LINE_END}"
_RST = rf"\.\.[ \t]+{_TO_LINE_END}"

# Code that shows a marker. Each is tried before a marker at the same place, and is skipped whole.
_FENCE = (
    rf"{_START}[ \t>]*(?:[-*+] +|\d+[.)] +)?"
    rf"(?P<fence>(?P<mark>[`~])(?P=mark){{2,}})(?!(?P=mark))(?!{_REST}`)"
    rf"[\s\S]*?(?:[\r\n][ \t>]*(?P=fence)(?P=mark)*[ \t]*{_END}|\Z)"
)
_SPAN = (
    r"(?<![`\\])(?P<ticks>`+)(?!`)"
    r"(?:[^\r\n]|\r?\n(?![ \t]*(?:\r?\n|<!--|```)))*?(?<!`)(?P=ticks)(?!`)"
)
_MARKDOWN_CODE = rf"{_FENCE}|{_SPAN}|<(?P<tag>pre|code)\b[\s\S]*?</(?P=tag)>"
_LATEX_CODE = (
    r"\\begin\{(?P<env>verbatim\*?|lstlisting|minted|comment|alltt)\}[\s\S]*?\\end\{(?P=env)\}"
    r"|\\(?:verb\*?|lstinline)(?P<bar>[^\w\s])[^\r\n]*?(?P=bar)"
)
_LATEX_COMMENT = rf"|(?<!\\)%{_REST}"
_RST_CODE = (
    rf"{_START}(?P<indent>[ \t]*)"
    rf"(?:\.\. +(?:code|code-block|sourcecode|parsed-literal)::{_REST}"
    rf"|(?![ \t]|\.\. ){_REST}::{_GAP})"
    rf"(?:(?:\r\n|\r|\n)(?:(?P=indent)[ \t]{_REST}|{_GAP}{_END}))+|``[^\r\n]*?``"
)

_SCANNERS = {
    form: re.compile(pattern, re.IGNORECASE)
    for form, pattern in {
        "github": f"{_MARKDOWN_CODE}|{_MARKDOWN}",
        "markdown": f"{_MARKDOWN_CODE}|{_MARKDOWN}",
        "latex": f"{_LATEX_CODE}|{_LATEX}{_LATEX_COMMENT}",
        "rst": f"{_RST_CODE}|{_RST}",
    }.items()
}


@dataclass(frozen=True)
class Marker:
    command: str
    line: int
    start: int  # of what stands between the two markers
    end: int
    inline: bool  # inside a sentence
    margin: str  # what each line of a block starts with


def find(paths: Iterable[Path]) -> list[Path]:
    """The files themselves, and the documents in the folders."""
    found = []
    for path in paths:
        inside = (
            p
            for p in path.rglob("*")
            if not any(
                part.startswith(".") or part == "node_modules" for part in p.relative_to(path).parts
            )
        )
        found += (
            sorted(p for p in inside if p.suffix.lower() in FORMS and p.is_file())
            if path.is_dir()
            else [path]
        )
    return list(dict.fromkeys(found))


def verbatim(text: str, language: str, form: str) -> str:
    if form == "latex":
        raise NotationError("A LaTeX document cannot hold this format. Leave --format out.")
    return (
        f"::\n\n{textwrap.indent(text, '   ')}" if form == "rst" else f"```{language}\n{text}\n```"
    )


@dataclass(frozen=True)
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

    def write(self, text: str) -> None:
        """All or nothing, through any symbolic link, and with the file's mode."""
        target, content = self.path.resolve(), text.encode("utf-8", "surrogateescape")
        if target.stat().st_nlink > 1:  # a rename would part it from its other names
            target.write_bytes(content)
            return
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".symprior-") as folder:
            fresh = Path(folder, target.name)
            fresh.write_bytes(content)
            shutil.copymode(target, fresh)
            os.replace(fresh, target)

    def _before(self, place: int) -> str:
        """The line up to this place."""
        return self.text[
            max(self.text.rfind("\n", 0, place), self.text.rfind("\r", 0, place)) + 1 : place
        ].lstrip("\ufeff")

    def _line(self, place: int) -> int:
        return len(re.findall(r"\r\n|\r|\n", self.text[:place])) + 1

    def _is_indented_code(self, place: int) -> bool:
        """In Markdown, four spaces make code, unless they continue a list item."""
        indent = self._before(place).expandtabs(4)
        if self.form not in ("github", "markdown") or not indent.startswith("    "):
            return False
        depth = len(indent) - len(indent.lstrip())
        for line in reversed(
            self.text[: place - len(self._before(place))].expandtabs(4).splitlines()
        ):
            if item := re.match(r" *(?:[-*+]|\d+[.)]) +", line):
                if item.end() <= depth:
                    return depth - item.end() >= 4
            elif line.strip() and not line.startswith(" "):
                break
        return True

    def markers(self) -> Iterator[Marker]:
        opening = None
        for match in _SCANNERS[self.form].finditer(self.text):
            kind = next(
                (k for k in ("command", "close", "broken") if match.groupdict().get(k) is not None),
                None,
            )
            if (
                kind is None
                or (not opening and self._is_indented_code(match.start()))
                or (self.form == "rst" and self._before(match.start()).strip())
            ):
                continue
            if kind == "broken" or (kind == "close") != bool(opening):
                problem = "closes nothing" if kind == "close" else "is not closed"
                raise NotationError(
                    f"{self.path}:{self._line((opening or match).start())}: this marker {problem}."
                )
            if opening:
                before, same_line = (
                    self._before(opening.start()),
                    not re.search(r"[\r\n]", self.text[opening.end() : match.start()]),
                )
                inline = bool(before.strip()) if self.form == "latex" else same_line
                yield Marker(
                    opening["command"].strip(),
                    self._line(opening.start()),
                    opening.end(),
                    match.start(),
                    inline,
                    re.sub(r"[^\s>]", " ", before) * (not inline),
                )
            opening = None if opening else match
        if opening:
            raise NotationError(
                f"{self.path}:{self._line(opening.start())}: this marker is not closed."
            )

    def rewritten(self, content: Callable[[Marker], str]) -> str:
        parts, done = [], 0
        for marker in list(self.markers()):
            try:
                lines = content(marker).split("\n")
            except SympriorError as error:
                raise error.prefixed(f"{self.path}:{marker.line}: ") from None
            ending = re.search(r"\r\n|\r|\n", self.text[marker.start :])
            newline = ending.group() if ending else "\n"
            if marker.inline and self.form != "latex":
                between = lines[0]
            else:  # a comment sign ends an inline formula's line, so that TeX adds no space there
                gap = [""] * (self.form != "latex")
                body = (
                    [lines[0] + "%"]
                    if marker.inline
                    else [(marker.margin + line).rstrip() for line in (*gap, *lines, *gap)]
                )
                closer = self._before(marker.end)
                between = newline.join(
                    ["", *body, closer if not closer.strip(" \t>") else marker.margin]
                )
            parts += [self.text[done : marker.start], between]
            done = marker.end
        return "".join(parts) + self.text[done:]
