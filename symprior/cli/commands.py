"""The verbs as commands. SymPy is imported only when one runs."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import symprior
from symprior.cli.options import LANGUAGES, VERBS, FormulaCommand, Given, option, parameters_of
from symprior.core.errors import CheckError, NotationError, UndecidedError

if TYPE_CHECKING:
    from symprior.results.derivation import Derivation

_DOTS_PER_INCH = 150
_TERMINAL = [
    option("standalone", "A whole LaTeX document.", is_flag=True),
    option(
        "plot", "Draw the result into this file.", type=click.Path(dir_okay=False, path_type=Path)
    ),
]


def terminal_commands() -> list[click.Command]:
    return [
        FormulaCommand(
            name,
            params=[*parameters_of(verb), *_TERMINAL],
            callback=partial(_run, name),
            help=verb.gives,
        )
        for name, verb in VERBS.items()
    ]


def derive(name: str, given: Given) -> Derivation:
    verb = VERBS[name]
    arguments = [given[argument] for argument in verb.arguments]
    keywords = {str(own.name): given[str(own.name)] for own in verb.options}
    function = getattr(symprior, name)
    return function(*arguments, **keywords, timeout=given["timeout"], check=given["check"])


def symbols(given: Given) -> dict[str, str]:
    """The LaTeX for each name, from --symbol."""
    spellings = {}
    for pair in given["symbol"]:
        if "=" not in pair:
            raise NotationError(f"Write --symbol NAME=LATEX, not {pair!r}.")
        name, latex = pair.split("=", 1)
        spellings[name.strip()] = latex
    return spellings


def rendered(derivation: Derivation, form: str, given: Given) -> str:
    brief = given["brief"]
    names = symbols(given)
    width = given["width"]
    if form == "latex":
        standalone = given.get("standalone", False)
        return derivation.latex(
            brief, standalone=standalone, symbols=names, label=given["label"], width=width
        )
    if form in ("markdown", "github"):
        return derivation.markdown(brief, fences=form == "github", symbols=names, width=width)
    if form == "rst":
        return derivation.rst(brief, symbols=names, width=width)
    if form in LANGUAGES:
        return derivation.code(form, given["name"]).rstrip()
    if form == "json":
        return derivation.json(brief)
    return derivation.text(brief, symbols=names, width=width)


def _run(name: str, /, **given: Any) -> None:
    if str(given.get("data")).startswith("@"):
        given["data"] = Path(given["data"].removeprefix("@"))
    derivation = derive(name, given)
    form = _form(given)
    click.echo(rendered(derivation, form, given))
    if VERBS[name].has_summary and form == "text" and not given["brief"]:
        _show_summary(derivation)
    if given["plot"]:
        _save_plot(derivation, given["plot"])
    if given["claim"] is not None:
        comparison = derivation.compare(given["claim"], timeout=given["timeout"])
        if not comparison:
            raise CheckError(f"The claim is {comparison}")
        click.echo(f"The claim is {comparison}", err=form != "text")
    if derivation.counterexample is not None:
        sys.exit(CheckError.exit_status)


def _form(given: Given) -> str:
    if given["format"]:
        return given["format"]
    return "latex" if given["standalone"] else "text"


def _show_summary(derivation: Derivation) -> None:
    law = derivation.law
    if law is None or not law.is_numerical:
        return
    try:
        click.echo(f"\n{law.summary()}")
    except UndecidedError as error:
        click.echo(f"There is no summary. {error}", err=True)


def _save_plot(derivation: Derivation, path: Path) -> None:
    figure = derivation.plot().figure
    try:
        figure.savefig(path, dpi=_DOTS_PER_INCH)
    except ValueError as error:  # as for a file type that matplotlib does not know
        raise NotationError(f"The plot was not saved. {error}") from None
