"""Where each comment stands in a Markdown document.

markdown-it gives no columns for inline tokens. So each comment gets a numbered tag before the
document is parsed, and the token that holds the tag says what the comment is in.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from symprior.core.records import record
from symprior.documents.comments import Comment, Place
from symprior.documents.files import BYTE_ORDER_MARK, Document

INDENT = 4  # makes code, or the body of a footnote, an admonition or a tab

_TAG = re.compile("\ue000([0-9]+)\ue001")
_LABEL = re.compile(r"\[\^[^\]\s]+\]:[ \t]*|:[ \t]+")  # of a footnote or a definition
_TITLE = re.compile(r"(?:!!!|\?\?\?\+?) *\w|===[!+]* +[\"“]")  # of an admonition or a tab
_DIRECTIVE = re.compile(r"\s*\{(?!code|literal|raw|[rR]\b|python)[a-z][\w:-]*\}")  # of MyST
_CODE_ELEMENT = re.compile(r"<(pre|code)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
_CODE_IN_HTML = re.compile(r"(?<![`~])(`+|~~~+)(?![`~]).*?(?<![`~])\1(?![`~])", re.DOTALL)


@record
class _BlockStart:
    column: int
    slack: int  # how much further it is indented than its container asks


def places(document: Document, comments: Sequence[Comment]) -> list[Place]:
    starts: dict[int, _BlockStart] = {}
    blocks = _parser().parse(_tagged(document, comments), {"starts": starts})
    by_number = [Place() for _ in comments]
    for position, block in enumerate(blocks):
        for number, place in _places_in(block):
            assert block.map is not None
            parent = blocks[position - 1].type
            starts_html = block.type == "html_block" and _opens_with(block, number)
            by_number[number] = replace(
                place,
                margin=_margin(document, comments[number], block.map[0], starts),
                in_table=parent in ("th_open", "td_open"),
                in_heading=parent == "heading_open",
                starts_html=starts_html,
                ends_paragraph=starts_html and _follows_paragraph(blocks, position),
            )
    for number in _in_code_elements(blocks):
        reason = "it is inside <pre> or <code>"
        by_number[number] = replace(by_number[number], skipped_because=reason)
    return by_number


def _opens_with(block: Token, number: int) -> bool:
    return re.match(rf"\s*<!--\s*\ue000{number}\ue001", block.content) is not None


def _follows_paragraph(blocks: Sequence[Token], position: int) -> bool:
    """Whether it does so with no blank line between."""
    if position < 2 or blocks[position - 1].type != "paragraph_close":
        return False
    above, own = blocks[position - 2].map, blocks[position].map
    return bool(above and own and above[1] == own[0])


def count_indented_code(document: Document) -> int:
    blocks = _parser().parse(_tagged(document, ()), {"starts": {}})
    return sum(block.type == "code_block" for block in blocks)


def width(margin: str) -> int:
    return len(margin.expandtabs(INDENT))


def _tagged(document: Document, comments: Sequence[Comment]) -> str:
    parts = []
    done = 0
    for number, comment in enumerate(comments):
        parts += [document.text[done : comment.name_start], f"\ue000{number}\ue001"]
        done = comment.name_start
    return "".join([*parts, document.text[done:], "\n"]).removeprefix(BYTE_ORDER_MARK)


def _tags(text: str) -> list[int]:
    return [int(number) for number in _TAG.findall(text)]


def _leaves(token: Token) -> Iterator[Token]:
    if not token.children:
        yield token
    for child in token.children or ():
        yield from _leaves(child)


def _places_in(block: Token) -> Iterator[tuple[int, Place]]:
    """A later place for the same comment overrides an earlier one."""
    for token in _leaves(block):
        for number in _tags(token.info + token.content):
            yield number, _place_of(token)
    if block.type == "html_block":
        # Pandoc reads Markdown inside HTML, and CommonMark does not.
        for code in _CODE_IN_HTML.finditer(block.content):
            for number in _tags(code.group()):
                yield number, Place(skipped_because="it is marked as code inside an HTML block")


def _place_of(token: Token) -> Place:
    if token.type == "code_block":
        return Place(skipped_because="its indentation makes it code", is_indented_code=True)
    if token.type == "fence" and _DIRECTIVE.match(token.info):
        return Place(skipped_because="it is in a fenced directive, which may be code. Use :::")
    if token.type == "fence" and token.map:
        first, last = token.map
        lines_with_both_fences = token.content.count("\n") + 2
        if lines_with_both_fences > last - first:
            return Place(skipped_because=f"the code fence on line {first + 1} is never closed")
    return Place(is_example=token.type in ("fence", "code_inline"))


def _in_code_elements(blocks: Sequence[Token]) -> Iterator[int]:
    html = "".join(
        token.content
        for block in blocks
        for token in _leaves(block)
        if token.type in ("html_block", "html_inline", "text")
    )
    for element in _CODE_ELEMENT.finditer(html):
        yield from _tags(element.group())


def _margin(
    document: Document, comment: Comment, first_line: int, starts: dict[int, _BlockStart]
) -> str:
    """The comment's own indentation if that is safe, or else that of the block which holds it."""
    own = document.line_before(comment.start)
    start = starts.get(first_line)
    if start is None:  # a later row of a table
        return ""
    prefix = _LABEL.sub(" " * INDENT, document.lines[first_line][: start.column])
    margin = re.sub(r"[^\s>]", " ", re.sub(r">(?=[^\s>])", "> ", prefix))
    own_slack = width(own) - width(margin) + start.slack
    starts_its_line = not own.strip(" \t>")
    is_quoted_alike = own.count(">") == margin.count(">")
    if starts_its_line and is_quoted_alike and 0 <= own_slack < INDENT:
        return own
    return margin


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
    parser.block.ruler.before("table", "note_start", _note_start)
    parser.block.ruler.before(
        "fence", "container", _indented_container, {"alt": ["paragraph", "reference", "blockquote"]}
    )
    return parser


def _note_start(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A rule that never matches. The innermost block on a line is the last to be noted."""
    offset = state.bMarks[line] + state.tShift[line]
    column = offset - state.src.rfind("\n", 0, offset) - 1
    state.env["starts"][line] = _BlockStart(column, state.sCount[line] - state.blkIndent)
    return False


def _indented_container(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A rule for footnotes, definitions, admonitions and tabs, whose bodies are indented."""
    start = state.bMarks[line] + state.tShift[line]
    end = state.eMarks[line]
    label = _LABEL.match(state.src, start, end)
    if state.is_code_block(line) or not (label or _TITLE.match(state.src, start, end)):
        return False
    if silent:
        return True
    saved = state.bMarks[line], state.tShift[line], state.sCount[line]
    state.blkIndent += INDENT
    if label:  # the body starts on this line
        state.bMarks[line] = label.end()
        state.tShift[line] = 0
        state.sCount[line] = state.blkIndent
        state.line = line
    else:
        title = state.push("inline", "", 0)
        title.content = state.src[start:end]
        title.map = [line, line + 1]
        title.children = []
        state.line = line + 1
    state.md.block.tokenize(state, state.line, end_line)
    state.blkIndent -= INDENT
    state.bMarks[line], state.tShift[line], state.sCount[line] = saved
    return True
