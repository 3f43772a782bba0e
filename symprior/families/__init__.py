"""The named families, as data in the notation that users type. No result is stored for any.

    table.toml     the families of one variable: a `Family` each, whose text `entries` reads
    built.toml     the names outside that table, whose mathematics is in `mixtures`, `truncation`
                   and `joint`
    clashes.toml   spellings with several meanings, for `clashes`
    cut_offs       a support that ends on one side or the other, by the sign of a shape
    members        a `Member` is a family with its arguments
    recognition    from a density to its Member, by the `matching` of statistics, or as `triangular`

This module does not import SymPy, so the command line can list the families at once.
"""

from functools import cache

from symprior.families.family import Family
from symprior.syntax.family_names import family_file, family_names, plain


@cache
def table() -> tuple[Family, ...]:
    return tuple(Family(name, **entry) for name, entry in family_file("table.toml").items())


@cache
def by_name() -> dict[str, Family]:
    """Each family under its name and aliases, in `plain` spelling."""
    families = {family.name: family for family in table()}
    return {word: families[name] for word, name in family_names().items()}


def family_named(name: str | None) -> Family | None:
    """The family of the table that has this name or alias, however it is spelt."""
    if name is None:
        return None
    return by_name().get(plain(name))


def common_families() -> tuple[str, ...]:
    """What an update usually leads to, and is called, even where a rarer family fits too."""
    return tuple(family.name for family in table() if family.common)


def common_predictives() -> tuple[str, ...]:
    """As `common_families`, for a predictive distribution."""
    further = (family.name for family in table() if family.common_predictive)
    return (*common_families(), *further)


def kin_of(name: str | None) -> tuple[str, ...]:
    """The families by which to call a transform of a member of this one, if they fit."""
    family = family_named(name)
    if family is None:
        return ()
    return tuple(other.name for other in table() if other.name in (family.name, family.kin))


def built_usages() -> dict[str, str]:
    """How each distribution outside the table is written, under its `plain` name."""
    entries = family_file("built.toml").items()
    return {plain(name): f"{name}({entry['arguments']})" for name, entry in entries}


def implies_last_part(name: str | None) -> bool:
    """Whether this family's variables split a whole, so that the last is what the others leave."""
    if name is None:
        return False
    return bool(family_file("built.toml").get(name, {}).get("last_implied"))
