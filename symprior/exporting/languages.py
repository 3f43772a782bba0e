"""The languages that a density is exported to, each with its table of spellings."""

import keyword
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from symprior.core.errors import NotationError, UndecidedError

TITLES = {"stan": "Stan", "r": "R", "python": "SciPy", "pymc": "PyMC"}


@dataclass(frozen=True)
class Language:
    key: str
    spellings: dict[str, str]
    reserved: frozenset[str]

    def has(self, function: str) -> bool:
        return function in self.spellings

    def lacks(self, what: str) -> UndecidedError:
        return UndecidedError(f"This density needs {what}, which {TITLES[self.key]} does not have.")


@cache
def language_named(name: str) -> Language:
    key = name.strip().lower()
    if key not in TITLES:
        raise NotationError(f"The language is one of {', '.join(TITLES)}, and not {name!r}.")
    tables = tomllib.loads((files(__package__) / "functions.toml").read_text(encoding="utf-8"))
    spellings = tables[key]
    if key == "pymc":
        shared = {f: text for f, text in tables["python"].items() if "special." not in text}
        spellings = {f: text.replace("np.", "pt.") for f, text in shared.items()} | spellings
    reserved = spellings.pop("reserved").split()
    if key in ("python", "pymc"):
        reserved += [*keyword.kwlist, "float", "int"]
    return Language(key, spellings, frozenset(reserved))
