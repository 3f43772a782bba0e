r"""LaTeX to the tokens of the plain notation: \frac{a}{b} as ((a)/(b)).

Nothing is expanded or run. A command is either in these tables, or an error.
"""

import re

from symprior.core import limits
from symprior.core.errors import NotationError
from symprior.core.records import record
from symprior.printing.names import GREEK
from symprior.syntax.family_names import is_family
from symprior.syntax.functions import function_name
from symprior.syntax.subscripts import CHAIN
from symprior.syntax.tokens import HYPERGEOMETRIC, KEYWORDS, Token, placed, plain_name

_PLAIN = {
    plain_text: commands.split()
    for plain_text, commands in {
        "~": "sim propto", "in": "in", "<=": "le leq leqslant", ">=": "ge geq geqslant",
        "!=": "ne neq", "<": "lt", ">": "gt", "*": "cdot times ast", "/": "div", "oo": "infty",
        "..": "dots ldots cdots dotsc", "|": "mid vert", "and": "wedge land", "or": "vee lor",
        "not": "neg lnot", ";": "forall", "{": "{ lbrace", "}": "} rbrace", "%": "%", "l": "ell",
        "∫": "int", "∑": "sum", "abs(": "lvert", "floor(": "lfloor", "ceiling(": "lceil",
        ")": "rvert rfloor rceil", "Pr": "Pr", "mod": "bmod", "iid ~": "iid simiid",
        "'": "prime top intercal",
        "\n": "\\ quad qquad [ ] ( )",
        "": ", ; : ! > displaystyle textstyle limits nolimits nonumber notag rm bf big Big bigg "
            "Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr middle mathopen mathclose",
    }.items()
}  # fmt: skip
_COMMANDS = {command: text for text, commands in _PLAIN.items() for command in commands} | {" ": ""}
_FONTS = ("text", "textrm", "textit", "textsf", "textnormal", "mbox", "mathrm", "mathit", "mathsf",
          "operatorname", "mathcal", "mathbb", "mathbf", "mathbbm", "mathscr", "boldsymbol",
          "bm")  # fmt: skip
_ANY_FONT = "|".join(_FONTS)
_ACCENTS = {"bar": "bar", "overline": "bar", "hat": "hat", "widehat": "hat", "tilde": "tilde"}
_UNSPLIT = {*KEYWORDS, *GREEK, "oo", "inf", "iid", "ind", "mod", "flat", "sd", "df", "var", "pr"}
_ATOM = re.compile(
    HYPERGEOMETRIC
    + r""" | \\(?:[A-Za-z]+|.) | [A-Za-z]+[0-9]* | (?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]+)?
      | [<>=!]= | \*\* | \.\.\.? | [⁺⁻]?[⁰¹²³⁴-⁹]+ | \#[^\r\n]* | .[₀-₉ᵢ]*""",
    re.VERBOSE | re.DOTALL,
)
_ENVIRONMENTS = re.compile(r"cases|(equation|align|gather|eqnarray|split|displaymath)(ed|\*)?")
# What Python makes of \alpha, \beta, \frac, \varphi, \theta and \rho in an ordinary string.
_MANGLED = re.compile(r"[\a\x08]|[\f\v](?=[a-z])|\t(?=heta|au\b|imes|ext)|\r(?=ho\b|ight)")


def is_latex(text: str) -> bool:
    if mangled := _MANGLED.search(text):
        raise NotationError.at(
            text, *mangled.span(), "Python has read a backslash here. Write the text as r'...'."
        )
    return bool(re.search(r"[\\$]", re.sub(r"#.*", "", text)))


@record
class _Atom:
    """A command, a run of letters, a number or a sign."""

    text: str
    start: int
    end: int


def translated(text: str) -> list[Token]:
    return _Translator(text).sequence("")


def _atoms(text: str) -> list[_Atom]:
    """Without comments and spaces."""
    atoms = [_Atom(match.group(), *match.span()) for match in _ATOM.finditer(text)]
    return [a for a in atoms if not (a.text.startswith("#") or re.fullmatch(r"[^\S\r\n]", a.text))]


