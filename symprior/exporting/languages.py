"""The languages that a density is exported to, each with its table of spellings."""

import keyword
import re
import tomllib
from functools import cache
from importlib.resources import files

from symprior.core.errors import NotationError, UndecidedError
from symprior.core.records import record

TITLES = {"stan": "Stan", "r": "R", "python": "SciPy", "pymc": "PyMC"}
_IN_PYTENSOR = {
    "np.vectorize(otypes=[float])": "own_each",
    "special.logsumexp": "own_log_total",
    "special.betaln": "own_log_beta",
    "np.logaddexp(0, ": "pt.softplus(",
}


@record
class Language:
    key: str
    spellings: dict[str, str]
    reserved: frozenset[str]
    routines: dict[str, str]  # the source of each

    def has(self, function: str) -> bool:
        return function in self.spellings

    def lacks(self, what: str) -> UndecidedError:
        return UndecidedError(f"This density needs {what}, which {TITLES[self.key]} does not have.")


@cache
def language_named(name: str) -> Language:
    key = name.strip().lower()
    if key not in TITLES:
        raise NotationError(f"The language is one of {', '.join(TITLES)}, and not {name!r}.")
    tables, sources = _read("functions.toml"), _read("routines.toml")
    spellings, routines = tables[key], sources[key]
    if key == "pymc":
        shared = {f: text for f, text in tables["python"].items() if "special." not in text}
        spellings = {f: text.replace("np.", "pt.") for f, text in shared.items()} | spellings
        routines = {f: _for_pymc(text) for f, text in sources["python"].items()} | routines
    reserved = spellings.pop("reserved").split()
    if key in ("python", "pymc"):
        reserved += [*keyword.kwlist, "float", "int"]
    return Language(key, spellings, frozenset(reserved), routines)


def _read(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / name).read_text(encoding="utf-8"))


def _for_pymc(source: str) -> str:
    for numpy, pytensor in _IN_PYTENSOR.items():
        source = source.replace(numpy, pytensor)
    return re.sub(r"\b(np|special)\.(?!linspace|pi\b)", "pt.", source)
