"""Puts typeset terms and factors together, with the brackets and gaps that keep their meaning."""

import re
from enum import IntEnum
from typing import NamedTuple

from symprior.printing.spellings import outermost
from symprior.printing.styles import Text


class Binding(IntEnum):
    """How tightly a piece of formula holds together. A looser piece may need brackets."""

    SUM = 0  # a + b, -a, a < b
    PRODUCT = 1  # a b, a/b
    APPLIED = 2  # log x, ∫ f dx
    POWER = 3  # x², √x, n!
    ATOM = 4  # x, f(x)


SUM, PRODUCT, APPLIED, POWER, ATOM = Binding

_OPERATOR = re.compile(r"Σ|Π|∫|\\(sum|prod|int)|\{\\textstyle")
_LATIN = re.compile(r"[A-Za-z\u0300-\u036f]")
_NO_LETTER = re.compile(r"[\W\d_²³¹₀-₉ᵢ⁴-⁹]")
_BARE_ROOT = re.compile(r"√[^\s()]+$")
_STANDS_APART = re.compile(r"[(√|]|e\^|[^\W\d]+'*[(\[]|[a-z]{3}")  # as Γ(a) does, and x does not
_SHORT_WORD = 14  # characters of LaTeX, with the \mathrm{} around it


class Typeset(NamedTuple):
    text: str
    binding: Binding
    is_open: bool = False  # it ends as log x does, which would take in a factor that follows

    @property
    def is_atom(self) -> bool:
        return self.binding is ATOM


def as_spelt(spelling: str) -> Typeset:
    """A symbol in the user's own spelling, which may be a formula."""
    marks = re.sub(r"[_^][-+]", "^", outermost(spelling))
    if re.search(r"[-+]", marks):
        return Typeset(spelling, SUM)
    if re.search(r"[/·×]|\\([dt]?frac|cdot|times)", marks):
        return Typeset(spelling, PRODUCT)
    if re.search(r"[\^²³¹⁰⁴-⁹]", marks):
        return Typeset(spelling, POWER)
    return Typeset(spelling, ATOM)


def bracketed_below(least: Binding, piece: Typeset, style: Text) -> str:
    """In brackets, if it holds together less tightly than that."""
    if piece.binding < least:
        return style.brackets(piece.text)
    return piece.text


def later_term(text: str) -> str:
    """With the sign that joins it to the term before."""
    if text.startswith("-"):
        return f"- {text[1:]}"
    return f"+ {text}"


def joined(factors: list[Typeset], style: Text) -> Typeset:
    """Their product."""
    if not factors:
        return Typeset("1", ATOM)
    if len(factors) == 1:
        return factors[0]
    text = ""
    before = ATOM
    for k, (part, binding, _) in enumerate(factors):
        if binding < PRODUCT or (k + 1 < len(factors) and _takes_in(factors[k], factors[k + 1])):
            part = style.brackets(part)
            binding = ATOM
        if not text:
            gap = ""
        elif _needs_dot(text, factors[k - 1], part):
            gap = f" {style.sign('·')} "
        elif style.stacked:
            gap = _gap_in_latex(Typeset(text, before), part, style)
        else:
            gap = _gap_in_text(Typeset(text, before), part, factors)
        text += gap + part
        before = binding
    return Typeset(text, PRODUCT, factors[-1].is_open and factors[-1].binding >= PRODUCT)


def _takes_in(factor: Typeset, following: Typeset) -> bool:
    """log r E[x] would read as the logarithm of a product, but log x log y does not."""
    if factor.binding is APPLIED and _OPERATOR.match(factor.text):
        return True
    is_another_function = following.binding is APPLIED and not _OPERATOR.match(following.text)
    return factor.is_open and not (is_another_function and not _OPERATOR.search(factor.text))


def _needs_dot(text: str, last: Typeset, part: str) -> bool:
    """Before a digit, and where a fraction would read as part of a mixed number."""
    if part.startswith(r"\frac"):
        return text[-1].isdigit() or last.text.startswith(r"\frac")
    if _BARE_ROOT.search(text) and not _STANDS_APART.match(part):  # √2 · n is not √(2n)
        return True
    return part[0].isdigit()


def _gap_in_latex(left: Typeset, right: str, style: Text) -> str:
    ends_in_word = left.text.endswith("}") and r"\mathrm" in left.text[-_SHORT_WORD:]
    ends_in_root = outermost(left.text).endswith(r"\sqrt")
    if left.binding is APPLIED or ends_in_word or ends_in_root or right.startswith(r"\mathrm"):
        return style.space
    return " "


def _gap_in_text(left: Typeset, right: str, factors: list[Typeset]) -> str:
    if _BARE_ROOT.search(left.text):
        return " "
    if _LATIN.match(left.text[-1]) and _LATIN.match(right):
        return " "  # bx would read as one name
    if left.binding < POWER or "^" in left.text + right or not all(map(_is_short, factors)):
        return " "
    return ""


def _is_short(factor: Typeset) -> bool:
    """Whether it has one letter at most, or shows its own extent."""
    return len(_NO_LETTER.sub("", factor.text)) < 2 or factor.text.startswith(("(", "√"))


def slashed(top: list[Typeset], bottom: list[Typeset], style: Text) -> Typeset:
    """A fraction on one line."""
    above, binding, is_open = joined(top, style)
    ends_open = is_open or (bool(top) and top[-1].binding is APPLIED)
    if binding is SUM or ends_open:  # in n log x/2, the logarithm could take in the 2
        above = style.brackets(above)
    below = bracketed_below(POWER, joined(bottom, style), style)
    return Typeset(f"{above}/{below}", PRODUCT)
