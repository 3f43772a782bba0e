"""Functions, operators, names and conditions as a book sets them: ψ'(a), 1 ≤ y ≤ n - 1."""

from collections.abc import Sequence

import sympy as sp
from sympy import Basic, Expr, S
from sympy.logic.boolalg import Boolean

from symprior.core import nodes
from symprior.core.conventions import PLAIN
from symprior.core.domain import Domain
from symprior.core.matrices import MultiGamma
from symprior.core.nodes import free
from symprior.core.parts import conjuncts, size
from symprior.core.steps import Phrase
from symprior.core.symbols import Index, symbol
from symprior.printing.glossary import Mention, meaning_of
from symprior.printing.joining import APPLIED, ATOM, POWER, PRODUCT, SUM, Typeset, as_spelt
from symprior.printing.matrices import Matrices
from symprior.printing.spellings import outermost
from symprior.printing.styles import Text
from symprior.special.record import Form, Printed
from symprior.special.table import record_of

_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "<": "<", ">": ">"}
_SPELLED_OUT = ("Gamma", "Phi", "Chi")  # as the names of labels, these are not Greek letters
_SPARE_FOR_NUMBERED = "ZQRT"
_PREFIXES = ("log", "det")  # a label that opens with one is mathematics, and not prose
_OVER = {nodes.SumOver: "Σ", nodes.ProductOver: "Π", nodes.MaxOver: "max", nodes.MinOver: "min"}
_SMALL_SUM = r"{\textstyle\sum}"
_MOST_PRIMES = 2
# The sizes below which an argument has its fractions slashed, and a Σ is set small.
_SHORT_ARGUMENT = 9
_SHORT_TOTAL = 8


