"""A normal whose spread is given as the user gives spreads: by sd, by var= or by precision=."""

from dataclasses import replace

from sympy import Expr, Symbol

from symprior.core.conventions import Conventions
from symprior.core.nodes import Label
from symprior.families.members import Member, member_of, with_keyword


def named_normal(
    t: Symbol, mean: Expr, sd: Expr, variance: Expr, conventions: Conventions
) -> Member:
    """The variance is the square of the sd, as it is to be written."""
    member = member_of("Normal", [mean, sd], t)
    if conventions.keyword == "precision":
        keyword = with_keyword("precision", 1 / variance)
    elif conventions.keyword == "var":
        keyword = with_keyword("var", variance)
    else:
        return member
    return replace(member, label=Label.of("Normal", [mean, keyword]))
