"""Writes a document so that a failure at any moment loses none of its text."""

import os
import shutil
import tempfile
from pathlib import Path

from symprior.core.errors import NotationError
from symprior.documents.files import Document


def save(old: Document, fresh: Document) -> None:
    """Through any symbolic link, and with the file's mode and hard links."""
    target = old.path.resolve()
    if target.read_bytes() != old.content:
        raise NotationError(f"{old.path} was edited while symprior worked on it. Run it again.")
    if target.stat().st_nlink > 1:  # a rename would part it from its other names
        _overwrite_with_backup(target, old.content, fresh.content)
    else:
        _write_atomically(target, fresh.content, mode_of=target)


def require_finished_write(document: Document) -> None:
    """A backup that differs from its document may be the only whole copy."""
    backup = _backup_of(document.path.resolve())
    if backup.exists() and backup.read_bytes() != document.content:
        raise NotationError(
            f"{document.path}: a write was interrupted, and the text from before it is in "
            f"{backup}. Copy that over the document if it is damaged, then delete the backup."
        )


def _backup_of(target: Path) -> Path:
    return target.with_name(target.name + ".symprior-backup")


def _write_atomically(path: Path, content: bytes, mode_of: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".symprior-") as folder:
        draft = Path(folder, path.name)
        draft.touch()
        _overwrite(draft, content)
        shutil.copymode(mode_of, draft)
        os.replace(draft, path)


def _overwrite_with_backup(target: Path, old: bytes, fresh: bytes) -> None:
    backup = _backup_of(target)
    _write_atomically(backup, old, mode_of=target)
    try:
        _overwrite(target, fresh)
    except BaseException:
        if target.read_bytes() != old:
            _overwrite(target, old)  # if this fails too, the backup stays
        backup.unlink()
        raise
    backup.unlink()


def _overwrite(path: Path, content: bytes) -> None:
    # Truncating last keeps the file's space on a full disk, for putting the old text back.
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())
