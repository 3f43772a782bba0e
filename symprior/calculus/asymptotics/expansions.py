"""A call's expansion where Taylor's theorem does not apply, by the rule in its record."""

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.decisions import decide
from symprior.core.building import bare, build
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.typed_form import typed
from symprior.special.record import Nearing, Record, Truncated
from symprior.special.table import record_of


def by_rule(call: Expr, z: Symbol, centre: Expr, depth: int, domain: Domain) -> Truncated | None:
    """As the argument z nears `centre`, which may be infinite. None if there is no rule."""
    record = record_of(call.func)
    if record is None:
        return None
    rules = record.expansions
    if call.args[-1] != z:
        if centre.is_infinite:
            return None
        rule = rules.in_parameter
    elif centre is sp.oo:
        rule = rules.at_infinity
    elif centre is -sp.oo:
        rule = rules.at_minus_infinity
    else:
        _require_known_pole(record, centre, domain)
        rule = rules.at_point
    if rule is None:
        return None
    near = Nearing(z, centre, depth, lambda constant: decide(constant, domain), build)
    return rule(near, *map(bare, call.args))


def _require_known_pole(record: Record, centre: Expr, domain: Domain) -> None:
    """Along a row of poles, it must be plain whether the centre is one of them."""
    if record.first_pole is None or centre.is_Rational:
        return
    if decide(centre - record.first_pole, domain) < 0:
        raise UndecidedError(f"The gamma function may have a pole at {typed(centre)}.")
