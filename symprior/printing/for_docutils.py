"""LaTeX in the part of the language that docutils can turn into MathML."""

import re

_PLAINER = {
    r"\mathopen{}": "",
    r"\iff": r"\;\Longleftrightarrow\;",
    r"\dots": r"\ldots",
    r"\\[2ex]": "\\\\",
    # To docutils these open and close a group, which cannot span two rows.
    r"\Bigl(": r"\Bigl(\Bigr.",
    r"\Bigl[": r"\Bigl[\Bigr.",
    r"\Bigr)": r"\Bigl.\Bigr)",
    r"\Bigr]": r"\Bigl.\Bigr]",
}
_UNKNOWN = re.compile(
    "|".join(re.escape(tex) + ("(?![a-z])" if tex[-1].isalpha() else "") for tex in _PLAINER)
)
# It shows an escape inside \text as it stands, so these leave the text and become mathematics.
_AS_MATHEMATICS = {
    r"\textbackslash{}": r"\backslash",
    r"\textasciicircum{}": r"\wedge",
    r"\textasciitilde{}": r"\sim",
    r"\textless{}": "<",
    r"\textgreater{}": ">",
    r"\textbar{}": "|",
}
_ESCAPE = re.compile(r"\\text[a-z]+\{\}|\\[#$%&_{}]")
_WORDS = re.compile(rf"\\text\{{((?:{_ESCAPE.pattern}|[^{{}}\\])*)\}}")


def for_docutils(latex: str) -> str:
    return _UNKNOWN.sub(lambda found: _PLAINER[found[0]], _WORDS.sub(_without_escapes, latex))


def _without_escapes(words: re.Match[str]) -> str:
    def outside(escape: re.Match[str]) -> str:
        return "}{" + _AS_MATHEMATICS.get(escape[0], escape[0]) + r"}\text{"

    return rf"\text{{{_ESCAPE.sub(outside, words[1])}}}".replace(r"\text{}", "")
