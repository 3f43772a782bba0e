"""When a rational is set as a decimal, and to how many digits."""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from sympy import Rational

from symprior.core.digits import digit_count, is_too_long

_ALL_DIGITS = 1000
_MOST_PLACES = 450  # of a decimal that is said to end
_MOST_ZEROS = 900  # at the end of a round number
_ROUND_DIGITS = 12  # before those zeros
_LONG = 10**21  # numerator times denominator, beyond which the number is rounded
_ROUNDED_PLACES = 6
_FINEST_HALVING = 16  # 1/16 is 0.0625, but 1/32 stays
# Outside these sizes a decimal has an exponent.
_TINY = 1e-6
_HUGE = 1e12


def as_decimal(value: Rational, wanted: bool) -> str | None:
    """A rational as a decimal, if that is wanted and it ends, or rounded if it is very long."""
    ends = 10**_MOST_PLACES % value.q == 0
    zeros = max(digit_count(value.p) - _ROUND_DIGITS, 0)
    is_round = ends and zeros < _MOST_ZEROS and value.p % 10**zeros == 0
    if abs(value.p) * value.q > _LONG and not is_round:
        return _written(value, _whole_digits(value) + _ROUNDED_PLACES)
    is_readable = value.q <= _FINEST_HALVING or value.q % 5 == 0
    if wanted and ends and is_readable and value.q > 1:
        return _written(value, _ALL_DIGITS)
    return None


def _whole_digits(value: Rational) -> int:
    """How many stand before the point."""
    if abs(value) < _HUGE:
        return digit_count(abs(value.p) // value.q)
    return 1


def _written(value: Rational, digits: int) -> str:
    context = Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN)
    if is_too_long(value):  # converting every digit would take quadratic time
        rounded = context.create_decimal(str(value.evalf(30)))
    else:
        rounded = context.divide(Decimal(value.p), Decimal(value.q))
    if _TINY < abs(value) < _HUGE:
        return f"{rounded:f}"
    return f"{rounded:e}"
