"""What each verb takes, on the command line and in a marker."""

from collections.abc import Sequence
from typing import Any

import click

from symprior.core.records import record

LANGUAGES = ("stan", "pymc", "r", "python")
FORMATS = ("text", "latex", "markdown", "github", "rst", "json", *LANGUAGES)

Given = dict[str, Any]  # the value of each argument and option, by its name


@record
class Verb:
    gives: str
    arguments: Sequence[str]
    options: Sequence[click.Option] = ()  # its own, each a keyword of the function
    has_summary: bool = False  # a table of numbers, below the derivation


def option(name: str, words: str, **more: Any) -> click.Option:
    return click.Option([f"--{name}"], help=words, **more)


def _only_one(
    context: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> str | None:
    if len(given) > 1:
        raise click.BadParameter("give it once, with all the observations.")
    return given[0] if given else None


_WRT = option("wrt", "The parameters, such as 'mu, sigma'. Default: all continuous ones.")
_DATA = option(
    "data",
    "Observations, such as '3, 0, 5'. '@FILE' reads them from a file.",
    multiple=True,
    callback=_only_one,
)
_NAMED_DATA = option(
    "data",
    "Values by name, such as 'y = 3, 0, 5; s = 1, 2, 1'. '@FILE' reads them from a file.",
    multiple=True,
    callback=_only_one,
)
_OBSERVED = option("observed", "The variables that are seen. Any others are integrated out.")
_QUANTITY = "a number, a symbol or a distribution."

VERBS = {
    "fisher": Verb("The Fisher information of a model.", ["model"], [_WRT, _OBSERVED]),
    "jeffreys": Verb(
        "The Jeffreys prior of a model.",
        ["model"],
        [_WRT, _OBSERVED, option("independent", "Treat each parameter by itself.", is_flag=True)],
    ),
    "reference": Verb(
        "The Berger-Bernardo reference prior.",
        ["model"],
        [option("order", "The parameters, that of interest first."), _OBSERVED],
    ),
    "expect": Verb("The expectation of a formula.", ["formula", "model"]),
    "probability": Verb("The probability of an event.", ["event", "model"]),
    "transform": Verb("The density of new variables.", ["density", "mapping"]),
    "posterior": Verb(
        "The posterior. PRIOR may be 'jeffreys' or 'reference'.",
        ["likelihood", "prior"],
        [_DATA, _OBSERVED],
        has_summary=True,
    ),
    "predictive": Verb(
        "The density of one new observation.",
        ["likelihood", "prior"],
        [_DATA, _OBSERVED],
        has_summary=True,
    ),
    "conditional": Verb(
        "The density of TARGET, such as 'theta[j]' or 'tau | y', in a model of several levels.",
        ["target", "model"],
        [_NAMED_DATA],
        has_summary=True,
    ),
    "marginal": Verb(
        "The density of TARGET, with every other variable integrated out.",
        ["target", "model"],
        [_NAMED_DATA],
        has_summary=True,
    ),
    "gibbs": Verb(
        "Every full conditional, and whether the joint posterior is proper.",
        ["model"],
        [_NAMED_DATA, option("observed", "The variables that are seen.")],
    ),
    "kl": Verb("The Kullback-Leibler divergence KL(P || Q), in nats.", ["p", "q"]),
    "entropy": Verb("The entropy of a density, in nats.", ["model"]),
    "pc_prior": Verb(
        "The penalised-complexity prior.",
        ["model"],
        [
            option("base", "The base model, such as 'rho = 0'.", required=True),
            option("rate", "The rate of the exponential prior on the distance."),
            option("belief", "What fixes the rate, such as 'P(sigma > 1) = 0.01'."),
        ],
    ),
    "bayes_factor": Verb(
        "The Bayes factor for PRIOR1 against PRIOR0.",
        ["likelihood", "prior1", "prior0"],
        [_DATA, option("likelihood0", "The likelihood that goes with PRIOR0, if it differs.")],
    ),
    "mle": Verb("The maximum likelihood estimate.", ["likelihood"], [_DATA, _WRT]),
    "laplace": Verb(
        "The normal approximation at the posterior mode.",
        ["likelihood", "prior"],
        [_DATA],
        has_summary=True,
    ),
    "propriety": Verb("The exact condition for a density to be proper.", ["density"]),
    "elicit": Verb(
        "A prior fitted to beliefs.",
        ["prior", "beliefs"],
        [option("likelihood", "A model for the data, to state beliefs about them.")],
    ),
    "power": Verb(
        "What a significant result teaches about power.",
        [],
        [
            option("alpha", f"The Type I error: {_QUANTITY}"),
            option("type2", f"The Type II error: {_QUANTITY}"),
            option("prior", f"P(H0 false): {_QUANTITY}"),
            option("effect", "The true effect in a normal design."),
            option("se", "The standard error in a normal design."),
        ],
    ),
    "identity": Verb("Whether 'lhs = rhs; ranges' holds.", ["equation"]),
}

OUTPUT = [
    option("format", "Default: text.", type=click.Choice(FORMATS, case_sensitive=False)),
    option("brief", "The result alone.", is_flag=True),
    option(
        "symbol", "How a symbol or density prints, as NAME=LATEX. May be repeated.", multiple=True
    ),
    option("width", "Of a line: columns for text, and otherwise points or a length such as 8cm."),
    option("name", "The name of an exported function. Default: density.", default="density"),
    option("label", "Number the last LaTeX equation, with this label."),
]
_SHARED = [
    option("claim", "Hold this against the result, and exit 1 if it is wrong."),
    option(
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


def parameters_of(verb: Verb) -> list[click.Parameter]:
    arguments = [click.Argument([name]) for name in verb.arguments]
    return [*arguments, *verb.options, *OUTPUT, *_SHARED]


class FormulaCommand(click.Command):
    """Reads an argument such as -log(p) as a formula, not as an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, list(map(_hidden_from_click, args)))


def _hidden_from_click(word: str) -> str:
    is_option = word.startswith("--") or word == "-h"
    if word.startswith("-") and not is_option:
        return " " + word
    return word
