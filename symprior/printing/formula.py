"""Functions, operators, names and conditions as a book sets them: ψ'(a), 1 ≤ y ≤ n - 1."""

from typing import Any

import sympy as sp
from sympy import Basic, Expr, S

from symprior.core import nodes
from symprior.core.expressions import size
from symprior.core.nodes import free
from symprior.printing.arithmetic import APPLIED, ATOM, POWER, PRODUCT, SUM, Arithmetic, Set
from symprior.special.record import Form, Printed
from symprior.special.table import record_of

_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "<": "<", ">": ">"}


class Formula(Arithmetic):
    """Sets any expression. A method `_Kind` sets the nodes of that class."""

    def _call(self, head: str, arguments: Any, given: Any = (), pair: str = "()") -> Set:
        inner = ", ".join(self.inline(a)[0] if size(a) < 9 else self(a) for a in arguments)
        if given:
            inner += f" {self.style.sign('|')} " + ", ".join(map(self, given))
        return head + self.style.brackets(inner, pair), ATOM

    def _Function(self, call: Expr) -> Set:
        record = record_of(call.func)
        printed = record.printed if record else Printed(call.func.__name__)
        style = self.style
        head = style.word(printed.word)
        first, *rest = args = call.args
        match printed.form:
            case Form.APPLIED:
                return self._applied(head, first)
            case Form.PRIMED:
                return self._call(self._primed(head, int(first)), rest)
            case Form.FIRST_BELOW:
                return self._call(style.subscript(head, self.inline(first)[0]), rest)
            case Form.LAST_BELOW:
                return self._call(style.subscript(head, self.inline(args[-1])[0]), args[:-1])
            case Form.BARS:
                inner = -first if first.is_Add and self._reads_backwards(first) else first
                return style.brackets(self(inner), "||"), ATOM
            case Form.POSTFIX:
                return self.tight(first, ATOM) + "!", POWER
            case Form.CHOOSE:
                return style.choose(*map(self, args)), ATOM
        if record and record.is_symmetric and all(map(free, args)):
            args = sorted(args, key=self._argument_key)
        return self._call(head, args)

    def _primed(self, head: str, order: int) -> str:
        if order < 3:
            return head + "'" * order
        return self.style.superscript(head, f"({order})")

    def _argument_key(self, argument: Expr) -> tuple[Any, ...]:
        """B(a + y, b + n - y): by the constants, as they were declared."""
        constant, _ = argument.as_independent(*self.variables, as_Add=True)
        return self._position(constant)[-1:], size(argument)

    _MinMaxBase = _Function

    def _Piecewise(self, expr: Expr) -> Set:
        if [value for value, _ in expr.args] == [1, 0]:
            return self._call(self.style.sign("1"), [expr.args[0][1]])
        words = self.style.words
        rows = [
            (self(value), words("otherwise") if test == S.true else words("if ") + self(test))
            for value, test in expr.args
        ]
        return self.style.cases(rows), ATOM

    def _Integral(self, expr: Expr) -> Set:
        text = self.tight(expr.function, PRODUCT) if expr.function != 1 else ""
        for x, lower, upper in expr.limits:
            head = self.style.operator("∫", self.inline(lower)[0], self.inline(upper)[0])
            text = f"{head} {text}{self.style.space}d{self(x)}"
        return text, APPLIED

    def _Sum(self, expr: Expr) -> Set:
        text = self.tight(expr.function, PRODUCT)
        for k, lower, upper in expr.limits:
            start = f"{self(k)}={self.inline(lower)[0]}"
            text = f"{self.style.operator('Σ', start, self.inline(upper)[0])} {text}"
        return text, APPLIED

    def _Aggregate(self, expr: nodes.Aggregate) -> Set:
        body = self.tight(expr.args[0], PRODUCT)
        if isinstance(expr, nodes.Largest | nodes.Smallest):
            return (
                f"{self.style.word('max' if isinstance(expr, nodes.Largest) else 'min')} {body}",
                APPLIED,
            )
        sign = self.style.sign("Σ" if isinstance(expr, nodes.Total) else "Π")
        if (
            self.style.stacked
            and not self.small
            and isinstance(expr, nodes.Total)
            and size(expr) < 8
        ):
            sign = r"{\textstyle\sum}"
        return (
            sign + body if not self.style.stacked and expr.args[0].is_Atom else f"{sign} {body}"
        ), APPLIED

    def _DataSum(self, expr: nodes.DataSum) -> Set:
        return self._Aggregate(nodes.Total(expr.body, S(int(expr.terms.counts.sum()))))

    def _Expectation(self, expr: Expr) -> Set:
        return self.style.sign("E") + self.style.brackets(self(expr.args[0]), "[]"), ATOM

    def _Partial(self, expr: Expr) -> Set:
        body, *variables = expr.args
        d, raised = self.style.sign("∂") + " " * self.style.stacked, self.style.superscript
        if (
            isinstance(body, nodes.Shown)
            and len(variables) == 1
            and (body.args[0].is_Symbol or body.args[0].args[3])
        ):
            return self.style.fraction(d + self(body), d + self(variables[0])), PRODUCT  # ∂x/∂y
        below = " ".join(
            d + (raised(self.tight(x, ATOM), str(n)) if (n := variables.count(x)) > 1 else self(x))
            for x in dict.fromkeys(variables)
        )
        head = self.style.fraction(
            raised(d.strip(), str(len(variables))) if variables[1:] else d.strip(),
            below if self.style.stacked else below.replace(" ", ""),
        )
        return f"{head} {self.tight(body, APPLIED)}", APPLIED

    def _Shown(self, expr: Expr) -> Set:
        return self.set(expr.args[0])

    def _Label(self, label: Expr) -> Set:
        name, of, given, below = label.args
        *before, last = name.name.split(" ") if name.name else [""]
        head = " ".join(
            [
                *map(self.style.word, before),
                self.style.sign("E")
                if last == "E"
                else self.style.upright(last)
                if last in ("Gamma", "Phi", "Chi") or (last == "F" and len(of) == 2 and not given)
                else self.style.word(last),
            ]
        )
        if name.name == "PhiInverse":
            head = self.style.superscript(self.style.word("Phi"), "-1")
        elif self.style.stacked and before and before[0] not in ("log", "det"):
            head = self.style.words(name.name)
        if below:
            head = self.style.subscript(
                head,
                ("" if all(len(self(b)) == 1 or self(b)[0] == "\\" for b in below) else ",")
                .join(self(b) + " " * self.style.stacked for b in below)
                .strip(),
            )
        if name.name == "E":
            return self._call(head, of, given, "[]")
        return self._call(head, of, given) if of else (head, APPLIED if before else ATOM)

    def _Statement(self, statement: Basic) -> Set:
        left, sign, right = statement.args
        if sign.name == " ":
            return f"{self(left)}{self.style.words(' ')}{self(right)}", SUM
        if sign.name == ":":
            return (
                self.style.words(left.args[0].name)
                + ("{=}" if self.style.stacked else "=")
                + self(right),
                SUM,
            )
        return f"{self(left)} {self.style.sign(sign.name)} {self(right)}", SUM

    def _Tuple(self, items: Basic) -> Set:
        return ", ".join(map(self, items.args)), SUM

    def _Relational(self, test: Any) -> Set:
        return f"{self(test.lhs)} {self.style.sign(_RELATIONS[test.rel_op])} {self(test.rhs)}", SUM

    def _BooleanAtom(self, truth: Basic) -> Set:
        return self.style.words("always" if truth else "never"), ATOM

    def _Not(self, test: Basic) -> Set:
        return self.set(sp.to_nnf(test, simplify=False))

    def _And(self, tests: Basic) -> Set:
        waiting, parts = (
            sorted(tests.args, key=lambda t: (self._position(t), sp.default_sort_key(t))),
            [],
        )
        while waiting:
            test = waiting.pop(0)
            pairs = [
                (a, b)
                for other in waiting
                for a, b in ((test, other), (other, test))
                if isinstance(a, sp.Gt | sp.Ge) and isinstance(b, sp.Lt | sp.Le) and a.lhs == b.lhs
            ]
            for above, below in pairs[:1]:
                waiting.remove(below if above is test else above)
                parts.append(
                    f"{self(above.rhs)} {self.style.sign(_RELATIONS[above.reversed.rel_op])} "
                    f"{self(below)}"
                )
            if not pairs:
                parts.append(
                    self.style.brackets(self(test)) if isinstance(test, sp.Or) else self(test)
                )
        return self.style.words(" and ").join(parts), SUM

    def _Or(self, tests: Basic) -> Set:
        parts = sorted(tests.args, key=lambda t: (size(t), sp.default_sort_key(t)))
        return self.style.words(
            ", or " if any(isinstance(p, sp.And) for p in parts) else " or "
        ).join(map(self, parts)), SUM

    def _Within(self, within: Basic) -> Set:
        x, lower, upper, integer, lower_closed, upper_closed = within.args
        sign, low, high = self.style.sign, self.inline(lower)[0], self.inline(upper)[0]
        if lower.is_infinite and upper.is_infinite:
            return f"{self(x)} {sign('in')} {sign('Z' if integer else 'R')}", SUM
        if integer:
            items = (
                [low, high]
                if upper - lower == 1
                else [low]
                if upper == lower
                else [
                    *([low] * (not lower.is_infinite)),
                    *([self(lower + 1)] * bool(upper.is_infinite)),
                    sign("…"),
                    *([high] * (not upper.is_infinite)),
                ]
            )
            return f"{self(x)} {sign('in')} {self.style.brackets(', '.join(items), '{}')}", SUM
        if upper.is_infinite:
            return f"{self(x)} {sign('≥' if lower_closed else '>')} {low}", SUM
        start = "" if lower.is_infinite else f"{low} {sign('≤' if lower_closed else '<')} "
        return f"{start}{self(x)} {sign('≤' if upper_closed else '<')} {high}", SUM
