"""Sets of signs, as bit masks, and their arithmetic."""

NEGATIVE = 1
ZERO = 2
POSITIVE = 4
NONPOSITIVE = NEGATIVE | ZERO
NONZERO = NEGATIVE | POSITIVE
NONNEGATIVE = ZERO | POSITIVE
ANY = NEGATIVE | ZERO | POSITIVE

SINGLE = (NEGATIVE, ZERO, POSITIVE)  # in order of size


def as_mask(sign: int) -> int:
    """The set that holds only this sign: -1, 0 or 1."""
    return SINGLE[sign + 1]


def is_mixed(signs: int) -> bool:
    """Whether it holds both a negative and a positive sign."""
    return signs & NONZERO == NONZERO


def negated(signs: int) -> int:
    return (signs & ZERO) | (signs & NEGATIVE) << 2 | (signs & POSITIVE) >> 2


def times(a: int, b: int) -> int:
    signs = a & ZERO
    if a & POSITIVE:
        signs |= b
    if a & NEGATIVE:
        signs |= negated(b)
    return signs


def plus(a: int, b: int) -> int:
    if a == ZERO:
        return b
    if b == ZERO:
        return a
    either = (a | b) & NONZERO
    if either == NONZERO:
        return ANY
    return either | (a & b & ZERO)
