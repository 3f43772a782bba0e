"""How a symbol's name is set: theta1 as θ₁, ybar as ȳ, and any other word as text."""

import re
import unicodedata

from symprior.core.records import record

GREEK = (
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa",
    "lambda", "mu", "nu", "xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi",
    "omega", "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi",
    "Omega",
)  # fmt: skip
ACCENTS = {"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303"}
_SHORT = {"lam": "lambda", "eps": "epsilon"}


@record
class Name:
    stem: str
    accent: str  # "bar", "hat", "tilde" or ""
    subscripts: tuple[str, ...]

    @property
    def is_letter(self) -> bool:
        return len(self.stem) == 1 or self.stem in GREEK

    @staticmethod
    def of(name: str) -> "Name":
        head, *subscripts = re.split(r"[_\[\]]+", name.rstrip("]"))
        match = re.fullmatch(r"(.*?)(bar|hat|tilde)?(\d*)", head)
        assert match is not None
        stem, accent, digits = match.groups(default="")
        stem = _SHORT.get(stem, stem)
        if accent and len(stem) != 1 and stem not in GREEK:
            stem += accent  # it is only how a word ends
            accent = ""
        return Name(stem, accent, tuple(filter(None, (digits, *subscripts))))


def greek_letter(name: str) -> str:
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
