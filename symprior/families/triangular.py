"""Names a triangular density, whose two formulas have no one logarithm to match.

The ends of the range and its one kink are the parameters. The kernel must then be the same multiple
of the family's density on both sides of the kink.
"""

from sympy import Expr, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.equations.pieces import smooth_pieces, switches
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.parts import is_open
from symprior.families.members import Member, member_of

_MOST_SWITCHES = 4  # as one kink may be spelt in several ways


def as_triangular(kernel: Expr, x: Symbol, domain: Domain) -> Member | None:
    where = domain[x]
    if where.integer or where.atoms or where.length.is_infinite or is_open(kernel):
        return None
    if not 0 < len(set(switches(kernel, x))) <= _MOST_SWITCHES:
        return None
    try:
        pieces = smooth_pieces(kernel, x, domain, almost=True)
    except (UndecidedError, ZeroSeriesError):
        return None
    if len(pieces) != 2:
        return None
    (left, rising), (_, falling) = pieces
    a, b, c = where.lower, where.upper, left.upper
    inside = domain.inside(x)
    height = rising * (c - a) / (x - a)
    is_line = is_zero(derivative(height, x), inside)
    if not is_line or not is_zero(falling - height * (b - x) / (b - c), inside):
        return None
    return member_of("Triangular", [tidy(value, domain) for value in (a, b, c)], x)
