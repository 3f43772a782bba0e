"""The density of some variables given others, with the rest integrated out.

The unknowns leave the kernel one at a time, the latent ones first. The laws of the targets, each
given those that leave after it, multiply to their density, and what is left is the evidence.
"""

from dataclasses import replace
from graphlib import TopologicalSorter

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.conditions import plainest
from symprior.calculus.matrices.kernels import Kernel
from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.names import Names
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.matrices import DefiniteLetter, holds
from symprior.core.matrix_model import MatrixFactor, MatrixModel
from symprior.core.nodes import free
from symprior.core.parts import conjuncts
from symprior.core.records import record
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.verbs.common.normalising import as_likelihood
from symprior.verbs.matrices.elimination import (
    Completing,
    Elimination,
    Setting,
    completing,
    diverging,
    eliminate,
    is_within_a_measure,
)
from symprior.verbs.matrices.separation import Separation, separation_in

Move = Completing | Elimination


@record
class Conditioning:
    model: MatrixModel
    targets: tuple[Symbol, ...]
    given: tuple[Symbol, ...]
    latents: tuple[Symbol, ...]
    joint: Expr  # of the factors that matter, as they were read
    kernel: Kernel
    moves: tuple[Move, ...]
    density: Expr  # a kernel, unless the targets have laws
    is_closed: bool
    conditions: Boolean  # beyond the model's premises
    propriety: Boolean | None
    separation: Separation | None = None  # which decides, if the propriety is not known

    @property
    def eliminations(self) -> list[Elimination]:
        return [move for move in self.moves if isinstance(move, Elimination)]

    @property
    def evidence(self) -> Expr:
        """The integral over all the unknowns, if that is closed."""
        return self.moves[-1].after.expr


def names_for(model: MatrixModel) -> Names:
    return Names(model.space.domain.ranges)


def condition_on(
    model: MatrixModel, targets: tuple[Symbol, ...], given: tuple[Symbol, ...], names: Names
) -> Conditioning:
    factors = _without_barren(model, {*targets, *given})
    latents = tuple(x for f in factors for x in f.variables if x not in (*targets, *given))
    unknowns = frozenset(targets + latents)
    parents = {x for factor in factors for x in model.parents(factor)}
    leaves = frozenset(x for f in factors for x in f.variables if f.is_named) & unknowns - parents
    setting = Setting(Knowledge(model.space, moving=unknowns), names, model.conventions, leaves)
    joint = sp.Mul(*(factor.density for factor in factors))
    kernel = Kernel()
    for factor in factors:
        kernel *= setting.kernel(factor.density)
    moves = _without_latents(kernel, latents, targets, setting, model)
    kernel_of_targets = moves[-1].after if moves else kernel
    setting = _after(moves, setting)
    own = _in_turn(kernel_of_targets, targets, setting, model, is_latent=False)
    moves += own or []
    conditions = plainest(sp.And(*(move.condition for move in moves)), model.space.domain)
    if own is None:
        density = kernel_of_targets.split(*targets)[1].expr
        are_proper = all(f.is_named for f in factors if unknowns.intersection(f.variables))
        propriety = conditions if are_proper else None
    else:
        laws = sp.Mul(*(move.link.density for move in own if isinstance(move, Elimination)))
        density = laws if len(targets) == 1 else _after(own, setting).kernel(laws).expr
        propriety = conditions
    is_closed = own is not None
    return Conditioning(
        model,
        targets,
        given,
        latents,
        joint,
        kernel,
        tuple(moves),
        density,
        is_closed,
        conditions,
        propriety,
        separation_in(model, factors, targets) if propriety is None and not latents else None,
    )


def _without_barren(model: MatrixModel, kept: set[Symbol]) -> list[MatrixFactor]:
    """A variable on which nothing depends integrates to 1, if its density is known to."""
    factors = list(model.factors)
    for _ in model.factors:
        parents = {x for factor in factors for x in model.parents(factor)}
        factors = [
            f for f in factors if not f.is_named or (kept | parents).intersection(f.variables)
        ]
    return factors


def _after(moves: list[Move], setting: Setting) -> Setting:
    for move in moves:
        setting = setting.requiring(move.condition)
        if isinstance(move, Elimination):
            setting = setting.without(move.x)
    return setting


def _without_latents(
    kernel: Kernel,
    latents: tuple[Symbol, ...],
    targets: tuple[Symbol, ...],
    setting: Setting,
    model: MatrixModel,
) -> list[Move]:
    """Real latents go first. Then the targets' squares are completed, if that lets a scale go."""
    space = model.space
    reals = [x for x in latents if space.domain[x].is_line and not _is_definite(x, model)]
    moves = _in_turn(kernel, tuple(reals), setting, model, is_latent=True)
    if moves is None:
        moves, reals = [], []
    kernel = moves[-1].after if moves else kernel
    setting = _after(moves, setting)
    others = tuple(x for x in latents if x not in reals)
    if not others:
        return moves
    for completes in (True, False):
        ahead: list[Move] = []
        for x in _ordered(targets, kernel, model) if completes else ():
            current = ahead[-1].after if ahead else kernel
            if move := completing(current, x, _after(ahead, setting)):
                ahead.append(_checked(move))
        current = ahead[-1].after if ahead else kernel
        rest = _in_turn(current, others, _after(ahead, setting), model, is_latent=True)
        if rest is not None:
            return [*moves, *ahead, *rest]
    raise UndecidedError(
        f"The integral over {' and '.join(map(str, others))} has no closed form. Put it after the "
        "bar, or sample with gibbs."
    )


