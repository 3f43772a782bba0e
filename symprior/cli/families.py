"""`symprior families`: the named families, and the laws that are built from others."""

import difflib

from symprior.core.errors import NotationError
from symprior.families import Family, built_usages, by_name, plain, table
from symprior.syntax.family_names import family_file, matrix_family

_VARIABLES = {
    "vector": "a vector",
    "definite": "a positive definite matrix",
    "simplex": "a vector of chances",
    "counts": "a vector of counts",
}


def listing() -> str:
    rows = []
    for family in sorted(table(), key=lambda family: family.name):
        support, *_ = family.ranges.split(";")
        rows.append(f"{_usage(family):54}{support}")
    of_matrices = map(_matrix_usage, family_file("matrices.toml"))
    return "\n".join([*rows, "", *built_usages().values(), "", *of_matrices])


def description(name: str) -> str:
    usages = [built_usages()[_key(name)]] if _key(name) in built_usages() else []
    if of_matrices := matrix_family(_key(name)):
        usages.append(_matrix_description(of_matrices))
    if usages:
        return "\n".join(usages)
    family = _family_named(name)
    facts = {
        "density": family.density,
        "ranges": family.ranges,
        "keywords": _keywords(family),
        "also takes": " | ".join(family.forms),
        "defaults": family.defaults,
        "aliases": ", ".join(family.aliases.split()),
    }
    return _with_facts(_usage(family), facts)


def _with_facts(usage: str, facts: dict[str, str]) -> str:
    rows = [f"  {key:12}{value}" for key, value in facts.items() if value]
    return "\n".join([usage, *rows])


def _matrix_usage(name: str) -> str:
    own = family_file("matrices.toml")[name]
    usage = f"{name}({', '.join(words.split()[0] for words in own['parameters'])})"
    return f"{usage:54}{_VARIABLES[own['variable']]}"


def _matrix_description(name: str) -> str:
    own = family_file("matrices.toml")[name]
    facts = {
        "keywords": "; ".join(", ".join(words.split()) for words in own["parameters"]),
        "inverse by": ", ".join(own.get("inverted", "").split()),
        "aliases": ", ".join(own["aliases"].split()),
    }
    return _with_facts(_matrix_usage(name), facts)


def _key(name: str) -> str:
    """In a formula the parser joins the words of a name, and here there is no parser."""
    return plain("".join(name.replace("-", " ").split()))


def _family_named(name: str) -> Family:
    if _key(name) in by_name():
        return by_name()[_key(name)]
    message = f"{name} is not a family."
    if close := difflib.get_close_matches(_key(name), by_name(), n=1):
        message += f" Did you mean {by_name()[close[0]].name}?"
    raise NotationError(message)


def _usage(family: Family) -> str:
    pairs = zip(family.keywords, family.parameters, strict=True)
    arguments = ", ".join(f"{keyword}={name}" for keyword, name in pairs)
    return f"{family.name}({arguments})"


def _keywords(family: Family) -> str:
    each = [f"{name}: {', '.join(words.split())}" for name, words in family.parameters.items()]
    text = "; ".join(each)
    if family.keywords_only:
        text += " (required)"
    return text
