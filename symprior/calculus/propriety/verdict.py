"""Tries each argument in turn, for the mass and for its moments."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sympy import S, Symbol

from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.propriety.by_cones import by_cones
from symprior.calculus.propriety.by_orders import by_orders
from symprior.calculus.propriety.by_ties import by_ties
from symprior.calculus.propriety.kernels import Kernel, Orders, Verdict, Weight
from symprior.calculus.propriety.predictors import linearised
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.core.ranges import POSITIVE_REALS
from symprior.core.symbols import is_indexed

Argument = Callable[[Kernel], Verdict]


def verdicts_on(
    kernel: Kernel, order: Symbol, moments: Sequence[Symbol] = ()
) -> tuple[Verdict, dict[Symbol, Verdict]]:
    """On the mass, and on each E|x|^order that the same argument decides, given a finite mass.

    The first is exact if it can be, and else sufficient. It raises UndecidedError.
    """
    _require_plain_ranges(kernel)
    kernel = replace(kernel, domain=kernel.domain.with_ranges({order: POSITIVE_REALS}))
    argue, verdict = _best_argument(kernel)
    if isinstance(verdict.argument, Orders):
        argue = partial(by_orders, inner=verdict.argument.inner)
    of_moments = {}
    for x in moments if verdict.condition != S.false else ():
        with suppress(UndecidedError, ZeroSeriesError):
            own = argue(replace(kernel, weight=Weight(x, order)))
            if own.is_exact:
                of_moments[x] = _on_stated_ranges(own, kernel)
    return _on_stated_ranges(verdict, kernel), of_moments


def _on_stated_ranges(verdict: Verdict, kernel: Kernel) -> Verdict:
    """An argument may have let a positive unknown stand for its logarithm."""
    ranges = {x: kernel.domain[x] for x in kernel.unknowns}
    return replace(verdict, domain=verdict.domain.with_ranges(ranges))


def _best_argument(kernel: Kernel) -> tuple[Argument, Verdict]:
    problem = UndecidedError("No argument applies.")
    sufficient = None
    for argue in _arguments(kernel):
        try:
            verdict = argue(kernel)
        except (UndecidedError, ZeroSeriesError) as error:
            problem = UndecidedError(str(error))
            continue
        if verdict.is_exact:
            return argue, verdict
        sufficient = argue, verdict
    if sufficient is None:
        raise problem
    return sufficient


def _arguments(kernel: Kernel) -> Iterator[Argument]:
    if len(kernel.unknowns) > 1 or kernel.columns:
        for form in linearised(kernel):
            yield partial(by_ties, form=form)
            yield partial(by_cones, form=form)
    yield by_orders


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