class _Translator:
    def __init__(self, text: str) -> None:
        self.text = text
        self.waiting = [_Atom("", len(text), len(text)), *reversed(_atoms(text))]
        self.letters = {atom.text for atom in self.waiting if len(atom.text) == 1}
        self.has_sim = bool(re.search(r"\\(sim|propto)\b", text))
        self.environments: list[str] = []
        self.depth = 0
        self.end = 0  # of what has been taken

    @property
    def next(self) -> _Atom:
        return self.waiting[-1]

    def take(self) -> _Atom:
        if not self.next.text:
            raise self.fail(
                self.next, "The LaTeX ends too soon: a brace or an argument is missing."
            )
        self.end = self.next.end
        return self.waiting.pop()

    def take_first(self) -> _Atom:
        """The first character of the next atom, whose rest stays in line."""
        atom = self.take()
        first, rest = atom.text[0], atom.text[1:]
        if rest:
            self.end = atom.start + 1
            self.waiting.append(_Atom(rest, self.end, atom.end))
        return _Atom(first, atom.start, self.end)

    def fail(self, atom: _Atom, message: str) -> NotationError:
        return NotationError.at(self.text, atom.start, max(atom.end, self.end), message)

    def around(self, atom: _Atom, pattern: str, *parts: list[Token]) -> list[Token]:
        """The plain `pattern`, with the parts in place of its @ signs."""
        first, *rest = pattern.split("@")
        tokens = placed(first, atom.start, atom.end if parts else self.end)
        for part, piece in zip(parts, rest, strict=True):
            tokens += [*part, *placed(piece, self.end, self.end)]
        return tokens

    def sequence(self, closer: str) -> list[Token]:
        tokens: list[Token] = []
        while self.next.text != closer:
            if self.next.text == r"\choose" and closer:
                return self.around(self.take(), "choose(@, @)", tokens, self.sequence(closer))
            tokens += self.item()
        if closer:
            self.take()
        return tokens

    def argument(self) -> list[Token]:
        """A group without its braces, or a single character."""
        if self.next.text == "{":
            self.take()
            return self.sequence("}")
        if self.next.text[:1].isalnum() and not self.is_word(self.next):
            character = self.take_first()
            return self.around(character, character.text)
        return self.item(is_alone=True)

    def raw_argument(self) -> str:
        """An argument as it was typed."""
        if self.next.text == "{":
            return self.raw_group()
        is_whole = self.next.text.startswith("\\") or self.is_word(self.next)
        atom = self.take() if is_whole else self.take_first()
        if atom.text[1:] in _FONTS:
            return atom.text + self.raw_argument()
        return atom.text

    def raw_group(self) -> str:
        opener = self.take()
        depth = 1
        while depth:
            depth += {"{": 1, "}": -1}.get(self.take().text, 0)
        return self.text[opener.end : self.end - 1]

    def is_word(self, atom: _Atom) -> bool:
        r"""Whether a run of letters is one name. On paper, np is n times p."""
        word = atom.text
        if len(word) < 2 or not word[0].isalpha():
            return False
        is_applied = re.match(r"\s*(\(|\\left)", self.text[atom.end :])
        if function_name(word) or word.lower() in _UNSPLIT or word[-1].isdigit():
            return True
        if is_applied and is_family(word):
            return True
        return len(word) > 2 and not set(word) <= self.letters

    def item(self, is_alone: bool = False) -> list[Token]:
        """One atom with all that belongs to it. If it `is_alone`, no subscript does."""
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.fail(self.next, f"The formula is nested more than {limits.NESTING} deep.")
        if self.next.text[:1].isalpha():
            is_run = self.next.text.isascii() and not self.is_word(self.next)
            atom = self.take_first() if is_run else self.take()
            tokens = self.name(atom, plain_name(atom.text), is_alone)
        elif self.next.text.startswith("\\"):
            tokens = self.command(self.take(), is_alone)
        else:
            tokens = self.sign(self.take())
        self.depth -= 1
        return tokens

    def sign(self, atom: _Atom) -> list[Token]:
        if atom.text == "{":
            return self.braces(atom)
        if atom.text in ("^", "_") and self.next.text not in ("-", "+", "("):
            digits = self.next.text
            if re.fullmatch(r"[0-9][0-9.]+", digits):
                raise self.fail(self.next, f"This is ambiguous. Write {atom.text}{{{digits}}}.")
            return self.around(atom, atom.text + "{@}", self.argument())
        if atom.text == "&":
            return self.ampersand(atom)
        if atom.text == "$" or (atom.text == "~" and self.has_sim):
            return []
        if atom.text != ".":
            return self.around(atom, atom.text)
        is_full_stop = self.next.text in ("", "$", "\n", "\r", r"\]", r"\)", r"\\", r"\end")
        if is_full_stop:
            return []
        return [Token("unknown", ".", atom.start, atom.end)]

    def braces(self, opener: _Atom) -> list[Token]:
        """They bracket a formula, but not a lone sign or word, as in {\\log}."""
        inner = self.sequence("}")
        if not inner:
            return []
        if len(inner) == 1:
            (token,) = inner
            if token.kind == ",":
                raise self.fail(opener, "Write a number with a decimal point, and no comma.")
            is_letter = token.kind == "name" and len(token.text) == 1
            if not (is_letter or token.kind == "number"):
                return inner
        return self.around(opener, "{@}", inner)

    @property
    def is_in_cases(self) -> bool:
        return self.environments[-1:] == ["cases"]

    def ampersand(self, atom: _Atom) -> list[Token]:
        if self.is_in_cases:
            return self.around(atom, "if")
        is_aligning = self.environments or self.next.text in (r"\sim", r"\propto", "=")
        if is_aligning:
            return self.around(atom, "\n")
        return self.around(atom, "and")

    def name(self, atom: _Atom, stem: str, is_alone: bool) -> list[Token]:
        """A name with its subscript, which may come after a power, as in σ^2_0."""
        if is_alone or stem.lower() in KEYWORDS:
            return self.around(atom, stem)
        if index := re.match(r"\[\s*([A-Za-z]|[0-9]+)\s*\]", self.text[self.end :]):
            for _ in range(3):
                self.take()
            return self.around(atom, stem + index.group())
        end = self.end
        power = self.power()
        if self.next.text != "_":
            return [*placed(stem, atom.start, end), *power]
        self.take()
        if stem == "chi":
            return self.chi(atom, power)
        return [*self.around(atom, f"{stem}_{self.subscript(atom)}"), *power]

    def power(self) -> list[Token]:
        """A power with its sign, if one comes next."""
        if self.next.text != "^":
            return []
        return self.sign(self.take())

    def chi(self, atom: _Atom, power: list[Token]) -> list[Token]:
        """The degrees of freedom stand below χ². Below any other χ stands a subscript."""
        below = self.argument()
        power = power or self.power()
        if [token.text for token in power] == list("^{2}"):
            return self.around(atom, "chi2(@)", below)
        name = "_".join(["chi", *(token.text for token in below)])
        return [*self.around(atom, name), *power]

    def subscript(self, atom: _Atom) -> str:
        raw = re.sub(rf"\\({_ANY_FONT})\b", "", self.raw_argument())
        words = plain_name(re.sub(r"[\\{}\s]", "", raw).replace(",", "_"))
        words = re.sub(r"[\[(](\w)[\])]$", r"_\1", words)  # a selector, as in θ_{g[i]}
        if re.fullmatch(r"[A-Za-z][-+][0-9]+", words):
            raise self.fail(atom, CHAIN)
        if not re.fullmatch(r"\w+", words, re.ASCII):
            raise self.fail(atom, "A name's subscript may hold only letters and digits.")
        return words

    def command(self, atom: _Atom, is_alone: bool) -> list[Token]:
        command = atom.text[1:]
        if command == "\\" and self.next.text == "[" and self.next.start == atom.end:
            self.sequence("]")  # extra space between lines
        if command == "\\" and self.is_in_cases:
            return self.around(atom, ";")
        if command == "sim" and self.next.text in ("^", "_"):
            self.take()
            return self.around(atom, _as_words(self.raw_argument()) + " ~")
        if command in _COMMANDS:
            return self.around(atom, _COMMANDS[command])
        if command == "sqrt":
            return self.root(atom)
        if command in ("binom", "dbinom", "tbinom"):
            return self.around(atom, "choose(@, @)", self.argument(), self.argument())
        letter = command.removeprefix("var")
        if letter in GREEK or function_name(command):
            return self.name(atom, letter, is_alone)
        if command in _FONTS:
            return self.words(atom, is_alone)
        if command in _ACCENTS:
            return self.name(atom, self.accented(atom, _ACCENTS[command]), is_alone)
        return self.structure(atom, command)

    def accented(self, atom: _Atom, accent: str) -> str:
        inner = self.argument()
        if [token.kind for token in inner] != ["name"]:
            raise self.fail(atom, "An accent can stand only on a single name.")
        stem, mark, below = inner[0].text.partition("_")
        return stem + accent + mark + below

    def structure(self, atom: _Atom, command: str) -> list[Token]:
        if command in ("frac", "dfrac", "tfrac"):
            return self.fraction(atom)
        if command in ("left", "right"):
            return self.around(atom, _plain_bracket(self.take().text, command == "left"))
        if command in ("overset", "stackrel", "underset"):
            return self.around(atom, _as_words(self.raw_argument()) + " @", self.argument())
        if command in ("label", "tag", "hspace"):
            self.raw_argument()
            return []
        if command in ("begin", "end"):
            return self.environment(atom, self.raw_argument().replace("dcases", "cases"))
        raise self.fail(atom, f"The LaTeX command {atom.text} has no meaning in a formula.")

    def fraction(self, atom: _Atom) -> list[Token]:
        top = self.argument()
        bottom = self.argument()
        is_numeric = all([token.kind for token in part] == ["number"] for part in (top, bottom))
        follows_number = re.search(r"(?<![\w^.])[0-9]+ *$", self.text[: atom.start])
        if is_numeric and follows_number:
            raise self.fail(atom, r"This is ambiguous. Put + or \cdot before the fraction.")
        return self.around(atom, "((@)/(@))", top, bottom)

    def root(self, atom: _Atom) -> list[Token]:
        if self.next.text != "[":
            return self.around(atom, "sqrt(@)", self.argument())
        self.take()
        order = self.sequence("]")
        return self.around(atom, "((@)^(1/(@)))", self.argument(), order)

    def environment(self, atom: _Atom, kind: str) -> list[Token]:
        if not _ENVIRONMENTS.fullmatch(kind):
            raise self.fail(atom, f"The environment {kind} has no meaning in a formula.")
        if atom.text == r"\begin":
            self.environments.append(kind)
            brace = "{"
        else:
            del self.environments[-1:]
            brace = "}"
        return self.around(atom, brace if kind == "cases" else "\n")

    def words(self, atom: _Atom, is_alone: bool) -> list[Token]:
        """Text, or a name in another font, whose letters stay together."""
        if self.next.text == "*":
            self.take()
        before = list(self.waiting)
        raw = self.raw_argument()
        is_one_command = re.fullmatch(r"\s*\\[A-Za-z]+\s*", raw)
        is_formula = re.search(r"[$^]|\\[A-Za-z]", raw) and not is_one_command
        if is_formula:
            self.waiting = before
            return self.argument()
        words = _as_words(raw)
        if words == "1" and self.next.text == "_":  # an indicator
            self.take()
            return self.around(atom, "1(@)", self.argument())
        if re.fullmatch(r"[A-Za-z]\w*", words):
            return self.name(atom, words, is_alone)
        return self.around(atom, words)


def _plain_bracket(bracket: str, is_left: bool) -> str:
    r"""The plain text for what follows \left or \right."""
    if bracket == ".":
        return ""
    if bracket in ("|", r"\vert"):
        return "abs(" if is_left else ")"
    if bracket.startswith("\\"):
        return _COMMANDS.get(bracket[1:], bracket)
    return bracket


def _as_words(raw: str) -> str:
    raw = re.sub(rf"\\({_ANY_FONT}|rm|tiny|small)\b|\\[,;! ]|[~{{}}]", " ", raw)
    return raw.replace("\\", "").strip()
