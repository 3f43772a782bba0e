"""Numbers, sums, products and powers as a book sets them: x - μ, 1/(σ√(2π))."""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.core.symbol import Str

from symprior.core import nodes
from symprior.core.conventions import Conventions
from symprior.core.digits import digit_count, is_too_long, shortened
from symprior.core.domain import Domain
from symprior.core.expressions import bare, size
from symprior.core.nodes import free
from symprior.core.symbols import is_index, is_indexed
from symprior.printing.styles import Text
from symprior.special.record import Form
from symprior.special.table import RECORDS, kinds, printed_as

SUM, PRODUCT, APPLIED, POWER, ATOM = range(5)  # how tightly a piece of formula holds together
Set = tuple[str, int]
_LATIN = r"[A-Za-z\u0300-\u036f]"

_APPLIED = printed_as(Form.APPLIED)
_CHOOSE = printed_as(Form.CHOOSE)
_POSTFIX = printed_as(Form.POSTFIX)
_TAKING_POWERS = kinds(lambda record: record.printed.takes_power)
_FOLLOWING_BARE = (nodes.Shown, *kinds(lambda record: record.printed.follows_bare))


def decimal(value: Expr, wanted: bool) -> str | None:
    """A rational as a decimal, if that is wanted and it ends, or rounded if it is very long."""
    ends = 10**450 % value.q == 0
    zeros = max(digit_count(value.p) - 12, 0)
    is_round = ends and zeros < 900 and value.p % 10**zeros == 0
    long = abs(value.p) * value.q > 10**21 and not is_round
    if not long and (value.q == 1 or not ends or not wanted or (value.q > 16 and value.q % 5)):
        return None
    digits = 1000
    if long:
        digits = 6 + digit_count(abs(value.p) // value.q) if abs(value) < 1e12 else 7
    context = Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN)
    if is_too_long(value):  # converting every digit would take quadratic time
        rounded = context.create_decimal(str(value.evalf(30)))
    else:
        rounded = context.divide(Decimal(value.p), Decimal(value.q))
    return format(rounded, "f" if 1e-6 < abs(value) < 1e12 else "e")


def _reciprocal(base: Expr, exponent: Expr) -> Expr:
    """base^-exponent. With a Numeral left in its base, `bare` would multiply the power out."""
    return sp.Pow(bare(base), -exponent, evaluate=exponent == -1)


class Arithmetic:
    """Sets expressions in one style, with symbols in their declared order."""

    def __init__(
        self,
        style: Text,
        domain: Domain,
        conventions: Conventions,
        variables: tuple[Symbol, ...] = (),
    ) -> None:
        self.style, self.domain, self.variables = style, domain, variables
        self.conventions = conventions
        # Constants first, then counts and statistics, then variables: b x, and a + n + y.
        self.rank = {
            s: (
                2 if is_indexed(s) else s in variables,
                s in domain.definitions,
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
                return method(expr)
        raise TypeError(f"cannot set {expr!r}")

    def _Symbol(self, x: Symbol) -> Set:
        definition = self.domain.definitions.get(x)
        if isinstance(definition, nodes.Aggregate) and x.name not in self.style.symbols:
            return self.set(definition)
        if (root := self._root_of(x)) is not None:
            return self.style.superscript(root, "2"), POWER
        return self.style.symbol(x.stem if is_index(x) else x.name), ATOM

    def _root_of(self, x: Expr) -> str | None:
        """σ, for the symbol that stands for σ²."""
        if x not in self.conventions.squares or x.name in self.style.symbols:
            return None
        return self.style.symbol(self.conventions.squares[x])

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
            else decimal(
                number, self.conventions.decimals and not (self.exponents and number.q < 5)
            )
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
        """The terms as declared, with numbers last, but never a minus sign first."""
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
                sp.default_sort_key(shortened(rest)),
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
        found: list[str] = []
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
            and not (t.is_Rational and decimal(t, self.conventions.decimals and t.q > 2))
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
            number, self.conventions.decimals and number.q % 5 == 0 and abs(number.p) > 1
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
                    or (not exponent.is_Add and not free(base) & {*self.variables})
                )
            )
            if below:
                bottom.append(_reciprocal(base, exponent))
            else:
                top.append(factor)
        return "-" * bool(number < 0), *self._with_roots_joined(top, bottom)

    def _with_roots_joined(
        self, top: list[Expr], bottom: list[Expr]
    ) -> tuple[list[Set], list[Set]]:
        """√2/(2√π) as 1/√(2π)."""

        def rooted(factor: Expr) -> bool:
            is_root = factor.is_Pow and factor.exp == S.Half
            return bool(is_root and factor.base not in self.conventions.squares)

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
            base, sp.Integral | sp.Sum | nodes.Expectation | nodes.Aggregate | nodes.DataSum
        ) or isinstance(self.domain.definitions.get(base), nodes.Aggregate):
            kind = 9
        elif isinstance(base, _CHOOSE):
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
        open_ended = isinstance(base, _APPLIED) and exponent.is_Integer
        return (
            kind == 9,
            bool(open_ended),
            kernel and not exponent.is_Integer,
            kind,
            self._position(base),
            size(base),
            sp.default_sort_key(shortened(factor)),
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
                    or (text.endswith("}") and r"\mathrm" in text[-14:])
                    else " "
                )
            else:
                short = all(
                    len(re.sub(r"[\W\d_²³¹₀-₉ᵢ⁴-⁹]", "", p)) < 2 or p[0] in "(√" for p, _ in factors
                )
                gap = "" if short and before >= POWER and "^" not in text + part else " "
                if re.search(rf"{_LATIN}\Z", text) and re.match(_LATIN, part):
                    gap = " "  # bx would read as one name
            text, before = text + gap + part, holds
        return text, PRODUCT

    def over(self, top: list[Set], bottom: list[Set]) -> Set:
        upper, lower = self.joined(top), self.joined(bottom)
        if not bottom:
            return upper
        if self.style.stacked and not self.small:
            return self.style.fraction(upper[0], lower[0]), PRODUCT
        # In n log x/2, the logarithm could take in the 2.
        is_closed = upper[1] in (PRODUCT, POWER, ATOM) and not (top and top[-1][1] == APPLIED)
        above = upper[0] if is_closed else self.style.brackets(upper[0])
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
        trailing = [f for f in trailing if f not in leading]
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
            return self.over([], [self.set(_reciprocal(base, exponent))])
        if (root := self._root_of(base)) is not None and (2 * exponent).is_Integer:
            if exponent == S.Half:
                return root, ATOM
            return self.style.superscript(root, str(2 * exponent)), POWER
        if exponent == S.Half:
            text, holds = self.set(base)
            return self.style.root(text, holds == ATOM), POWER
        if exponent.is_even and base.is_Add and self._reads_backwards(base):
            base = -base
        above, holds = self.raised(exponent)
        if isinstance(base, _TAKING_POWERS) and exponent.is_Integer:
            head = self.style.word(RECORDS[base.func].printed.word)
            return self._applied(self.style.superscript(head, above), base.args[0])
        text, tightness = self.set(base)
        if tightness < ATOM or isinstance(base, _POSTFIX):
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
                not any(map(is_indexed, free(t))),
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
        if holds == ATOM and (argument.is_Atom or isinstance(argument, _FOLLOWING_BARE)):
            return f"{head} {text}", APPLIED
        return head + self.style.brackets(text), ATOM
