"""Expressions set as a book would set them: x - μ, 1/(σ√(2π)), ψ'(a), 1 ≤ y ≤ n - 1."""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.core.symbol import Str

from symprior.core import nodes
from symprior.core.domain import Domain
from symprior.core.expressions import bare, size
from symprior.core.nodes import free
from symprior.printing.styles import Text

SUM, PRODUCT, APPLIED, POWER, ATOM = range(5)  # how tightly a piece of formula holds together
Set = tuple[str, int]

_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "<": "<", ">": ">"}
_NAMES = {"gamma": "Gamma", "beta": "B", "uppergamma": "Gamma", "lowergamma": "gamma", "asin": "arcsin", "acos": "arccos",
          "atan": "arctan", "asinh": "arsinh", "acosh": "arcosh", "atanh": "artanh", "sign": "sgn", "Max": "max", "Min": "min"}  # fmt: skip
_INDEXED = {"besseli": "I", "besselk": "K", "expint": "E"}


def decimal(value: Expr, wanted: bool) -> str | None:
    """A rational as a decimal, if that is wanted and it ends, or rounded if it is very long."""
    ends = 10**450 % value.q == 0
    long = abs(value.p) * value.q > 10**21 and (not ends or len(str(abs(value.p)).rstrip("0")) > 12)
    if not long and (value.q == 1 or not ends or not wanted or (value.q > 16 and value.q % 5)):
        return None
    digits = 1000 if not long else 6 + len(str(abs(value.p) // value.q)) if abs(value) < 1e12 else 7
    rounded = Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN).divide(
        Decimal(value.p), Decimal(value.q)
    )
    return format(rounded, "f" if 1e-6 < abs(value) < 1e12 else "e")


class Formula:
    """Sets expressions in one style, with symbols in their declared order."""

    def __init__(self, style: Text, domain: Domain, variables: tuple[Symbol, ...] = ()) -> None:
        self.style, self.domain, self.variables = style, domain, variables
        # Constants first, then counts and statistics, then variables: b x, and a + n + y.
        self.rank = {
            s: (
                2 if nodes.is_observed(s) else s in variables,
                s in domain.statistics,
                domain[s].integer and s not in variables,
                k,
            )
            for k, s in enumerate(domain.ranges)
        }
        self.exponents = 0  # how many exponents deep, where 1/2 is never 0.5
        self.small = False  # inside an exponent or a limit, where a fraction takes a slash

    def __call__(self, expr: Any) -> str:
        return self.set(expr)[0]

    def tight(self, expr: Any, least: int) -> str:
        text, holds = self.set(expr)
        return text if holds >= least else self.style.brackets(text)

    def inline(self, expr: Any) -> Set:
        before, self.small = self.small, True
        try:
            return self.set(expr)
        finally:
            self.small = before

    def raised(self, exponent: Expr) -> Set:
        self.exponents += 1
        try:
            return self.inline(exponent)
        finally:
            self.exponents -= 1

    def set(self, expr: Any) -> Set:
        if isinstance(expr, sp.MatrixBase):
            return self.style.matrix(
                [[self(entry) for entry in row] for row in expr.tolist()]
            ), ATOM
        if isinstance(expr, Expr):
            expr = bare(expr)
        for kind in type(expr).__mro__:
            if method := getattr(self, f"_{kind.__name__}", None):
                return method(expr)  # type: ignore[no-any-return]
        raise TypeError(f"cannot set {expr!r}")

    def _Symbol(self, x: Symbol) -> Set:
        definition = self.domain.statistics.get(x)
        if isinstance(definition, nodes.Aggregate) and x.name not in self.style.symbols:
            return self.set(definition)
        return self.style.symbol(x.name), ATOM

    def _Str(self, word: Str) -> Set:
        return self.style.word(word.name), ATOM

    def _NumberSymbol(self, constant: Expr) -> Set:
        return self.style.word(
            {sp.pi: "pi", sp.E: "e", sp.EulerGamma: "gamma", sp.Catalan: "G"}[constant]
        ), ATOM

    def _Number(self, number: Expr) -> Set:
        if number.is_extended_negative:
            text, holds = self.set(-number)
            return "-" + text, min(holds, SUM)
        if number.is_infinite or number is S.NaN:
            return (
                self.style.sign("∞") if number.is_infinite else self.style.words("undefined")
            ), ATOM
        digits = (
            str(number)
            if number.is_Float
            else decimal(number, self.domain.decimals and not (self.exponents and number.q < 5))
            or (str(number) if number.is_Integer else None)
        )
        if digits is None:
            return self.over([(str(number.p), ATOM)], [(str(number.q), ATOM)])
        if round_number := re.fullmatch(r"([1-9])(0{7,})", digits):
            digits = f"{round_number[1]}e{len(round_number[2])}"
        mantissa, _, exponent = digits.partition("e")
        if not exponent or not self.style.stacked:
            return digits.rstrip("."), ATOM
        scale = self.style.superscript("10", str(int(exponent)))
        return (scale if mantissa == "1" else f"{mantissa} {self.style.sign('×')} {scale}"), PRODUCT

    def _position(self, expr: Basic) -> tuple[Any, ...]:
        return tuple(
            sorted(
                (self.rank.get(s, (s in self.variables, False, False, len(self.rank))), s.name)
                for s in free(expr)
            )
        )

    def terms(self, total: Expr) -> list[Expr]:
        """The terms in reading order: declared order, numbers last, but never a minus sign first."""
        if isinstance(total, nodes.Series):
            return [t for part in total.args for t in (self.terms(part) if part.is_Add else [part])]

        def key(term: Expr) -> tuple[Any, ...]:
            rest = term.as_coeff_Mul()[1]
            special = any(
                f.is_Function and not isinstance(f, sp.exp) for f in sp.preorder_traversal(rest)
            )
            degree = sum(
                e for _, e in (f.as_base_exp() for f in sp.Mul.make_args(rest)) if e.is_Rational
            )
            return (
                not free(term),
                not special,
                self.negative(term),
                not free(total) and not term.as_coeff_Mul()[0].is_Integer,
                size(rest) > 3 and not special,
                -degree if len(free(total)) == 1 else 0,
                self._position(rest),
                term.is_Rational,
                sp.default_sort_key(rest),
            )

        ordered = sorted(total.args, key=key)
        if (
            len(free(total)) == 1
            and total.as_coeff_Add()[0] > 0
            and sum(map(self.negative, ordered)) > 1
        ):
            return ordered[::-1]  # 1 - x - x², but x² - 2x + 1
        first = next((t for t in ordered if not self.negative(t)), ordered[0])
        if (
            len(ordered) == 2
            and ordered[1] == 1
            and not self.negative(ordered[0])
            and not ordered[0].as_coeff_Mul()[1].is_Symbol
        ):
            first = ordered[1]  # 1 + x², but n + 1
        return [first, *(t for t in ordered if t is not first)]

    def negative(self, term: Expr) -> bool:
        return (
            self.negative(term.args[0])
            if isinstance(term, nodes.Factors)
            else bool(term.as_coeff_Mul()[0].is_extended_negative)
        )

    def signed_terms(self, total: Expr) -> list[str]:
        """Each term with the sign that joins it to the one before."""
        found = []
        for term in self.terms(total):
            text = self(term)
            minus = text.startswith("-")
            found.append(text if not found else f"{'-' if minus else '+'} {text[minus:]}")
        return found

    def _Add(self, total: Expr) -> Set:
        denominators = {
            bare(t).as_coeff_Mul()[0].q if t.as_coeff_Mul()[0].is_Rational else 1
            for t in total.args
        }
        plain = all(
            t.as_coeff_Mul()[1].is_Atom
            and not (t.is_Rational and decimal(t, self.domain.decimals and t.q > 2))
            for t in total.args
        )
        if len(denominators) == 1 and (q := denominators.pop()) > 1 and plain:
            minus = all(map(self.negative, total.args))
            text, holds = self.over([self.set(total * (-q if minus else q))], [(str(q), ATOM)])
            return ("-" + text, SUM) if minus else (text, holds)
        return " ".join(self.signed_terms(total)), SUM

    def _Series(self, total: Expr) -> Set:
        return (
            (" ".join(self.signed_terms(total)), SUM)
            if len(total.args) > 1
            else self.set(total.args[0])
        )

    def factors(self, product: Expr) -> tuple[str, list[Set], list[Set]]:
        """The sign, and the factors above and below the line."""
        number, rest = product.as_coeff_Mul()
        top, bottom, parts = [], [], []
        for factor in sp.Mul.make_args(rest):  # -2(x - μ), not (2μ - 2x)
            if factor.is_Add and all(map(self.negative, factor.args)):
                number, factor = -number, -factor
            if factor.is_Add and all(t.as_coeff_Mul()[1].is_Atom for t in factor.args):
                content = (
                    sp.gcd_list([t.as_coeff_Mul()[0] for t in factor.args])
                    if len({abs(t.as_coeff_Mul()[0]) for t in factor.args}) == 1
                    else S.One
                )
                content *= (
                    -1
                    if self._reads_backwards(factor)
                    and free(factor) & {*self.variables}
                    and not self.domain.nonnegative(factor)
                    else 1
                )
                if content.is_Integer or content < 0:
                    content = content if content.is_Integer else S.NegativeOne
                    number, factor = number * content, factor / content
            parts.append(factor)
        if not number.is_Rational or decimal(
            number, self.domain.decimals and number.q % 5 == 0 and abs(number.p) > 1
        ):
            top.append(abs(number))
        else:
            top += [sp.Integer(abs(number.p))] * (abs(number.p) != 1)
            bottom += [sp.Integer(number.q)] * (number.q != 1)
        for factor in parts:
            base, exponent = factor.as_base_exp()
            exponent = bare(exponent)
            falling = all(
                self.negative(t)
                for t in sp.Add.make_args(exponent)
                if free(t) or not free(exponent)
            )
            below = (
                factor.is_Pow
                and falling
                and (
                    exponent.is_Rational
                    or not free(factor) & {*self.variables}
                    or (not exponent.is_Add
                    and not free(base) & {*self.variables})
                )
            )
            (bottom if below else top).append(
                sp.Pow(base, -exponent, evaluate=exponent == -1) if below else factor
            )
        return "-" * bool(number < 0), *self._with_roots_joined(top, bottom)

    def _with_roots_joined(
        self, top: list[Expr], bottom: list[Expr]
    ) -> tuple[list[Set], list[Set]]:
        """√2/(2√π) as 1/√(2π)."""

        def rooted(factor: Expr) -> bool:
            return bool(factor.is_Pow and factor.exp == S.Half)

        for factor in [f for f in top if rooted(f) and f.base.is_Integer]:
            if bottom and bottom[0].is_Integer and bottom[0] % factor.base == 0:
                top.remove(factor)
                bottom[:1] = [bottom[0] / factor.base] * (bottom[0] != factor.base) + [factor]
        sides = []
        for side in (top, bottom):
            roots = [f.base for f in side if rooted(f)]
            if len(roots) > 1:
                inner = nodes.Factors(*sorted(roots, key=self.factor_key))
                side = [f for f in side if not rooted(f)] + [sp.Pow(inner, S.Half, evaluate=False)]
            sides.append([self.set(f) for f in sorted(side, key=self.factor_key)])
        return sides[0], sides[1]

    def factor_key(self, factor: Expr) -> tuple[Any, ...]:
        base, exponent = factor.as_base_exp()
        kernel = bool(free(factor) & {*self.variables})
        if isinstance(
            base, sp.Integral | sp.Sum | nodes.Expectation | nodes.Aggregate
        ) or isinstance(self.domain.statistics.get(base), nodes.Aggregate):
            kind = 9
        elif isinstance(base, sp.binomial):
            kind, kernel = 1, False
        elif factor.is_Number:
            kind = 0
        elif exponent == S.Half:
            kind = 5
        elif isinstance(factor, sp.exp):
            kind = 6
        else:
            kind = (
                7
                if base.is_Function or isinstance(base, nodes.Shown)
                else 4
                if base.is_Add
                else 3
                if free(base)
                else 2
            )
        # A function without brackets goes last, or it would seem to take in what follows.
        open_ended = (
            isinstance(base, sp.log | sp.sin | sp.cos | sp.tan | sp.sinh | sp.cosh | sp.tanh)
            and exponent.is_Integer
        )
        return (
            kind == 9,
            bool(open_ended),
            kernel and not exponent.is_Integer,
            kind,
            self._position(base),
            size(base),
            sp.default_sort_key(factor),
        )

    def joined(self, factors: list[Set]) -> Set:
        if len(factors) < 2:
            return factors[0] if factors else ("1", ATOM)
        text, before = "", ATOM
        for k, (part, holds) in enumerate(factors):
            if holds < PRODUCT or (
                holds == APPLIED
                and re.match(r"Σ|Π|∫|\\(sum|prod|int)|\{\\textstyle", part)
                and k + 1 < len(factors)
            ):
                part, holds = self.style.brackets(part), ATOM
            if not text:
                gap = ""
            elif part[0].isdigit() or (
                part.startswith(r"\frac")
                and (text[-1].isdigit() or factors[k - 1][0].startswith(r"\frac"))
            ):
                gap = f" {self.style.sign('·')} "
            elif self.style.stacked:
                gap = (
                    self.style.space
                    if before == APPLIED
                    or part.startswith(r"\mathrm")
                    or (text.endswith("}")
                    and r"\mathrm" in text[-14:])
                    else " "
                )
            else:
                short = all(
                    len(re.sub(r"[\W\d_²³¹₀-₉ᵢ⁴-⁹]", "", p)) < 2 or p[0] in "(√" for p, _ in factors
                )
                gap = "" if short and before >= POWER and "^" not in text + part else " "
            text, before = text + gap + part, holds
        return text, PRODUCT

    def over(self, top: list[Set], bottom: list[Set]) -> Set:
        upper, lower = self.joined(top), self.joined(bottom)
        if not bottom:
            return upper
        if self.style.stacked and not self.small:
            return self.style.fraction(upper[0], lower[0]), PRODUCT
        above = upper[0] if upper[1] in (PRODUCT, POWER, ATOM) else self.style.brackets(upper[0])
        return (
            f"{above}/{lower[0] if lower[1] > APPLIED else self.style.brackets(lower[0])}",
            PRODUCT,
        )

    def _Mul(self, product: Expr) -> Set:
        sign, top, bottom = self.factors(product)
        # Long factors read better beside a short fraction than on top of it.
        tall = [
            k
            for k, (text, _) in enumerate(top)
            if re.search(r"\\(left|frac|int|sum_)", text)
            and not text.startswith((r"\sqrt", r"\Gamma", r"\psi", "B"))
        ]
        trailing = (
            top[tall[0] :] if tall and bottom and not self.small and top[tall[0]][1] != SUM else []
        )
        leading = [f for f in top if bottom and not self.small and f[0].startswith(r"\binom")]
        text, holds = self.over([f for f in top if f not in trailing + leading], bottom)
        if trailing or leading:
            text, holds = self.joined([*leading, (text, holds), *trailing])
        if sign and holds == SUM:
            text = self.style.brackets(text)
        return sign + text, SUM if sign else holds

    def _Factors(self, product: Expr) -> Set:
        first, *rest = product.args
        if self.negative(first) and rest:
            return "-" + self.tight(nodes.Factors(-first, *rest), PRODUCT), SUM
        parts = [self.set(f) for f in product.args if f != 1]
        if (
            not self.style.stacked
            and len(parts) > 1
            and "/" in parts[0][0]
            and parts[0][1] == PRODUCT
            and first.is_Pow | first.is_Mul | first.is_Rational
        ):
            _, top, bottom = self.factors(first)
            if bottom and len(parts) == 2 and isinstance(rest[0], nodes.Expectation):
                return self.over([*top, parts[1]], bottom)
        loose = [
            (
                t,
                SUM
                if not self.style.stacked
                and h == PRODUCT
                and re.search(r"/[^()]*(\([^()]*\))?$", t)
                and k + 1 < len(parts)
                else h,
            )
            for k, (t, h) in enumerate(parts)
        ]
        return self.joined(loose)

    def _Pow(self, expr: Expr) -> Set:
        base, exponent = expr.base, bare(expr.exp)
        if exponent.is_Rational and exponent < 0:
            return self.over([], [self.set(sp.Pow(base, -exponent, evaluate=exponent == -1))])
        if exponent == S.Half:
            text, holds = self.set(base)
            return self.style.root(text, holds == ATOM), POWER
        if exponent.is_even and base.is_Add and self._reads_backwards(base):
            base = -base
        above, holds = self.raised(exponent)
        if (
            isinstance(base, sp.log | sp.sin | sp.cos | sp.tan | sp.cosh | sp.sinh)
            and exponent.is_Integer
        ):
            return self._applied(
                self.style.superscript(self.style.word(base.func.__name__), above), base.args[0]
            )
        text, tightness = self.set(base)
        if tightness < ATOM or isinstance(base, sp.factorial):
            text = self.style.brackets(text)
        return self.style.superscript(text, above, holds == ATOM), POWER

    def _Raised(self, expr: Expr) -> Set:
        above, holds = self.raised(expr.args[1])
        return self.style.superscript(self.tight(expr.args[0], ATOM), above, holds == ATOM), POWER

    def _reads_backwards(self, difference: Expr) -> bool:
        """(μ - x)² is better as (x - μ)²."""
        leading = min(
            difference.args,
            key=lambda t: (
                not free(t) & {*self.variables},
                not any(map(nodes.is_observed, free(t))),
                t != -1 or bool(free(difference)),
                not free(t),
                self._position(t),
            ),
        )
        return (
            self.negative(leading)
            and (bool(free(leading)) or not free(difference))
            and not difference.as_coeff_Add()[0] > 0
        )

    def _exp(self, expr: Expr) -> Set:
        if size(expr.args[0]) > 9:
            return self.style.word("exp") + self.style.brackets(self(expr.args[0])), ATOM
        above, holds = self.inline(expr.args[0])
        return self.style.superscript("e", above, holds == ATOM), POWER

    def _applied(self, head: str, argument: Expr) -> Set:
        text, holds = self.set(argument)
        if holds == ATOM and (
            argument.is_Atom
            or isinstance(argument, nodes.Shown | sp.gamma | sp.beta | sp.binomial | sp.Abs)
        ):
            return f"{head} {text}", APPLIED
        return head + self.style.brackets(text), ATOM

    def _call(self, head: str, arguments: Any, given: Any = (), pair: str = "()") -> Set:
        inner = ", ".join(self.inline(a)[0] if size(a) < 9 else self(a) for a in arguments)
        if given:
            inner += f" {self.style.sign('|')} " + ", ".join(map(self, given))
        return head + self.style.brackets(inner, pair), ATOM

    def _Function(self, call: Expr) -> Set:
        name, style, args = call.func.__name__, self.style, call.args
        head = style.word(_NAMES.get(name, name))
        if name in ("log", "sin", "cos", "tan", "sinh", "cosh", "tanh"):
            return self._applied(head, args[0])
        if name in ("polygamma", "ZetaDerivative"):
            head, order = style.word("psi" if name == "polygamma" else "zeta"), int(args[0])
            return self._call(
                head + "'" * order if order < 3 else style.superscript(head, f"({order})"), args[1:]
            )
        if name in _INDEXED:
            return self._call(style.subscript(_INDEXED[name], self.inline(args[0])[0]), args[1:])
        if name == "BetaRegularized":
            return self._call(style.subscript("I", self.inline(args[2])[0]), args[:2])
        if name in ("Abs", "floor", "ceiling"):
            inner = (
                -args[0]
                if name == "Abs" and args[0].is_Add and self._reads_backwards(args[0])
                else args[0]
            )
            return (
                (style.brackets(self(inner), "||"), ATOM)
                if name == "Abs"
                else self._call(head, args)
            )
        if name == "factorial":
            return self.tight(args[0], ATOM) + "!", POWER
        if name == "binomial":
            return style.choose(self(args[0]), self(args[1])), ATOM
        if name == "beta":
            args = (
                sorted(
                    args,
                    key=lambda a: (
                        self._position(a.as_independent(*self.variables, as_Add=True)[0])[-1:],
                        not a.is_number and size(a),
                    ),
                )
                if all(map(free, args))
                else args
            )
        return self._call(head, args)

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
            text = f"{self.style.operator('Σ', f'{self(k)}={self.inline(lower)[0]}', self.inline(upper)[0])} {text}"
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
            d + (raised(self(x), str(n)) if (n := variables.count(x)) > 1 else self(x))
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
                f"{self.style.words(left.args[0].name)}{'{=}' if self.style.stacked else '='}{self(right)}",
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
            pairs = [(a, b) for other in waiting for a, b in ((test, other), (other, test))
                     if isinstance(a, sp.Gt | sp.Ge) and isinstance(b, sp.Lt | sp.Le) and a.lhs == b.lhs]  # fmt: skip
            for above, below in pairs[:1]:
                waiting.remove(below if above is test else above)
                parts.append(
                    f"{self(above.rhs)} {self.style.sign(_RELATIONS[above.reversed.rel_op])} {self(below)}"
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
