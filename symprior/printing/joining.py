"""Puts typeset terms and factors together, with the brackets and gaps that keep their meaning."""

import re
from enum import IntEnum
from typing import NamedTuple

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
_SHORT_WORD = 14  # characters of LaTeX, with the \mathrm{} around it


class Typeset(NamedTuple):
    text: str
    binding: Binding

    @property
    def is_atom(self) -> bool:
        return self.binding is ATOM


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
    for k, (part, binding) in enumerate(factors):
        takes_in_the_rest = binding is APPLIED and _OPERATOR.match(part) and k + 1 < len(factors)
        if binding < PRODUCT or takes_in_the_rest:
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
    return Typeset(text, PRODUCT)


def _needs_dot(text: str, last: Typeset, part: str) -> bool:
    """Before a digit, and where a fraction would read as part of a mixed number."""
    if part.startswith(r"\frac"):
        return text[-1].isdigit() or last.text.startswith(r"\frac")
    return part[0].isdigit()


def _gap_in_latex(left: Typeset, right: str, style: Text) -> str:
    ends_in_word = left.text.endswith("}") and r"\mathrm" in left.text[-_SHORT_WORD:]
    if left.binding is APPLIED or ends_in_word or right.startswith(r"\mathrm"):
        return style.space
    return " "


def _gap_in_text(left: Typeset, right: str, factors: list[Typeset]) -> str:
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
    above, binding = joined(top, style)
    ends_open = bool(top) and top[-1].binding is APPLIED
    if binding is SUM or ends_open:  # in n log x/2, the logarithm could take in the 2
        above = style.brackets(above)
    below = bracketed_below(POWER, joined(bottom, style), style)
    return Typeset(f"{above}/{below}", PRODUCT)
