"""The `symprior` program. What needs SymPy is imported by the command that runs it."""

import sys
from pathlib import Path
from typing import Any, NoReturn

import click

from symprior.cli.commands import terminal_commands
from symprior.core.errors import NotationError, SympriorError, undecided

_INTERRUPTED = 130  # the status that a shell gives for SIGINT


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """One message and an exit status, never a traceback."""
        try:
            return super().invoke(ctx)
        except (BrokenPipeError, click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except SympriorError as error:
            _stop(f"Error: {error}", error.exit_status)
        except (OSError, UnicodeError) as error:
            _stop(f"Error: {error}", NotationError.exit_status)
        except Exception as error:
            _stop(f"Error: {undecided(error)}", SympriorError.exit_status)
        except KeyboardInterrupt:
            _stop("Stopped.", _INTERRUPTED)


def _stop(message: str, status: int) -> NoReturn:
    click.echo(message, err=True)
    sys.exit(status)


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
    from symprior.cli.docs import refresh

    refresh(paths, only_check, form)


@main.command()
@click.argument("name", required=False)
def families(name: str | None) -> None:
    """List the named families, or describe one."""
    from symprior.cli.families import description, listing

    click.echo(listing() if name is None else description(name))
