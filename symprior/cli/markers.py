"""`symprior docs`: what a marker's command puts into a document."""

import difflib
import re
import shlex
from functools import cache
from pathlib import Path
from typing import Any

import click

from symprior import documents
from symprior.bayes.catalogue import entry
from symprior.cli.check import BUNDLED, derivations_in, files_in
from symprior.cli.commands import OUTPUT, VERBS, FormulaCommand, command, derive, rendered, symbols
from symprior.core.errors import CheckError, NotationError, SympriorError
from symprior.derivation import Derivation
from symprior.families import table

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


def _content(marker: documents.Marker, default: str) -> str:
    try:
        found, values = _derivations(
            shlex.split(marker.command.translate(str.maketrans("“”‘’", "\"\"''")))
        )
    except click.ClickException as error:
        raise NotationError(error.format_message()) from None
    except ValueError as error:
        raise (
            error
            if isinstance(error, SympriorError)
            else NotationError(f"The command cannot be read: {error}.")
        ) from None
    form = values["format"] or default
    if marker.inline or values["value"] or values["quantity"]:
        if len(found) > 1:
            raise NotationError(
                "Inside a sentence, give the number of one derivation after its file's name."
            )
        if values["value"]:
            return found[0].number(values["value"], values["quantity"])
        formula = found[0].formula(
            latex=form not in ("text", "json"), symbols=symbols(values), quantity=values["quantity"]
        )
        return {"github": "$`{}`$", "markdown": "${}$", "latex": "${}$", "rst": ":math:`{}`"}.get(
            form, "{}"
        ).format(formula.strip())
    texts = [
        rendered(
            d,
            form,
            {
                **values,
                "label": values["label"] and values["label"] + (f"-{k}" if found[1:] else ""),
            },
        )
        for k, d in enumerate(found, 1)
    ]
    return (
        documents.verbatim("\n\n".join(texts), form, default)
        if form in ("text", "json")
        else "\n\n".join(texts)
    )


def refresh(paths: tuple[Path, ...], only_check: bool, form: str | None) -> None:
    errors: list[SympriorError] = []
    for path in documents.find(paths):
        try:
            document = documents.Document.read(path)
            default = form if form and document.form in ("github", "markdown") else document.form
            text = document.rewritten(lambda marker, default=default: _content(marker, default))  # type: ignore[misc]
        except SympriorError as error:
            errors.append(error)
            continue
        if text != document.text and only_check:
            old, new = (
                t.encode(errors="replace").decode().splitlines() for t in (document.text, text)
            )
            click.echo(
                "\n".join(difflib.unified_diff(old, new, str(path), f"{path} (fresh)", lineterm=""))
            )
            errors.append(CheckError(f"{path} is stale. Run: symprior docs {path}"))
        elif text != document.text:
            document.write(text)
            click.echo(f"Updated {path}", err=True)
    if errors:
        raise type(max(errors, key=lambda e: e.exit_status))("\n".join(map(str, errors)))
