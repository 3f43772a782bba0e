"""Puts fresh output between the markers, laid out for the place where they stand."""

import re
import textwrap
from collections.abc import Callable, Collection
from dataclasses import replace

from symprior.core.errors import NotationError, SympriorError
from symprior.core.records import record
from symprior.documents import latex, markdown
from symprior.documents.files import LINE_END, Document
from symprior.documents.generated import is_replaceable
from symprior.documents.regions import Region, regions_in


@record
class Rewrite:
    fresh: Document
    warnings: list[str]
    objections: list[str]  # to saving it


def verbatim(text: str, language: str, form: str) -> str:
    if form == "latex":
        raise NotationError("A LaTeX document cannot hold this format. Leave --format out.")
    if form == "rst":
        return f"::\n\n{textwrap.indent(text, '   ')}"
    return f"```{language}\n{text}\n```"


def listing(code: str, language: str, form: str) -> str:
    """Exported code holds no backslash or backtick, so nothing in it can end its block."""
    if form == "latex":
        return f"\\begin{{verbatim}}\n{code}\n\\end{{verbatim}}"
    return verbatim(code, language, form)


def rewrite(document: Document, verbs: Collection[str], output: Callable[[Region], str]) -> Rewrite:
    regions, warnings = regions_in(document, verbs)
    parts = []
    objections = []
    done = 0
    for region in regions:
        try:
            text = output(region)
        except SympriorError as error:
            raise error.prefixed(f"{document.location(region.opening.start)}: ") from None
        if not is_replaceable(_old_output(document, region), text, region.command):
            objections.append(_would_lose_text(document, region))
        parts += [document.text[done : region.opening.end], _laid_out(document, region, text)]
        done = region.closing.start
    fresh = replace(document, text="".join(parts) + document.text[done:])
    if fresh != document and not _reads_alike(document, fresh, regions, verbs):
        objections.append(
            f"{document.path}: the output would turn a marker or the text after it into code. "
            "Look for a stray backtick before a marker, or for indented HTML around one."
        )
    return Rewrite(fresh, warnings, objections)


def _would_lose_text(document: Document, region: Region) -> str:
    return (
        f"{document.location(region.opening.start)}: between this marker and line "
        f"{document.line_number(region.closing.start)} stands text that symprior did not write. "
        "If a marker there is missing or misspelt, mend it. Otherwise move or delete the text."
    )


def _old_output(document: Document, region: Region) -> str:
    old = document.text[region.opening.end : region.closing.start]
    if region.inline:
        return re.sub(rf"^[\r\n]+{region.place.quote_signs}", "", old).strip().removesuffix("%")
    quote_signs = f"^{region.place.quote_signs}"
    lines = [re.sub(quote_signs, "", line).rstrip() for line in LINE_END.split(old)]
    return textwrap.dedent("\n".join(lines)).strip()


def _laid_out(document: Document, region: Region, text: str) -> str:
    """All that goes between the two markers."""
    lines = text.split("\n")
    if document.form == "latex" and region.inline:
        # The end of the line is a space to TeX, unless a % hides it.
        ending = "" if latex.word_follows(document, region.closing) else "%"
        return _on_own_lines(document, region, [lines[0] + ending])
    if region.inline and region.place.in_table:
        return _without_bars(lines[0])
    if region.inline and region.place.starts_html:  # the sentence starts on the next line
        return _line_end(document, region) + region.place.margin + lines[0]
    if region.inline:
        return lines[0]
    if document.form != "latex":
        lines = ["", *lines, ""]
    return _on_own_lines(
        document, region, [(region.place.margin + line).rstrip() for line in lines]
    )


def _on_own_lines(document: Document, region: Region, lines: list[str]) -> str:
    return _line_end(document, region).join(["", *lines, _closing_margin(document, region)])


def _line_end(document: Document, region: Region) -> str:
    """That of the opening marker, or on the last line that of the first."""
    ending = LINE_END.search(document.text, region.opening.end) or LINE_END.search(document.text)
    return ending.group() if ending else "\n"


def _without_bars(formula: str) -> str:
    """A bar would end the cell of a table."""
    if not formula.startswith("$"):
        return formula.replace("|", r"\|")
    return formula.replace(r"\|", r"\Vert{}").replace("|", r"\vert{}")


def _closing_margin(document: Document, region: Region) -> str:
    """The closing marker's own, unless text stands before it or it would turn into code."""
    margin = region.place.margin
    own = document.line_before(region.closing.start)
    if own.strip(" \t>"):
        return margin
    opening_column = markdown.width(document.line_before(region.opening.start))
    too_deep = min(opening_column, markdown.width(own)) > markdown.width(margin)
    if document.is_markdown and too_deep:
        return margin
    return own


def _reads_alike(
    document: Document, fresh: Document, regions: list[Region], verbs: Collection[str]
) -> bool:
    """The output's blank lines and backticks can change how the text around it is parsed."""
    try:
        fresh_regions, _ = regions_in(fresh, verbs)
    except NotationError:
        return False
    if len(fresh_regions) != len(regions):
        return False
    if not document.is_markdown:
        return True
    return markdown.count_indented_code(fresh) <= markdown.count_indented_code(document)
