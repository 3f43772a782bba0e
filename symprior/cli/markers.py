"""`symprior docs`: what a marker's command puts into a document."""

import difflib
import re
import shlex
from functools import cache
from pathlib import Path
from typing import Any

import click

from symprior import documents
from symprior.cli.check import BUNDLED, derivations_in, files_in
from symprior.cli.commands import OUTPUT, VERBS, FormulaCommand, command, derive, rendered, symbols
from symprior.core.errors import CheckError, NotationError, SympriorError
from symprior.families import table
from symprior.results.derivation import Derivation
from symprior.verbs.information.catalogue import entry

_VALUE = click.Option(["--value"], type=click.IntRange(1, 15))
_QUANTITY = click.Option(["--quantity"])
_BUNDLED = FormulaCommand(
    "derivation",
    params=[
        click.Argument(["name"]),
        click.Argument(["number"], type=click.IntRange(1), required=False),
        *OUTPUT,
        _VALUE,
        _QUANTITY,
    ],
    add_help_option=False,
)
_COLLECTIONS = {
    "derivation": _BUNDLED,
    "catalogue": FormulaCommand("catalogue", params=[*OUTPUT, _VALUE, _QUANTITY]),
}
# Printing a symbol needs none of TeX's commands that read, write or define.
_UNSAFE = re.compile(
    r"\\(input|include|write|immediate|open|read|[egx]?def|let|csname|catcode|newcommand|renewcommand|usepackage|directlua|special|begin|end)|\^\^|[%$`\r\n]|-->"
)
_PLAIN_SIGNS = str.maketrans("“”‘’\xa0", "\"\"'' ")
_SMART_OPTION = re.compile(r"""(?P<quoted>"[^"]*"|'[^']*')|(?<=\s)[–—](?=[a-z]{2})""")
_INLINE_MATH = {"github": "$`{}`$", "markdown": "${}$", "latex": "${}$", "rst": ":math:`{}`"}


def _derivations(words: list[str]) -> tuple[list[Derivation], dict[str, Any]]:
    verb, *arguments = words or [""]
    if verb not in (*VERBS, *_COLLECTIONS):
        raise NotationError(
            f"{verb!r} is not a command that a marker can hold. Use one of: {', '.join(VERBS)}, "
            "derivation."
        )
    parser = _COLLECTIONS.get(verb) or command(verb, [_VALUE, _QUANTITY])
    parser.add_help_option = False
    values = parser.make_context(verb, arguments).params
    if any(map(_UNSAFE.search, values["symbol"])):
        raise NotationError("--symbol may hold only the mathematics that prints a symbol.")
    if verb == "derivation":
        return _bundled(values["name"], values["number"]), values
    if verb == "catalogue":
        return [entry(family) for family in sorted(table(), key=lambda f: f.name)], values
    derivation = derive(verb, values)
    if values["claim"] is not None and not (comparison := derivation.compare(values["claim"])):
        raise CheckError(f"The claim is {comparison}")
    if derivation.counterexample is not None:
        raise CheckError(derivation.text().split("\n\n")[-1])
    return [derivation], values


@cache
def _bundled(name: str, number: int | None) -> list[Derivation]:
    files = {path.stem: path for path in files_in(BUNDLED)}
    if name.replace("-", "_") not in files:
        raise NotationError(
            f"There is no bundled derivation {name!r}. They are: {', '.join(files)}."
        )
    found = [derivation for derivation, _ in derivations_in(files[name.replace("-", "_")])]
    if number and number > len(found):
        raise NotationError(f"{name} holds {len(found)} derivations, not {number}.")
    return found[number - 1 : number] if number else found


def _words(text: str) -> list[str]:
    """As a shell splits them, after undoing what a word processor does to quotes and dashes."""
    return shlex.split(_SMART_OPTION.sub(_plain_option, text.translate(_PLAIN_SIGNS)))


def _plain_option(match: re.Match[str]) -> str:
    return match["quoted"] or "--"


def _output(region: documents.Region, default: str) -> str:
    try:
        found, values = _derivations(_words(region.command))
    except click.ClickException as error:
        raise NotationError(error.format_message()) from None
    except SympriorError:
        raise
    except ValueError as error:
        raise NotationError(f"The command cannot be read: {error}.") from None
    form = values["format"] or default
    if region.inline or values["value"] or values["quantity"]:
        return _result_alone(found, form, values)
    texts = []
    for number, derivation in enumerate(found, 1):
        label = values["label"]
        if label and len(found) > 1:
            label = f"{label}-{number}"
        texts.append(rendered(derivation, form, {**values, "label": label}))
    if form in ("text", "json"):
        return documents.verbatim("\n\n".join(texts), form, default)
    return "\n\n".join(texts)


def _result_alone(found: list[Derivation], form: str, values: dict[str, Any]) -> str:
    if len(found) > 1:
        raise NotationError(
            "Inside a sentence, give the number of one derivation after its file's name."
        )
    if values["value"]:
        return found[0].number(values["value"], values["quantity"])
    formula = found[0].formula(
        latex=form in _INLINE_MATH, symbols=symbols(values), quantity=values["quantity"]
    )
    return _INLINE_MATH.get(form, "{}").format(formula.strip())


def _show_difference(old: documents.Document, fresh: documents.Document) -> None:
    before, after = (d.text.encode(errors="replace").decode().splitlines() for d in (old, fresh))
    lines = difflib.unified_diff(before, after, str(old.path), f"{old.path} (fresh)", lineterm="")
    click.echo("\n".join(lines))


def _refresh_file(path: Path, only_check: bool, form: str | None) -> None:
    document = documents.Document.read(path)
    documents.require_finished_write(document)
    default = form if form and document.is_markdown else document.form
    rewrite = documents.rewrite(
        document, [*VERBS, *_COLLECTIONS], lambda region: _output(region, default)
    )
    for warning in rewrite.warnings:
        click.echo(f"Warning: {warning}", err=True)
    if rewrite.fresh == document:
        return
    if only_check:
        _show_difference(document, rewrite.fresh)
        raise CheckError(
            "\n".join([*rewrite.objections, f"{path} is stale. Run: symprior docs {path}"])
        )
    if rewrite.objections:
        raise NotationError("\n".join(rewrite.objections))
    documents.save(document, rewrite.fresh)
    click.echo(f"Updated {path}", err=True)


def refresh(paths: tuple[Path, ...], only_check: bool, form: str | None) -> None:
    errors: list[SympriorError] = []
    for path in documents.find(paths):
        try:
            _refresh_file(path, only_check, form)
        except SympriorError as error:
            errors.append(error)
        except BrokenPipeError:
            raise
        except OSError as error:
            errors.append(NotationError(f"{path}: {error}"))
    if errors:
        raise type(max(errors, key=lambda e: e.exit_status))("\n".join(map(str, errors)))
