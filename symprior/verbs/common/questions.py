"""The two sides of a question such as p(τ | y)."""

import re
from typing import Any

from sympy import Symbol

from symprior.core.errors import NotationError

_THE_REST = re.compile(r"(?:the )?(?:rest|others?|everything else|else)|[.·⋅•…*-]+|\\c?dots?")


def sides_of_the_bar(question: Any) -> tuple[str, str | None]:
    """What is asked for, and what is given. That is None for all the rest."""
    if not isinstance(question, str | Symbol):
        raise NotationError("Name the variable as text, such as 'theta[j]' or 'tau | y'.")
    text = str(question)
    if density := re.fullmatch(r"\s*\$?(?:[pPf]|π|\\?pi)\s*\((.*)\)\$?\s*", text, re.DOTALL):
        text = density.group(1)
    asked, *after = re.split(r"\||∣|\\mid\b|\bgiven\b", text, maxsplit=1)
    if not after or _THE_REST.fullmatch(after[0].strip()):
        return asked, None
    return asked, after[0]
