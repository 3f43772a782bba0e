"""Reads two models with vectors or matrices into one space, with their data."""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Symbol

from symprior.calculus.matrices.algebra import zero as zero_matrix
from symprior.calculus.matrices.rewriting import put
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrices import DefiniteLetter, holds
from symprior.core.matrix_model import MatrixFactor, MatrixModel, Space
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import symbol
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.notation.matrices.reading import read_matrices
from symprior.syntax.matrices import parse_with_matrices
from symprior.verbs.common.arguments import Source, has_matrices
from symprior.verbs.evidence.hypotheses import (
    Sources,
    require_same_measure,
    require_same_roles,
    require_same_variables,
)
from symprior.verbs.evidence.points import Fixing, fixings_in
from symprior.verbs.matrices.conditioning import as_joint_density, with_mass_known
from symprior.verbs.matrices.sources import bare_designs
from symprior.verbs.updating.problem import rule_named


@record
class MatrixHypothesis:
    number: int
    model: MatrixModel  # its first factors are the likelihood
    zeros: tuple[Symbol, ...]  # the vectors that the prior fixes at 0

    @property
    def likelihood(self) -> tuple[MatrixFactor, ...]:
        return self.model.factors[: self.model.counts[0]]

    @property
    def prior(self) -> tuple[MatrixFactor, ...]:
        return self.model.factors[self.model.counts[0] :]

    @property
    def observed(self) -> tuple[Symbol, ...]:
        return tuple(y for factor in self.likelihood for y in factor.variables)

    @property
    def unknowns(self) -> tuple[Symbol, ...]:
        return tuple(x for factor in self.prior for x in factor.variables)

    @property
    def constants(self) -> frozenset[Symbol]:
        held = free(sp.Tuple(*(factor.density for factor in self.model.factors)))
        return held.difference(self.model.variables)


def read_matrix_hypotheses(
    first: Sources, second: Sources, data: Any
) -> tuple[MatrixHypothesis, MatrixHypothesis, KnownMatrices]:
    """The model that is read later takes its shapes and its indices from the earlier one."""
    if has_matrices(*first):
        one = _read(1, first, None)
        zero = _read(0, second, one)
        space = _common_space(one, zero)
    else:
        zero = _read(0, second, None)
        one = _read(1, first, zero)
        space = _common_space(zero, one)
    one, zero = (replace(each, model=replace(each.model, space=space)) for each in (one, zero))
    require_same_roles(one.unknowns, zero.constants)
    require_same_roles(zero.unknowns, one.constants)
    known = KnownMatrices.of(space)
    if data is not None:
        designs = {*bare_designs(one.model), *bare_designs(zero.model)}
        known = known.with_values(known.of_data(data, one.observed, designs))
    for x in known.values.keys() & {*one.unknowns, *zero.unknowns, *one.zeros, *zero.zeros}:
        raise NotationError(f"{x} has a prior, so it is unknown, and cannot be observed too.")
    return one, zero, known


def _text(source: Source | None) -> str:
    if isinstance(source, list | tuple):
        return "\n".join(map(_text, source))
    if not isinstance(source, str) or rule_named(source):
        raise UndecidedError(
            "Beside matrices, give each likelihood and prior as a formula in text."
        )
    return source


def _read(number: int, sources: Sources, earlier: MatrixHypothesis | None) -> MatrixHypothesis:
    likelihood = _text(sources.likelihood)
    prior = _text(sources.prior) if sources.has_prior else ""
    names = [name for tree in parse_with_matrices(likelihood) for name in tree.names()]
    statements = parse_with_matrices(prior) if prior else []
    fixings = fixings_in(statements, names)
    fixed = [each.statement for each in fixings]
    rest = [tree for tree in statements if tree not in fixed]
    # The reader puts a value that is stated beside the likelihood in the place of its name.
    lines = [likelihood, *(f"{each.parameter} = {each.value}" for each in fixings)]
    texts = ["\n".join(lines), "\n".join(map(str, rest))]
    if not any(tree.kind == "~" for tree in rest):
        texts = ["\n".join(texts)]
    shapes = [] if earlier is None else [_shapes_of(earlier)]
    model = read_matrices([*shapes, *texts]).model
    model = replace(model, counts=model.counts[len(shapes) :])
    zeros = _vectors_at_zero(fixings, model)
    hypothesis = MatrixHypothesis(number, as_joint_density(_at_zeros(model, zeros)), zeros)
    for factor in hypothesis.likelihood:
        with_mass_known(factor, hypothesis.model, is_likelihood=True)
        if set(model.parents(factor)) & set(hypothesis.observed):
            raise NotationError("The likelihood has several levels. Put the upper in the prior.")
    return hypothesis


def _shapes_of(hypothesis: MatrixHypothesis) -> MatrixModel:
    """With no range for a variable, as the other model has its own for it."""
    model = hypothesis.model
    space = model.space
    domain = space.domain.with_ranges(dict.fromkeys(model.variables, Range()))
    return MatrixModel((), replace(space, domain=domain), model.conventions)


def _vectors_at_zero(fixings: list[Fixing], model: MatrixModel) -> tuple[Symbol, ...]:
    """The reader takes a number for a scalar, so a vector that is given one is still there."""
    space, zeros = model.space, []
    for each in fixings:
        x = symbol(str(each.parameter.value))
        if not any(holds(factor.density, x) for factor in model.factors):
            continue
        letter = space.letters.get(x)
        is_real = (
            letter is not None
            and space.domain[x].is_line
            and not isinstance(letter, DefiniteLetter)
        )
        if str(each.value) != "0" or not is_real:
            raise each.value.error(f"Give {x} a list of values or a name, or 0 if it is real.")
        zeros.append(x)
    return tuple(zeros)


def _at_zeros(model: MatrixModel, zeros: tuple[Symbol, ...]) -> MatrixModel:
    if not zeros:
        return model
    values = {x: zero_matrix(*model.space.letters[x].shape) for x in zeros}
    factors = [
        replace(f, single=put(f.single, values), density=put(f.density, values))
        for f in model.factors
    ]
    return replace(model, factors=tuple(factors))


def _common_space(earlier: MatrixHypothesis, later: MatrixHypothesis) -> Space:
    require_same_variables(earlier.observed, later.observed)
    first, second = earlier.model.space, later.model.space
    for y in earlier.observed:
        require_same_measure(y, first.domain[y], second.domain[y])
    for x in set(earlier.model.variables).intersection(later.model.variables):
        if first.domain[x].interior != second.domain[x].interior:
            raise UndecidedError(f"Beside matrices, {x} needs the same range in both models.")
    own = {x: first.domain[x] for x in earlier.model.variables}
    return replace(second, domain=second.domain.with_ranges(own))
