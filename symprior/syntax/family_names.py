"""The words that name families. The table is written in the notation, so it lies above this layer.

This module reads only its names, and does not import SymPy.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


def plain(name: str) -> str:
    """The spelling in which names are compared: student_t as studentt."""
    return name.lower().replace("_", "")


@cache
def family_file(name: str) -> dict[str, Any]:
    """The entries of one of the files that describe the families."""
    file = Path(__file__).parents[1] / "families" / name
    return tomllib.loads(file.read_text(encoding="utf-8"))


def _spellings(name: str) -> list[str]:
    return [name, *family_file("table.toml")[name].get("aliases", "").split()]


@cache
def family_names() -> dict[str, str]:
    """Each family's name, under the plain spelling of that name and of its aliases."""
    return {plain(word): name for name in family_file("table.toml") for word in _spellings(name)}


def is_family(word: str) -> bool:
    return plain(word) in family_names()


@cache
def names_before_intervals() -> frozenset[str]:
    """The words whose arguments may stand in square brackets, as in U[0, 1]."""
    names = [name for name, entry in family_file("table.toml").items() if entry.get("on_interval")]
    return frozenset(word for name in names for word in _spellings(name))


@cache
def _matrix_families() -> dict[str, str]:
    entries = family_file("matrices.toml").items()
    return {plain(word): name for name, own in entries for word in (name, *own["aliases"].split())}


def matrix_family(word: str) -> str | None:
    """The name of the family of a vector or a matrix that is spelt so."""
    return _matrix_families().get(plain(word))
