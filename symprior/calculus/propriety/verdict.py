"""Tries each argument in turn, for the mass and for its moments."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from sympy import Symbol

from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.propriety.by_cones import by_cones
from symprior.calculus.propriety.by_orders import by_orders
from symprior.calculus.propriety.by_ties import by_ties
from symprior.calculus.propriety.kernels import Kernel, Verdict, Weight
from symprior.calculus.propriety.predictors import linearised
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.core.ranges import POSITIVE_REALS
from symprior.core.symbols import is_indexed


def verdict_on(kernel: Kernel) -> Verdict:
    """An exact condition if one is found, or else a sufficient one. It raises UndecidedError."""
    _require_plain_ranges(kernel)
    problem = UndecidedError("No argument applies.")
    sufficient = None
    for argue in _arguments(kernel):
        try:
            verdict = argue()
        except (UndecidedError, ZeroSeriesError) as error:
            problem = UndecidedError(str(error))
            continue
        if verdict.is_exact:
            return verdict
        sufficient = verdict
    if sufficient is None:
        raise problem
    return sufficient


def _arguments(kernel: Kernel) -> Iterator[Callable[[], Verdict]]:
    if len(kernel.unknowns) > 1 or kernel.columns:
        for form in linearised(kernel):
            yield partial(by_ties, kernel, form)
            yield partial(by_cones, kernel, form)
    yield partial(by_orders, kernel)


def _require_plain_ranges(kernel: Kernel) -> None:
    domain = kernel.domain
    unknowns = set(kernel.unknowns)
    for x in kernel.unknowns:
        if domain[x].integer or domain[x].atoms or any(map(is_indexed, domain[x].symbols)):
            raise UndecidedError(f"The range of {x} is no plain interval.")
    for fact, _ in domain.facts:
        is_only_a_range = any(free(fact) <= {x, *domain[x].symbols} for x in unknowns)
        if free(fact) & unknowns and not is_only_a_range:
            raise UndecidedError("The unknowns are tied by a constraint.")
    if is_open(kernel.density):
        raise UndecidedError("The likelihood has no closed form.")


def moment_verdict(kernel: Kernel, x: Symbol, order: Symbol) -> Verdict:
    """On E|x|^order, for any positive order. It says nothing where the kernel itself is improper."""
    domain = kernel.domain.with_ranges({order: POSITIVE_REALS})
    return verdict_on(replace(kernel, domain=domain, weight=Weight(x, order)))