class Formula(Matrices):
    """Sets any expression."""

    def phrase(self, phrase: Phrase) -> str:
        """Words and mathematics, as one formula."""
        return "".join(
            self.style.words(part) if isinstance(part, str) else self(part).strip()
            for part in phrase
        )

    def _related(self, left: str, sign: str, right: str) -> Typeset:
        return Typeset(f"{left} {self.style.sign(sign)} {right}", SUM)

    # Functions.

    def _call(
        self, head: str, arguments: Sequence[Basic], given: Sequence[Basic] = (), pair: str = "()"
    ) -> Typeset:
        inner = ", ".join(map(self._argument, arguments))
        if given:
            inner += f" {self.style.sign('|')} " + ", ".join(map(self, given))
        return Typeset(head + self.style.brackets(inner, pair), ATOM)

    def _argument(self, argument: Basic) -> str:
        """A short one has its fractions slashed, unless it has a Σ, which would be set large."""
        if size(argument) < _SHORT_ARGUMENT and r"\sum" not in self.inline(argument):
            return self.inline(argument)
        return self(argument)

    def _Function(self, call: Expr) -> Typeset:
        record = record_of(call.func)
        style = self.style
        first = call.args[0]
        match printed_form(call).form:
            case Form.APPLIED:
                return self._applied(style.word(printed_form(call).word), first)
            case Form.BARS:
                if first.is_Add and self.order.reads_backwards(first):
                    first = -first
                return Typeset(style.brackets(self(first), "||"), ATOM)
            case Form.POSTFIX:
                return Typeset(self._tight(first, ATOM) + "!", POWER)
            case Form.CHOOSE:
                return Typeset(style.choose(*map(self, call.args)), ATOM)
            case Form.HYPERGEOMETRIC:
                head, arguments = self.head_and_arguments(call)
                *upper, lower, z = map(self._argument, arguments)
                return Typeset(head + style.brackets("; ".join([", ".join(upper), lower, z])), ATOM)
        if record and record.is_symmetric and all(map(free, call.args)):
            return self._call(*self.head_and_arguments(call, self.order.arguments(call.args)))
        return self._call(*self.head_and_arguments(call))

    _MinMaxBase = _Function

    def head_and_arguments(
        self, call: Expr, arguments: Sequence[Basic] = ()
    ) -> tuple[str, Sequence[Basic]]:
        """What stands before a call's brackets and in them. `arguments` replace its own."""
        printed = printed_form(call)
        head = self.style.word(printed.word)
        arguments = arguments or call.args
        match printed.form:
            case Form.PRIMED:
                return self._primed(head, int(arguments[0])), arguments[1:]
            case Form.FIRST_BELOW:
                return self.style.subscript(head, self.inline(arguments[0])), arguments[1:]
            case Form.LAST_BELOW:
                return self.style.subscript(head, self.inline(arguments[-1])), arguments[:-1]
            case Form.HYPERGEOMETRIC:
                return self.style.between_subscripts(str(len(arguments) - 2), head, "1"), arguments
        return head, arguments

    def _Mention(self, mention: Mention) -> Typeset:
        call = mention.call
        if call.is_Atom:
            return self.typeset(call)
        if isinstance(call, MultiGamma):
            head = self.style.subscript(self.style.word("Gamma"), self.inline(call.args[0]))
            return Typeset(head, ATOM)
        meaning = meaning_of(call)
        if meaning and meaning.letters:  # they are no symbols of the user's, and keep their names
            plain = Formula(type(self.style)(), Domain(), PLAIN)
            return plain._call(*plain.head_and_arguments(call, list(map(symbol, meaning.letters))))
        head, _ = self.head_and_arguments(call)
        if self._is_taken(head):
            head += self.style.brackets(self.style.sign("·"))
        return Typeset(head, ATOM)

    def _primed(self, head: str, order: int) -> str:
        if order <= _MOST_PRIMES:
            return head + "'" * order
        return self.style.superscript(head, f"({order})")

    def _Piecewise(self, cases: sp.Piecewise) -> Typeset:
        values, tests = zip(*cases.args, strict=True)
        if values == (1, 0):
            return self._call(self.style.sign("1"), [tests[0]])
        rows = [(self(value), self._when(test)) for value, test in cases.args]
        return Typeset(self.style.cases(rows), ATOM)

    def _when(self, test: Boolean) -> str:
        if test == S.true:
            return self.style.words("otherwise")
        return self.style.words("if ") + self(test)

    # Operators.

    def _Integral(self, integral: sp.Integral) -> Typeset:
        text = ""
        if integral.function != 1:
            text = self._tight(integral.function, PRODUCT)
        for x, lower, upper in integral.limits:
            head = self.style.operator("∫", self.inline(lower), self.inline(upper))
            text = f"{head} {text}{self.style.space if text else ''}d{self._tight(x, POWER)}"
        return Typeset(text, APPLIED)

    def _Sum(self, total: sp.Sum) -> Typeset:
        text = self._tight(total.function, PRODUCT)
        for k, lower, upper in total.limits:
            head = self.style.operator("Σ", f"{self(k)}={self.inline(lower)}", self.inline(upper))
            text = f"{head} {text}"
        return Typeset(text, APPLIED, is_open=True)

    def _Total(self, total: nodes.Total) -> Typeset:
        if self.style.stacked and not self.small and size(total) < _SHORT_TOTAL:
            return self._over_sample(_SMALL_SUM, total)
        return self._over_sample("Σ", total)

    def _Product(self, product: nodes.Product) -> Typeset:
        return self._over_sample("Π", product)

    def _over_sample(self, sign: str, node: nodes.Aggregate) -> Typeset:
        gap = self.style.after_command if node.body.is_Atom else " "
        if sign == _SMALL_SUM:  # TeX leaves no space after it in braces
            gap = self.style.space
        body = self._tight(node.body, PRODUCT)
        return Typeset(self._sample_sign(sign, node) + gap + body, APPLIED, is_open=True)

    def _sample_sign(self, sign: str, node: nodes.Aggregate) -> str:
        indices = nodes.indices_in(node.body) or self.domain.indices
        if self.style.stacked and not self.small and len(indices) == 1:
            return self._over_all(sign, next(iter(indices)), node.size)
        return self.style.sign(sign)

    def sign_of(self, node: nodes.Total | nodes.Product | nodes.Over) -> str:
        """Σ, Π, max or min, with what stands below and above it."""
        if not isinstance(node, nodes.Over):
            return self._sample_sign("Σ" if isinstance(node, nodes.Total) else "Π", node)
        sign = _OVER[type(node)]
        if node.restriction == S.true:
            if isinstance(node, nodes.SumOver | nodes.ProductOver):
                return self._over_all(sign, node.index, node.size)
            return self.style.over(sign, self(node.index))
        tests = [_index_first(test, node.index) for test in conjuncts(node.restriction)]
        below = ", ".join(map(self.inline, tests))
        if not any(test.is_Relational and test.lhs == node.index for test in tests):
            below = f"{self(node.index)}: {below}"
        return self.style.over(sign, below)

    def _Largest(self, largest: nodes.Largest) -> Typeset:
        return self._extreme("max", largest.body)

    def _Smallest(self, smallest: nodes.Smallest) -> Typeset:
        return self._extreme("min", smallest.body)

    def _extreme(self, word: str, body: Expr) -> Typeset:
        text = f"{self.style.word(word)} {self._tight(body, PRODUCT)}"
        return Typeset(text, APPLIED, is_open=True)

    def _Median(self, median: nodes.Median) -> Typeset:
        return Typeset(self.style.word("median") + self.style.brackets(self(median.body)), ATOM)

    def _MostTies(self, ties: nodes.MostTies) -> Typeset:
        return Typeset(self.style.word("ties") + self.style.brackets(self(ties.body)), ATOM)

    def _Overlap(self, _: nodes.Overlap) -> Typeset:
        return Typeset(self.style.word("overlap"), ATOM)

    def _Over(self, node: nodes.Over) -> Typeset:
        text = f"{self.sign_of(node)} {self._tight(node.body, PRODUCT)}"
        return Typeset(text, APPLIED, is_open=True)

    def _Abbreviation(self, abbreviation: nodes.Abbreviation) -> Typeset:
        return self.typeset(abbreviation.name)

    def _DataSum(self, total: nodes.DataSum) -> Typeset:
        count = int(total.terms.counts.sum())
        return self._Total(nodes.Total(total.body, S(count)))

    def _Expectation(self, mean: nodes.Expectation) -> Typeset:
        return Typeset(self.style.sign("E") + self.style.brackets(self(mean.body), "[]"), ATOM)

    def _Partial(self, partial: nodes.Partial) -> Typeset:
        style = self.style
        sign = style.sign("∂")
        d = sign + style.after_command
        order = len(partial.wrt)
        if order == 1 and _is_a_letter(partial.body):  # ∂x/∂y, not ∂/∂y x
            text = style.fraction(d + self(partial.body), d + self(partial.wrt[0]))
            return Typeset(text, PRODUCT)
        differentials = [
            d + self._to_order(x, partial.wrt.count(x)) for x in dict.fromkeys(partial.wrt)
        ]
        below = " ".join(differentials)
        if not style.stacked:
            below = below.replace(" ", "")
        if order > 1:
            sign = style.superscript(sign, str(order))
        head = style.fraction(sign, below)
        return Typeset(f"{head} {self._tight(partial.body, APPLIED)}", APPLIED)

    def _to_order(self, x: Expr, order: int) -> str:
        if order == 1:
            return self(x)
        return self.style.superscript(self._tight(x, ATOM), str(order))

    # Names and statements.

    def _Shown(self, shown: nodes.Shown) -> Typeset:
        return self.typeset(shown.appearance)

    def _Label(self, label: nodes.Label) -> Typeset:
        head = self.head_of(label)
        if label.name == "E":
            return self._call(head, label.arguments, label.given, "[]")
        if label.arguments:
            return self._call(head, label.arguments, label.given)
        if " " in label.name:
            return Typeset(head, APPLIED, is_open=label.name.startswith(_PREFIXES))
        if label.name in self.style.symbols:
            return as_spelt(head)
        return Typeset(head, ATOM)

    def head_of(self, label: nodes.Label) -> str:
        """Its name, with its subscripts."""
        name = self._name(label)
        if not label.below:
            return name
        if all(part.is_Integer for part in label.below) and not label.arguments:
            spare = (self.style.word(c) for c in (label.name.swapcase(), *_SPARE_FOR_NUMBERED))
            name = next((c for c in (name, *spare) if not self._is_numbered(c)), name)
        if "_" in outermost(name):  # as a user may spell it
            name = self.style.brackets(name)
        return self.style.subscript(name, self._subscripts(label.below))

    def _is_numbered(self, letter: str) -> bool:
        """Whether a symbol prints as m₀, m₁ or the like, which a label then must not."""
        taken = {self.style.symbol(x.name) for x in self.domain.ranges}
        return any(self.style.subscript(letter, str(k)) in taken for k in range(11))

    def _name(self, label: nodes.Label) -> str:
        style = self.style
        if label.name == "PhiInverse":
            return style.superscript(style.word("Phi"), "-1")
        *before, last = label.name.removesuffix("′").split(" ")
        if before and before[0] not in _PREFIXES:
            return style.words(label.name)
        is_f_distribution = last == "F" and len(label.arguments) == 2 and not label.given
        # The user who renames the symbol p does not mean the density p(z).
        is_namesake = bool(label.arguments or before) and symbol(last) in self.domain.ranges
        if last in style.symbols and not is_namesake:
            ending = style.symbols[last]
        elif last == "E":
            ending = style.sign("E")
        elif last in _SPELLED_OUT or is_f_distribution:
            ending = style.upright(last)
        else:
            ending = style.word(last)
        if label.name.endswith("′"):
            ending += style.sign("′")
        return " ".join([*map(style.word, before), ending])

    def _subscripts(self, below: Sequence[Basic]) -> str:
        """Single letters need no commas between them."""
        texts = [self(item) for item in below]
        separator = self.style.after_command
        if not all(len(text) == 1 or text.startswith("\\") for text in texts):
            separator += ","
        return separator.join(texts).strip()

    def _Statement(self, statement: nodes.Statement) -> Typeset:
        left, right = statement.left, statement.right
        if statement.sign == " ":  # as in H₀ false
            return Typeset(self(left) + self.style.words(" ") + self(right), SUM)
        if statement.sign == ":":  # a keyword argument, as in rate=2
            equals = "{=}" if self.style.stacked else "="
            return Typeset(self.style.words(left.name) + equals + self(right), SUM)
        return self._related(self(left), statement.sign, self(right))

    def _Tuple(self, items: sp.Tuple) -> Typeset:
        return Typeset(", ".join(map(self, items.args)), SUM)

    # Conditions.

    def _Relational(self, test: sp.Rel) -> Typeset:
        if isinstance(test.lhs, nodes.Overlap):
            negation = "not " if test.func(1, test.rhs) else ""
            return Typeset(self.style.words(f"the data are {negation}separated"), SUM)
        return self._related(self(test.lhs), _RELATIONS[test.rel_op], self(test.rhs))

    def _BooleanAtom(self, truth: Boolean) -> Typeset:
        return Typeset(self.style.words("always" if truth else "never"), ATOM)

    def _Not(self, test: sp.Not) -> Typeset:
        return self.typeset(sp.to_nnf(test, simplify=False))

    def _And(self, tests: sp.And) -> Typeset:
        waiting = sorted(tests.args, key=lambda t: (self.order.position(t), sp.default_sort_key(t)))
        parts = []
        while waiting:
            test = waiting.pop(0)
            partner = next((other for other in waiting if _are_two_bounds(test, other)), None)
            if partner is not None:
                waiting.remove(partner)
                parts.append(self._between(test, partner))
            elif isinstance(test, sp.Or):
                parts.append(self.style.brackets(self(test)))
            else:
                parts.append(self(test))
        return Typeset(self.style.words(" and ").join(parts), SUM)

    def _between(self, first: sp.Rel, second: sp.Rel) -> str:
        """x > a and x < b as a < x < b."""
        lower, upper = sorted((first, second), key=_is_upper_bound)
        return self._related(self(lower.rhs), _RELATIONS[lower.reversed.rel_op], self(upper)).text

    def _Or(self, tests: sp.Or) -> Typeset:
        parts = sorted(tests.args, key=lambda t: (size(t), sp.default_sort_key(t)))
        separator = " or "
        if any(isinstance(part, sp.And) for part in parts):
            separator = ", or "
        return Typeset(self.style.words(separator).join(map(self, parts)), SUM)

    def _Within(self, where: nodes.Within) -> Typeset:
        x = self(where.variable)
        if where.lower.is_infinite and where.upper.is_infinite:
            return self._related(x, "in", self.style.sign("Z" if where.integer else "R"))
        if where.integer:
            members = ", ".join(self._members(where.lower, where.upper))
            return self._related(x, "in", self.style.brackets(members, "{}"))
        low, high = self.inline(where.lower), self.inline(where.upper)
        if where.upper.is_infinite:
            return self._related(x, "≥" if where.lower_closed else ">", low)
        below_upper = self._related(x, _less(where.upper_closed), high)
        if where.lower.is_infinite:
            return below_upper
        return self._related(low, _less(where.lower_closed), below_upper.text)

    def _members(self, lower: Expr, upper: Expr) -> list[str]:
        """Of a range of whole numbers that has an end."""
        low, high = self.inline(lower), self.inline(upper)
        dots = self.style.sign("…")
        if upper == lower:
            return [low]
        if upper - lower == 1:
            return [low, high]
        if upper.is_infinite:
            return [low, self(lower + 1), dots]
        if lower.is_infinite:
            return [dots, high]
        return [low, dots, high]


