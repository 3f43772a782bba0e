"""Member families, as data in the notation that users type. No result is stored for any of them."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from typing import Any


@dataclass(frozen=True, eq=False)
class Family:
    """One entry of table.toml, which describes the fields."""

    name: str
    density: str
    ranges: str
    parameters: dict[str, str]
    aliases: str = ""
    forms: list[str] = field(default_factory=list)
    defaults: str = ""
    limits: str = ""
    keywords_only: bool = False
    spread: str = ""
    scipy: str = ""

    @property
    def keywords(self) -> list[str]:
        return [names.split()[0] for names in self.parameters.values()]


@dataclass(frozen=True)
class Clash:
    """One entry of clashes.toml, which describes the fields."""

    names: str
    readings: dict[str, str]
    keywords: str = ""
    positions: str = ""


def plain(name: str) -> str:
    return name.lower().replace("_", "")


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files(__name__).joinpath(name).read_text(encoding="utf-8"))


@cache
def table() -> tuple[Family, ...]:
    return tuple(Family(name, **entry) for name, entry in _load("table.toml").items())


@cache
def clashes() -> tuple[Clash, ...]:
    return tuple(Clash(**entry) for entry in _load("clashes.toml")["clash"])


@cache
def by_name() -> dict[str, Family]:
    """Each family under its name and aliases, in `plain` spelling."""
    return {
        plain(name): family for family in table() for name in (family.name, *family.aliases.split())
    }
