"""Spellings that have more than one meaning. clashes.toml describes them."""

from functools import cache

from symprior.core.records import record
from symprior.syntax.family_names import family_file, plain


@record
class Clash:
    names: str
    readings: dict[str, str]
    keywords: str = ""
    positions: str = ""

    @property
    def positional(self) -> dict[str, str]:
        """The name of each positional argument, with its default if it has one."""
        places = (place.partition("=") for place in self.positions.split())
        return {name: default for name, _, default in places}


@cache
def _clashes() -> list[Clash]:
    return [Clash(**entry) for entry in family_file("clashes.toml")["clash"]]


def clashes_of(name: str) -> list[Clash]:
    return [clash for clash in _clashes() if plain(name) in map(plain, clash.names.split())]


def function_also_named(name: str) -> dict[str, str] | None:
    """The `meaning` and the other `spelling` of a function that shares a family's name."""
    function: dict[str, str] | None = family_file("clashes.toml")["functions"].get(name)
    return function


def families_shortened_to(letter: str) -> list[str]:
    return list(family_file("clashes.toml")["letters"].get(letter, []))
