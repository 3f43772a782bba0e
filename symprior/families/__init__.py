"""Named families, as data in the notation that users type. No result is stored for any of them."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib import resources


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
    keywords_only: bool = False
    scipy: str = ""

    @property
    def keywords(self) -> list[str]:
        return [names.split()[0] for names in self.parameters.values()]


def plain(name: str) -> str:
    return name.lower().replace("_", "")


@cache
def table() -> tuple[Family, ...]:
    text = resources.files(__name__).joinpath("table.toml").read_text(encoding="utf-8")
    return tuple(Family(name, **entry) for name, entry in tomllib.loads(text).items())


@cache
def by_name() -> dict[str, Family]:
    """Each family under its name and aliases, in `plain` spelling."""
    return {
        plain(name): family for family in table() for name in (family.name, *family.aliases.split())
    }
