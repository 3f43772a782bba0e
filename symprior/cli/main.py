"""The `symprior` program."""

import difflib
import sys
from pathlib import Path
from typing import Any

import click

from symprior.cli.commands import terminal_commands
from symprior.core.errors import NotationError, SympriorError, undecided
from symprior.families import Family, by_name, plain, table


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """One message and an exit status, never a traceback."""
        try:
            return super().invoke(ctx)
        except (BrokenPipeError, click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except (SympriorError, OSError, UnicodeError) as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(getattr(error, "exit_status", NotationError.exit_status))
        except Exception as error:
            click.echo(f"Error: {undecided(error)}", err=True)
            sys.exit(SympriorError.exit_status)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            sys.exit(130)


@click.group(
    cls=_Program,
    commands=terminal_commands(),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="symprior")
def main() -> None:
    """The calculus of Bayesian priors: derived, checked and typeset.

    Try: symprior jeffreys "y ~ Bernoulli(p)"
    """
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")


@main.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
def check(paths: tuple[Path, ...]) -> None:
    """Verify every step of the bundled derivations, or of your Python files."""
    from symprior.cli.check import check_files

    check_files(paths)


@main.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--check",
    "only_check",
    is_flag=True,
    help="Write nothing. Show a diff, and exit 1 if a document is stale.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["github", "markdown"], case_sensitive=False),
    help="Math fences or $$, in Markdown.",
)
def docs(paths: tuple[Path, ...], only_check: bool, form: str | None) -> None:
    """Refresh the formulas marked in Markdown, LaTeX and reStructuredText documents."""
    from symprior.cli.markers import refresh

    refresh(paths, only_check, form)


def _entry(family: Family) -> str:
    keywords = [
        f"{word}={name}" for name, word in zip(family.parameters, family.keywords, strict=True)
    ]
    return f"{family.name}({', '.join(keywords)})"


@main.command()
@click.argument("name", required=False)
def families(name: str | None) -> None:
    """List the named families, or describe one."""
    others = {
        "Mixture": "(w, F, 1 - w, G, ...)", "Point": "(value)", "Truncated": "(F, lower=, upper=)",
        "Censored": "(F, lower=, upper=)", "Categorical": "(p1, ..., pk)",
        "Multinomial": "(n, p1, ..., pk)",
        "Dirichlet": "(a1, ..., ak)", "BivariateNormal": "(mean1, mean2, sd1, sd2, correlation)",
    }  # fmt: skip
    built = {plain(key): key + usage for key, usage in others.items()}
    if name is None:
        rows = [
            f"{_entry(f):54}{f.ranges.split(';')[0]}" for f in sorted(table(), key=lambda f: f.name)
        ]
        click.echo("\n".join([*rows, "", *built.values()]))
    elif plain(name) in built:
        click.echo(built[plain(name)])
    elif family := by_name().get(plain(name)):
        facts = {
            "density": family.density,
            "ranges": family.ranges,
            "keywords": "; ".join(
                f"{p}: {', '.join(words.split())}" for p, words in family.parameters.items()
            )
            + " (required)" * family.keywords_only,
            "also takes": " | ".join(family.forms),
            "defaults": family.defaults,
            "aliases": ", ".join(family.aliases.split()),
        }
        click.echo(
            "\n".join(
                [_entry(family), *(f"  {key:12}{value}" for key, value in facts.items() if value)]
            )
        )
    else:
        close = difflib.get_close_matches(plain(name), by_name(), n=1)
        raise NotationError(
            f"{name} is not a family."
            + (f" Did you mean {by_name()[close[0]].name}?" if close else "")
        )
