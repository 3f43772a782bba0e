"""Formulas that readers take in two ways. Each is refused, with both readings spelt out."""

from symprior.syntax.cursor import Cursor
from symprior.syntax.functions import function_name
from symprior.syntax.tokens import OPERAND_STARTS, Token
from symprior.syntax.trees import Tree


def require_one_divisor(top: str, operator: Token, right: Tree) -> None:
    """In 1/2x, the x could be above or below."""
    inner = right.operand if right.kind == "negate" else right
    if inner.kind != "beside":
        return
    first, second, *_ = inner.parts
    sign = "/" if operator.kind == "/" else " % "
    divisor = right.text[right.start : first.end]
    rest = " ".join(right.text[second.start : inner.end].split())
    raise right.error(
        f"This is ambiguous. Write {top}{sign}({right}) or {top}{sign}{divisor} * {rest}."
    )


def is_remainder(cursor: Cursor, base: Tree) -> bool:
    """x % 2 is a remainder, and 10% x a percentage."""
    after = cursor.ahead(1)
    if cursor.next.kind != "%" or after.kind not in OPERAND_STARTS:
        return False
    is_like_percent = cursor.is_glued and after.start > cursor.next.end
    if base.kind == "number" and is_like_percent and after.kind != "number":
        return False
    if base.kind == "number" or is_like_percent:
        raise cursor.fail(f"This is ambiguous. Write {base}/100 * ... or mod({base}, ...).")
    return True


def require_plain_exponent(cursor: Cursor, base: Tree, exponent: Tree) -> None:
    """In e^-2x, e^-x/2 and x^1/2, the exponent could end in either of two places."""
    if exponent.kind == "group" or not cursor.is_glued or not _may_go_on(cursor, base, exponent):
        return
    after = cursor.word_from(exponent.end)
    if cursor.next.kind in ("name", "("):
        readings = f"{base}^({exponent} {after}) or {base}^({exponent}) * {after}"
    else:
        readings = f"{base}^({exponent}{after}) or {base}^({exponent}){after}"
    raise cursor.fail(f"This is ambiguous. Write {readings}.")


def _may_go_on(cursor: Cursor, base: Tree, exponent: Tree) -> bool:
    """Whether the next token could belong to the exponent."""
    kind = cursor.next.kind
    is_signed = exponent.kind == "negate"
    if kind == "name":
        return is_signed or exponent.kind in ("number", "name")
    if kind == "/":
        may_be_numerator = is_signed or exponent.kind == "^" or exponent.value == "1"
        return may_be_numerator and not _is_plain_divisor(cursor, base, exponent)
    if kind == "*":
        return is_signed and bool(exponent.names())
    return is_signed and kind in ("(", "+", "-")


def _is_plain_divisor(cursor: Cursor, base: Tree, exponent: Tree) -> bool:
    """In y^-s/zeta(s), e^-r/y! and x^-a/(1 + x), the divisor is not in the exponent."""
    divisor = cursor.ahead(1)
    if divisor.kind == "(":
        return base.kind == "name" and base.value != "e" and bool(exponent.names())
    after = cursor.ahead(2)
    is_call = function_name(divisor.text) is not None and after.kind == "("
    return divisor.kind == "name" and (is_call or after.kind == "!")


def require_plain_argument(
    cursor: Cursor, function: Token, argument: Tree, has_more_factors: bool
) -> None:
    """In log 2x, log 1/x and √2x, the argument could end in either of two places."""
    if cursor.text[function.start] == "√":
        is_unclear = cursor.is_glued and cursor.next.kind == "name" and cursor.next.text != "sqrt"
    elif cursor.next.kind == "/":
        is_unclear = not _is_function(cursor.ahead(1))
    else:
        is_unclear = has_more_factors and not _is_function(cursor.next)
    if is_unclear:
        head = cursor.text[function.start : function.end]
        rest = cursor.word_from(argument.end)
        raise cursor.fail(
            f"This is ambiguous. Write {head}({argument}{rest}) or {head}({argument}){rest}.",
            function,
        )


def _is_function(token: Token) -> bool:
    return token.kind == "name" and function_name(token.text) is not None


def require_bar_as_or(cursor: Cursor, before: Tree) -> None:
    """SymPy writes (x > 1) | (x < 0). Without the brackets, a bar would mean "given"."""
    operands = before.parts if before.kind == "and" else (before,)
    if not all(operand.kind in ("group", "call") for operand in operands):
        raise cursor.fail("This is ambiguous. Write 'or', as a bar can also mean 'given'.")


def refuse_equation_number(bound: Tree) -> None:
    """In 0 < x < 1 (2.1), the bracket is no factor."""
    if bound.kind != "beside":
        return
    before, last = bound.parts[-2:]
    if last.value == "()" and last.unbracketed.kind == "number" and before.end < last.start:
        raise last.error("This may be the number of an equation. Remove it, or write * before it.")
