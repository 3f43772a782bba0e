"""`symprior docs`: refreshes the marked regions of documents, or says which are stale."""

import difflib
from pathlib import Path

import click

from symprior import documents
from symprior.cli.markers import COMMANDS, output_for
from symprior.core.errors import CheckError, NotationError, SympriorError


def refresh(paths: tuple[Path, ...], only_check: bool, markdown_form: str | None) -> None:
    """An error in one document does not stop the others."""
    errors: list[SympriorError] = []
    for path in documents.find(paths):
        try:
            _refresh_file(path, only_check, markdown_form)
        except SympriorError as error:
            errors.append(error)
        except BrokenPipeError:
            raise
        except OSError as error:
            errors.append(NotationError(f"{path}: {error}"))
    if errors:
        gravest = max(errors, key=lambda error: error.exit_status)
        raise type(gravest)("\n".join(map(str, errors)))


def _refresh_file(path: Path, only_check: bool, markdown_form: str | None) -> None:
    document = documents.Document.read(path)
    documents.require_finished_write(document)
    form = document.form
    if markdown_form and document.is_markdown:
        form = markdown_form
    layout = documents.layout_of(document)
    rewrite = documents.rewrite(document, COMMANDS, lambda region: output_for(region, form, layout))
    for warning in rewrite.warnings:
        click.echo(f"Warning: {warning}", err=True)
    if rewrite.fresh == document:
        return
    if only_check:
        _show_difference(document, rewrite.fresh)
        stale = f"{path} is stale. Run: symprior docs {path}"
        raise CheckError("\n".join([*rewrite.objections, stale]))
    if rewrite.objections:
        raise NotationError("\n".join(rewrite.objections))
    documents.save(document, rewrite.fresh)
    click.echo(f"Updated {path}", err=True)


def _show_difference(old: documents.Document, fresh: documents.Document) -> None:
    before, after = (d.text.encode(errors="replace").decode().splitlines() for d in (old, fresh))
    lines = difflib.unified_diff(before, after, str(old.path), f"{old.path} (fresh)", lineterm="")
    click.echo("\n".join(lines))
