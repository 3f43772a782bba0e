"""Tells symprior's output from the user's own text.

When a closing marker and the next opening one are damaged or deleted, two regions read as one,
with the user's text in the middle. So a region is replaced only if all of it has the shape of one
command's output. Output has a recognisable start and end, and neither can occur in its middle.

The shapes include those of every earlier release, whose output is still in users' documents.
"""

import re
from collections.abc import Sequence
from itertools import groupby

# The last sentence of a derivation.
VERDICTS = (
    "Checked numerically.",
    "The result is not confirmed: the numerical check was inconclusive.",
    "The numerical check FAILED.",
    "Not checked.",
)

_ENDS_OF_SENTENCES = (".", ":", ",", ". Then", ". The model is")
_PLACEHOLDER = re.compile(r"[A-Za-z0-9_.?…/+-]{0,20}")
_VERBATIM = re.compile(r"```(?:text|json)\n(?:(?!```).)*\n```|::\n(?:\n(?: [^\n]*)?)+", re.DOTALL)
_CODE = re.compile(
    r"```(?:stan|r|python)\n(?:(?!```).)*\n```"
    r"|\\begin\{verbatim\}(?:(?!\\end\{verbatim\}).)*\\end\{verbatim\}",
    re.DOTALL,
)
_SAID_IN_CODE = re.compile(r"^\s*(?:#|//) This is the logarithm of its density", re.MULTILINE)
_DISPLAY = re.compile(
    r"```math\n(?:(?!```).)*```"
    r"|\$\$(?:(?!\$\$).)*\$\$"
    r"|\\begin\{align\*\}(?:(?!\\end\{align\*\}).)*\\end\{align\*\}"
    r"|\.\. math::(?:\n [^\n]*)+",
    re.DOTALL,
)
_LATEX_DERIVATION = re.compile(
    r"\\begingroup\\raggedright(?:(?!\\begingroup|\\endgroup).)*\\endgroup", re.DOTALL
)
_INLINE = re.compile(r"\$[^$]*\$|:math:`[^`]*`|[-+.e0-9]+(?: \(not confirmed\))?")
_FORMULA_WORDS = ("log", "exp", "min", "max", "if", "otherwise", "proper", "improper", "proved")


def is_replaceable(old: str, fresh: str, command: str) -> bool:
    """Whether `old`, without its margin, holds nothing of the user's but a placeholder."""
    if old.split() == fresh.split() or _PLACEHOLDER.fullmatch(old):
        return True
    if _INLINE.fullmatch(old) or _VERBATIM.fullmatch(old):
        return True
    if _CODE.fullmatch(old):
        return bool(_SAID_IN_CODE.search(old))  # any other code is the user's
    if "\n" not in old + fresh and _is_plain_formula(old, fresh, command):
        return True
    paragraphs = _paragraphs(old)
    if all(map(_DISPLAY.fullmatch, paragraphs)):
        # Results alone have no title to tell them from the user's own equations: count them.
        return len(paragraphs) == 1 or _are_displays(_paragraphs(fresh), len(paragraphs))
    return all(map(_LATEX_DERIVATION.fullmatch, paragraphs)) or _are_derivations(paragraphs)


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\n\n+", text.replace(".. math::\n\n", ".. math::\n"))


def _are_displays(paragraphs: Sequence[str], count: int) -> bool:
    return len(paragraphs) == count and all(map(_DISPLAY.fullmatch, paragraphs))


def _are_derivations(paragraphs: Sequence[str]) -> bool:
    """Each is a title, then formulas and sentences, and at last a verdict."""
    return re.fullmatch(r"(?:Ts*F[Fs]*V)+", "".join(map(_kind, paragraphs))) is not None


def _kind(paragraph: str) -> str:
    """T for a title, F for a formula, s for a sentence, V for one that ends in a verdict."""
    if _DISPLAY.fullmatch(paragraph):
        return "F"
    if " ".join(paragraph.split()).endswith(VERDICTS):
        return "V"
    if paragraph.rstrip().endswith(_ENDS_OF_SENTENCES):
        return "s"
    return "T"


def _is_plain_formula(old: str, fresh: str, command: str) -> bool:
    """Plain text has no delimiters, so each of its words must be accounted for."""
    if "--format" not in command or re.search(r"[$`%]|<!|->", old):
        return False
    known = {*_words(fresh), *_words(command), *_FORMULA_WORDS}
    without_calls = re.sub(r"\w+[(=]", " ", old)
    return all(word in known or len(word) == 1 for word in _words(without_calls))


def _words(text: str) -> list[str]:
    return ["".join(run) for is_letter, run in groupby(text, str.isalpha) if is_letter]
