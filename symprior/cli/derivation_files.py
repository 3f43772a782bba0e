"""Python files whose `derive()` yields derivations: the bundled ones, and the user's own."""

import os
import runpy
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from symprior import derivations
from symprior.core.errors import CheckError
from symprior.results.derivation import Derivation

BUNDLED = Path(derivations.__file__).parent


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.py") if _is_public(path.relative_to(folder)))


def _is_public(path: Path) -> bool:
    return not any(part.startswith(("_", ".")) for part in path.parts)


def derivations_in(path: Path) -> Iterator[tuple[Derivation, Any]]:
    """Each derivation that the file's `derive` yields, with its claim or None."""
    with _importing_from(path.resolve().parent):
        derive = runpy.run_path(str(path)).get("derive")
        if derive:
            yield from map(_with_claim, _items(derive()))


def _items(returned: Any) -> Iterable[Any]:
    """`derive` may also return one item, or nothing."""
    if not returned:
        return []
    if isinstance(returned, Derivation | tuple):
        return [returned]
    return returned


def _with_claim(item: Any) -> tuple[Derivation, Any]:
    if isinstance(item, Derivation):
        return item, None
    if isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], Derivation):
        return item
    raise CheckError("derive() must yield derivations, or (derivation, claim) pairs.")


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Look in this folder first, as `python` does, and afterwards forget the user's modules.

    The next file that this process runs may have other modules of the same names.
    """
    search_path = list(sys.path)
    loaded = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        added = [entry for entry in sys.path if entry not in search_path]
        folders = [str(folder), *added, os.getcwd()]
        new = set(sys.modules) - loaded
        own = {name for name in new if "." not in name and _was_found_in(folders, name)}
        for name in new:
            if name.partition(".")[0] in own:
                del sys.modules[name]
        sys.path[:] = search_path


def _was_found_in(folders: list[str], name: str) -> bool:
    loaded = getattr(sys.modules[name], "__spec__", None)
    if loaded is None:
        return False
    candidates = (PathFinder.find_spec(name, [folder]) for folder in folders)
    return any(spec.origin == loaded.origin for spec in candidates if spec)
