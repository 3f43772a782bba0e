"""Writes a map of a whole-number variable."""

import sympy as sp
from sympy import Expr

from symprior.core.nodes import Shown, named
from symprior.core.steps import Work
from symprior.verbs.transforms.whole_numbers import MovedMasses


def write_moved_masses(work: Work, moved: MovedMasses, name: str) -> None:
    """`name` is the letter of the new density."""
    x = moved.x
    (y,) = moved.model.variables
    work = work.under(work.assumptions.on(moved.model.domain))
    if moved.inverse is not None:
        support = work.domain[y].shown(y)
        work.state(Shown(x, moved.inverse), moved.inverse, "the inverse, for ", support)
    for scatter in moved.scatters:
        branch = scatter.branch
        reason = ("the inverse, where it is whole and ", branch.source.shown(x))
        on_image = work.domain.with_ranges({y: branch.image})
        work.state(Shown(x, branch.inverse), branch.inverse, reason, domain=on_image)
    density = printed_masses(moved)
    work.state(named(name, density, [y]), density, "each mass moves whole, with no Jacobian")


def printed_masses(moved: MovedMasses) -> Expr:
    """The density. Where its values are scattered, it prints without the tests that find them."""
    if not moved.scatters:
        return moved.model.density
    return sp.Add(*(Shown(scatter.formula, scatter.mass) for scatter in moved.scatters))