def printed_form(call: Expr) -> Printed:
    record = record_of(call.func)
    return record.printed if record else Printed(call.func.__name__)


def _index_first(test: Boolean, index: Index) -> Boolean:
    """g[i] = j under a sum over i, and not j = g[i]."""
    if test.is_Relational and index not in nodes.indices_in(test.lhs):
        return test.reversed
    return test


def _is_a_letter(expr: Expr) -> bool:
    """Whether it is shown as x or as x₁."""
    if not isinstance(expr, nodes.Shown):
        return False
    if isinstance(expr.appearance, nodes.Label):
        return bool(expr.appearance.below)
    return bool(expr.appearance.is_Symbol)


def _is_upper_bound(test: Boolean) -> bool:
    return isinstance(test, sp.Lt | sp.Le)


def _are_two_bounds(first: Boolean, second: Boolean) -> bool:
    """Whether they bound one quantity from below and from above, in either order."""
    lower, upper = sorted((first, second), key=_is_upper_bound)
    return isinstance(lower, sp.Gt | sp.Ge) and _is_upper_bound(upper) and lower.lhs == upper.lhs


def _less(or_equal: bool) -> str:
    return "≤" if or_equal else "<"


def in_text(expr: Basic, domain: Domain) -> str:
    """For a message."""
    return Formula(Text(), domain, PLAIN).inline(expr)
