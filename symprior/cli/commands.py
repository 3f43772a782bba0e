"""The verbs as commands. SymPy is imported only when one runs."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import symprior
from symprior.core.errors import NotationError

if TYPE_CHECKING:
    from symprior.results.derivation import Derivation

FORMATS = ("text", "latex", "markdown", "github", "rst", "json")


def _option(name: str, words: str, **more: Any) -> click.Option:
    return click.Option([f"--{name}"], help=words, **more)


def _only_one(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    if given[1:]:
        raise click.BadParameter("give it once, with all the observations.")
    return given[0] if given else None


_WRT = _option("wrt", "The parameters, such as 'mu, sigma'. Default: all continuous ones.")
_DATA = _option(
    "data",
    "Observations, such as '3, 0, 5'. '@FILE' reads them from a file.",
    multiple=True,
    callback=_only_one,
)
_OBSERVED = _option("observed", "The variables that are seen. Any others are integrated out.")
_QUANTITY = "a number, a symbol or a distribution."

# verb → (what it gives, its arguments, its own options)
VERBS: dict[str, tuple[str, str, list[click.Option]]] = {
    "fisher": ("The Fisher information of a model.", "model", [_WRT, _OBSERVED]),
    "jeffreys": ("The Jeffreys prior of a model.", "model",
        [_WRT, _OBSERVED,
         _option("independent", "Treat each parameter by itself.", is_flag=True)]),
    "reference": ("The Berger-Bernardo reference prior.", "model",
        [_option("order", "The parameters, that of interest first."), _OBSERVED]),
    "expect": ("The expectation of a formula.", "formula model", []),
    "probability": ("The probability of an event.", "event model", []),
    "transform": ("The density of new variables.", "density mapping", []),
    "posterior": ("The posterior. PRIOR may be 'jeffreys' or 'reference'.", "likelihood prior",
        [_DATA, _OBSERVED]),
    "predictive": ("The density of one new observation.", "likelihood prior",
        [_DATA, _OBSERVED]),
    "propriety": ("The exact condition for a density to be proper.", "density", []),
    "elicit": ("A prior fitted to beliefs.", "prior beliefs",
        [_option("likelihood", "A model for the data, to state beliefs about them.")]),
    "power": ("What a significant result teaches about power.", "", [
        _option("alpha", f"The Type I error: {_QUANTITY}"),
        _option("type2", f"The Type II error: {_QUANTITY}"),
        _option("prior", f"P(H0 false): {_QUANTITY}"),
        _option("effect", "The true effect in a normal design."),
        _option("se", "The standard error in a normal design."),
    ]),
    "identity": ("Whether 'lhs = rhs; ranges' holds.", "equation", []),
}  # fmt: skip

OUTPUT = [
    _option("format", "Default: text.", type=click.Choice(FORMATS, case_sensitive=False)),
    _option("brief", "The result alone.", is_flag=True),
    _option("symbol", "How a symbol prints, as NAME=LATEX. May be repeated.", multiple=True),
    _option("label", "Number the last LaTeX equation, with this label."),
]
SHARED = [
    _option("claim", "Hold this against the result, and exit 1 if it is wrong."),
    _option(
        "timeout",
        "In seconds.",
        type=click.FloatRange(0, min_open=True),
        default=30.0,
        show_default=True,
    ),
    click.Option(
        ["--check/--no-check"], default=True, help="Check the result numerically. Default: on."
    ),
]
_TERMINAL = [
    _option("standalone", "A whole LaTeX document.", is_flag=True),
    _option(
        "plot", "Draw the result into this file.", type=click.Path(dir_okay=False, path_type=Path)
    ),
]


class FormulaCommand(click.Command):
    """Reads an argument such as -log(p) as a formula, not as an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(
            ctx,
            [
                " " + a if a.startswith("-") and not a.startswith("--") and a != "-h" else a
                for a in args
            ],
        )


def command(
    verb: str, extra: list[click.Option], callback: Callable[..., Any] | None = None
) -> click.Command:
    words, arguments, options = VERBS[verb]
    parameters = [
        *(click.Argument([name]) for name in arguments.split()),
        *options,
        *OUTPUT,
        *SHARED,
        *extra,
    ]
    return FormulaCommand(verb, params=parameters, callback=callback, help=words)


def derive(verb: str, values: dict[str, Any]) -> "Derivation":
    _, arguments, options = VERBS[verb]
    keywords = {
        name: values[name] for name in (*(str(o.name) for o in options), "timeout", "check")
    }
    return getattr(symprior, verb)(*(values[name] for name in arguments.split()), **keywords)


def symbols(values: dict[str, Any]) -> dict[str, str]:
    if bad := [pair for pair in values["symbol"] if "=" not in pair]:
        raise NotationError(f"Write --symbol NAME=LATEX, not {bad[0]!r}.")
    return {
        name.strip(): shown for name, shown in (pair.split("=", 1) for pair in values["symbol"])
    }


def rendered(derivation: "Derivation", form: str, values: dict[str, Any]) -> str:
    brief, names = values["brief"], symbols(values)
    if form == "latex":
        return derivation.latex(
            brief, standalone=values.get("standalone", False), symbols=names, label=values["label"]
        )
    if form in ("markdown", "github"):
        return derivation.markdown(brief, fences=form == "github", symbols=names)
    return (
        derivation.json(brief)
        if form == "json"
        else (derivation.rst if form == "rst" else derivation.text)(brief, symbols=names)
    )


def _run(verb: str, values: dict[str, Any]) -> None:
    if str(values.get("data")).startswith("@"):
        values["data"] = Path(values["data"][1:])
    derivation = derive(verb, values)
    form = values["format"] or ("latex" if values["standalone"] else "text")
    click.echo(rendered(derivation, form, values))
    law = derivation.law
    if (
        verb in ("posterior", "predictive")
        and form == "text"
        and not values["brief"]
        and law
        and not law.model.parameters
    ):
        try:
            click.echo(f"\n{law.summary()}")
        except symprior.UndecidedError as error:
            click.echo(f"There is no summary. {error}", err=True)
    if values["plot"]:
        figure = derivation.plot().figure
        try:
            figure.savefig(values["plot"], dpi=150)
        except ValueError as error:
            raise NotationError(f"The plot was not saved. {error}") from None
    if values["claim"] is not None:
        comparison = derivation.compare(values["claim"], timeout=values["timeout"])
        if not comparison:
            raise symprior.CheckError(f"The claim is {comparison}")
        click.echo(f"The claim is {comparison}", err=form != "text")
    if derivation.counterexample is not None:
        sys.exit(1)


def terminal_commands() -> list[click.Command]:
    return [
        command(verb, _TERMINAL, lambda verb=verb, **values: _run(verb, values)) for verb in VERBS
    ]
