"""What a marker's command puts into a document."""

import re
import shlex
from functools import cache

import click

from symprior import documents
from symprior.cli.commands import derive, rendered, symbols
from symprior.cli.derivation_files import BUNDLED, derivations_in, files_in
from symprior.cli.options import LANGUAGES, OUTPUT, VERBS, FormulaCommand, Given, parameters_of
from symprior.core.errors import CheckError, NotationError
from symprior.families import table
from symprior.printing import widths
from symprior.printing.for_docutils import for_docutils
from symprior.results.derivation import Derivation
from symprior.verbs.catalogue.catalogue import entry

# The parameters of each command that a marker can hold.
COMMANDS: dict[str, list[click.Parameter]] = {
    **{name: parameters_of(verb) for name, verb in VERBS.items()},
    "derivation": [
        click.Argument(["file"], metavar="NAME"),
        click.Argument(["number"], type=click.IntRange(1), required=False),
        *OUTPUT,
    ],
    "catalogue": [*OUTPUT],
}
_ONLY_IN_MARKERS = [
    click.Option(["--value"], type=click.IntRange(1, 15)),
    click.Option(["--quantity"]),
]
# Printing a symbol needs none of TeX's commands that read, write or define.
_UNSAFE = re.compile(
    r"\\(input|include|write|immediate|open|read|[egx]?def|let|csname|catcode|newcommand"
    r"|renewcommand|usepackage|directlua|special|begin|end)"
    r"|\^\^|[%$`\r\n]|-->"
)
_PLAIN_SIGNS = str.maketrans("“”‘’\xa0", "\"\"'' ")
_SMART_OPTION = re.compile(r"""(?P<quoted>"[^"]*"|'[^']*')|(?<=\s)[–—](?=[a-z]{2})""")
_INLINE_MATH = {"github": "$`{}`$", "markdown": "${}$", "latex": "${}$", "rst": ":math:`{}`"}


def output_for(region: documents.Region, document_form: str, layout: documents.Layout) -> str:
    derivations, given = _derivations(_words(region.command))
    form = given["format"] or document_form
    if form in LANGUAGES:
        return _as_code(derivations, form, given, region, document_form)
    if region.inline or given["value"] or given["quantity"]:
        return _result_alone(derivations, form, given)
    if form == "latex":
        given = {**given, "width": _at_ten_points(given["width"], layout)}
    text = _in_full(derivations, form, given)
    if form in ("text", "json"):
        return documents.verbatim(text, form, document_form)
    return text


def _at_ten_points(width: str | None, layout: documents.Layout) -> widths.Width:
    """The width in which 10 pt type breaks as the document's own does in this, or in its column."""
    if width is None and layout.column is None:
        return None
    if width is not None and width.strip().endswith("em"):
        return width
    points = layout.column if width is None else widths.in_ems(width) * widths.POINTS_PER_EM
    assert points is not None
    return max(widths.FEWEST_POINTS, points * widths.POINTS_PER_EM / layout.type_size)


def _as_code(
    derivations: list[Derivation], form: str, given: Given, region: documents.Region, host: str
) -> str:
    if region.inline or len(derivations) > 1:
        raise NotationError("Code is of one derivation, and its marker needs a line of its own.")
    code = rendered(derivations[0], form, given)
    return documents.listing(code, "python" if form == "pymc" else form, host)


def _words(command: str) -> list[str]:
    """As a shell splits them, after undoing what a word processor does to quotes and dashes."""
    plain = _SMART_OPTION.sub(_plain_option, command.translate(_PLAIN_SIGNS))
    try:
        return shlex.split(plain)
    except ValueError as error:
        raise NotationError(f"The command cannot be read: {error}.") from None


def _plain_option(match: re.Match[str]) -> str:
    return match["quoted"] or "--"


def _derivations(words: list[str]) -> tuple[list[Derivation], Given]:
    name, *arguments = words or [""]
    given = _parsed(name, arguments)
    if name == "derivation":
        return _bundled(given["file"], given["number"]), given
    if name == "catalogue":
        return [entry(family) for family in sorted(table(), key=lambda f: f.name)], given
    return [_confirmed(name, given)], given


def _parsed(name: str, arguments: list[str]) -> Given:
    if name not in COMMANDS:
        raise NotationError(
            f"{name!r} is not a command that a marker can hold. Use one of: {', '.join(VERBS)}, "
            "derivation."
        )
    parameters = [*COMMANDS[name], *_ONLY_IN_MARKERS]
    parser = FormulaCommand(name, params=parameters, add_help_option=False)
    try:
        given = parser.make_context(name, arguments).params
    except click.ClickException as error:
        raise NotationError(error.format_message()) from None
    if any(map(_UNSAFE.search, given["symbol"])):
        raise NotationError("--symbol may hold only the mathematics that prints a symbol.")
    return given


def _confirmed(verb: str, given: Given) -> Derivation:
    """The derivation, unless its claim or its identity is wrong."""
    derivation = derive(verb, given)
    if given["claim"] is not None:
        comparison = derivation.compare(given["claim"])
        if not comparison:
            raise CheckError(f"The claim is {comparison}")
    if derivation.counterexample is not None:
        raise CheckError(derivation.conclusion)
    return derivation


@cache
def _bundled(name: str, number: int | None) -> list[Derivation]:
    files = {path.stem: path for path in files_in(BUNDLED)}
    stem = name.replace("-", "_")
    if stem not in files:
        raise NotationError(
            f"There is no bundled derivation {name!r}. They are: {', '.join(files)}."
        )
    derivations = [derivation for derivation, _ in derivations_in(files[stem])]
    if number is None:
        return derivations
    if number > len(derivations):
        raise NotationError(f"{name} holds {len(derivations)} derivations, not {number}.")
    return [derivations[number - 1]]


def _in_full(derivations: list[Derivation], form: str, given: Given) -> str:
    texts = []
    for number, derivation in enumerate(derivations, 1):
        label = given["label"]
        if label and len(derivations) > 1:
            label = f"{label}-{number}"
        texts.append(rendered(derivation, form, {**given, "label": label}))
    return "\n\n".join(texts)


def _result_alone(derivations: list[Derivation], form: str, given: Given) -> str:
    if len(derivations) > 1:
        raise NotationError(
            "Inside a sentence, give the number of one derivation after its file's name."
        )
    (derivation,) = derivations
    if given["value"]:
        return derivation.number(given["value"], given["quantity"])
    formula = derivation.formula(
        latex=form in _INLINE_MATH, symbols=symbols(given), quantity=given["quantity"]
    )
    if form == "rst":
        formula = for_docutils(formula)
    return _INLINE_MATH.get(form, "{}").format(formula.strip())