def _checked(move: Completing) -> Completing:
    if move.condition == S.false:
        raise diverging(move.x)
    return move


def _is_definite(x: Symbol, model: MatrixModel) -> bool:
    return isinstance(model.space.letters.get(x), DefiniteLetter)


def _ordered(unknowns: tuple[Symbol, ...], kernel: Kernel, model: MatrixModel) -> list[Symbol]:
    """An intercept, the vectors from the top level down, the matrices, and then the scales."""
    graph = {x: model.parents(factor) for factor in model.factors for x in factor.variables}
    levels = list(TopologicalSorter(graph).static_order())

    def stage(x: Symbol) -> tuple[int, int]:
        if x in model.space.letters:
            return 1 + _is_definite(x, model), levels.index(x)
        is_intercept = model.space.domain[x].is_line and is_within_a_measure(kernel, x)
        return 0 if is_intercept else 3, -levels.index(x)

    return sorted(unknowns, key=stage)


def _in_turn(
    kernel: Kernel,
    unknowns: tuple[Symbol, ...],
    setting: Setting,
    model: MatrixModel,
    is_latent: bool,
) -> list[Move] | None:
    """None if at some turn no rule takes any of them."""
    if not unknowns:
        return []
    for x in _ordered(unknowns, kernel, model):
        moves: list[Move] = []
        if x not in model.space.letters and is_within_a_measure(kernel, x):
            move = completing(kernel, x, setting)
            moves = [_checked(move)] if move else []
        current = moves[-1].after if moves else kernel
        step = eliminate(current, x, _after(moves, setting).without(x), is_latent)
        if step is None:
            continue
        moves.append(step)
        others = tuple(other for other in unknowns if other != x)
        rest = _in_turn(step.after, others, _after(moves, setting), model, is_latent)
        if rest is not None:
            return [*moves, *rest]
    return None


def as_joint_density(model: MatrixModel) -> MatrixModel:
    """With each typed factor known to have mass 1 where it has, and refused where it must."""
    domain = model.space.domain
    for factor in model.factors:
        for x in factor.variables:
            ends = (
                factor.entrywise.model.domain[x].symbols if factor.entrywise else domain[x].symbols
            )
            meanings = factor.entrywise.meanings if factor.entrywise else {}
            if any(
                holds(meanings.get(end, end), *model.variables) or end not in domain.ranges
                for end in ends
            ):
                raise UndecidedError(
                    f"Beside matrices, the support of {x} cannot depend on unknowns."
                )
    for test in conjuncts(model.space.premises):
        if moving := [x for x in model.variables if holds(test, x)]:
            raise NotationError(
                f"An argument of a family may leave its range as {moving[0]} varies. Write it so "
                "that it cannot, as with exp(X beta) for a rate."
            )
    return replace(model, factors=tuple(with_mass_known(factor, model) for factor in model.factors))


def require_finite_mass(model: MatrixModel) -> None:
    """With nothing given, an improper prior passes its infinite mass on to every marginal."""
    for factor in model.factors:
        if factor.is_named or model.parents(factor):
            continue
        try:
            integrated(factor, model)
        except ImproperError:
            names = ", ".join(map(str, factor.variables))
            raise ImproperError(
                f"The prior of {names} is improper, and so is every marginal. Give it a proper "
                "prior, or condition on the data."
            ) from None


def integrated(factor: MatrixFactor, model: MatrixModel) -> list[Move] | None:
    knowledge = Knowledge(model.space, moving=frozenset(factor.variables))
    setting = Setting(knowledge, names_for(model), model.conventions)
    return _in_turn(setting.kernel(factor.density), factor.variables, setting, model, False)


def with_mass_known(
    factor: MatrixFactor, model: MatrixModel, is_likelihood: bool = False
) -> MatrixFactor:
    """A typed density may leave out its constant, unless that depends on another variable."""
    if factor.is_named:
        return factor
    parents = model.parents(factor)
    if factor.entrywise and (parents or is_likelihood) and factor.index:
        as_likelihood(factor.entrywise.model)
        return replace(factor, is_named=True)
    try:
        moves = integrated(factor, model)
    except ImproperError:
        if is_likelihood:
            raise NotationError(
                "A likelihood must have mass 1, but this one's is infinite."
            ) from None
        return factor
    mass = None if moves is None else moves[-1].after.expr
    if mass == 1 and all(move.condition == S.true for move in moves or ()):
        return replace(factor, is_named=True)
    if is_likelihood or (parents and (mass is None or not free(mass).isdisjoint(parents))):
        raise NotationError(
            f"The density of {factor.variables[0]} is a likelihood, so it must have mass 1, and "
            "it is not seen to. Write it with its constant, or by its family."
        )
    return factor


def judged_by_data(result: Conditioning, known: KnownMatrices) -> Conditioning:
    """It raises ImproperError if they are separated."""
    is_separated = result.separation and result.separation.at(known)
    if is_separated:
        raise ImproperError(
            "The posterior is improper, as the data are separated or the design is collinear. Use "
            "a proper prior, or more data."
        )
    return result if is_separated is None else replace(result, propriety=S.true)
