"""The names under which values are given for symbols."""

import difflib
import re
from collections.abc import Collection

from symprior.syntax.tokens import plain_name

_STATISTIC = re.compile(r"(sum|count|min|max|mean)_\w+|\w+bar|S\d?")
_NEAR = 0.75  # the least similarity of a name that is offered


def looks_like_a_statistic(name: str) -> bool:
    return bool(_STATISTIC.fullmatch(plain_name(name)))


def meant(spelling: str, names: Collection[str]) -> str | None:
    """The one of these names that is spelt so: lambda_ for lambda, and μ₀ or mu_0 for mu0."""
    plain = plain_name(spelling)
    if plain in names:
        return plain
    matches = [name for name in names if _bare(name) == _bare(plain)]
    return matches[0] if len(matches) == 1 else None


def _bare(name: str) -> str:
    """Without its index, or the signs of a subscript or a superscript."""
    return re.sub(r"[_^]|\[\w\]$", "", name)


def suggestion(spelling: str, names: Collection[str]) -> str:
    """A sentence that offers the nearest name, if one is near."""
    lowered = {name.lower(): name for name in names}
    close = difflib.get_close_matches(plain_name(spelling).lower(), lowered, n=1, cutoff=_NEAR)
    if not close:
        return ""
    return f" Did you mean {lowered[close[0]]}?"
