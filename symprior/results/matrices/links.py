"""The law of one variable given later ones, and its numbers."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from sympy import Expr, Rational, S, Symbol

from symprior.checking.matrices.claims import as_argument
from symprior.checking.matrices.peers import Frozen, peer
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.matrices import DefiniteLetter, Letter
from symprior.core.model import Model
from symprior.core.nodes import Label
from symprior.core.records import record
from symprior.core.symbols import symbol
from symprior.data.meaning.decimals import exact
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.evaluation.floats.matrices import Arrays
from symprior.families import family_named
from symprior.families.matrices.table import MatrixMember, Slot
from symprior.families.members import Member, member_of, scipy_call
from symprior.families.variants import Change, Variant
from symprior.results.distribution import Distribution

Array = np.ndarray
Generator = np.random.Generator


@record
class ScalarLink:
    """A scalar's law, in plain symbols that stand for measures."""

    x: Symbol
    plain: Distribution
    meanings: Mapping[Symbol, Expr]
    variant: Variant | None = None

    @property
    def density(self) -> Expr:
        return self.plain.model.density.xreplace(self.meanings)

    @property
    def label(self) -> Label | None:
        member = self.plain.member
        return None if member is None else member.label.xreplace(self.meanings)

    @property
    def held(self) -> list[Expr]:
        return [self.meanings.get(p, p) for p in self.plain.model.parameters]

    def at(self, known: KnownMatrices) -> Distribution:
        """With a number for each symbol whose meaning has one."""
        numbers = {}
        for p, meaning in zip(self.plain.model.parameters, self.held, strict=True):
            if not known.lacks(meaning):
                numbers[p.name] = known.values[p] if meaning.is_Symbol else _number(meaning, known)
        return self.plain.given(**numbers)

    def draws(self, known: KnownMatrices, count: int, generator: Generator) -> Array:
        """SciPy's generators are far quicker than a table, which a sampler could use only once."""
        from scipy import stats  # slow to import

        is_root = self.variant is not None and self.variant.change is Change.ROOT
        member = self.variant.base if self.variant and is_root else self.plain.member
        call = scipy_call(member) if member else None
        if call is None or call.counts:
            return self.at(known).sample(count, seed=generator)

        def number(value: Expr) -> float:
            return float(known.arrays.number(value.xreplace(self.meanings)))

        keywords = {word: number(value) for word, value in call.keywords.items()}
        family = getattr(stats, call.name)
        drawn = family.rvs(
            *map(number, call.arguments), **keywords, size=count, random_state=generator
        )
        return np.sqrt(drawn) if is_root else drawn


@record
class MatrixLink:
    letter: Letter
    member: MatrixMember
    density: Expr

    @property
    def x(self) -> Symbol:
        return self.letter.symbol

    @property
    def label(self) -> Label:
        return self.member.label

    @property
    def held(self) -> list[Expr]:
        return [*self.member.arguments, self.letter.rows]

    def arguments(self, arrays: Arrays) -> list[Any]:
        return [as_argument(value, arrays.number, arrays) for value in self.member.arguments]

    def peer(self, arrays: Arrays) -> Frozen:
        return peer(self.member.name, self.arguments(arrays))

    def draws(self, known: KnownMatrices, count: int, generator: Generator) -> Array:
        arrays = known.arrays
        size = arrays.size(self.letter.rows)
        if self.member.is_elliptical:
            return arrays(self.member.arguments[-2]).T + self.steps(arrays, count, generator)
        if self.member.name == "DirichletMultinomial":
            n, shapes = self.arguments(arrays)
            return generator.multinomial(round(n), generator.dirichlet(shapes, count))
        shape = (size, size) if isinstance(self.letter, DefiniteLetter) else (size,)
        return np.reshape(self.peer(arrays).rvs(count, random_state=generator), (count, *shape))

    def steps(self, arrays: Arrays, count: int, generator: Generator) -> Array:
        """Draws of a normal or a t, from its location."""
        *degrees, _, scale = self.member.arguments
        root = arrays.root(scale)
        steps: Array = generator.standard_normal((count, len(root))) @ root
        for nu in (float(arrays.number(value)) for value in degrees):
            steps /= np.sqrt(generator.chisquare(nu, (count, 1)) / nu)
        return steps

    def mode(self, arrays: Arrays) -> Array:
        arguments = self.arguments(arrays)
        first, last = arguments[0], arguments[-1]
        if self.member.is_elliptical:
            return arguments[-2]
        if self.member.slot is Slot.SIMPLEX and np.all(first >= 1) and np.any(first > 1):
            return (first - 1) / (first - 1).sum()
        if self.member.name == "InverseWishart":
            return last / (first + len(last) + 1)
        if self.member.name == "Wishart" and first > len(last) + 1:
            return last * (first - len(last) - 1)
        raise UndecidedError(f"This {self.member.name} has no single mode that a formula gives.")

    def entries(self, arrays: Arrays) -> dict[str, Member]:
        """The family of each entry of a vector, or of each diagonal entry of a matrix."""
        if self.member.is_elliptical:
            *others, scale = self.member.arguments
            arguments = [as_argument(value, arrays.number, arrays) for value in others]
            arguments.append(arrays.spreads(scale))
        else:
            arguments = self.arguments(arrays)
        members = {}
        for j in range(arrays.size(self.letter.rows)):
            name, values = _of_entry(self.member.name, arguments, j)
            place = f"{j + 1}, {j + 1}" if isinstance(self.letter, DefiniteLetter) else j + 1
            numbers = [exact(float(value)) for value in values]
            members[f"{self.x}[{place}]"] = member_of(name, numbers, symbol(self.x.name))
        return members


Link = ScalarLink | MatrixLink


def _number(meaning: Expr, known: KnownMatrices) -> float | Expr:
    """A sum of squares may lie beyond the floats, though the data and the answers do not."""
    number = known.arrays.number(meaning)
    if number == 0 or sys.float_info.min < abs(number) < sys.float_info.max:
        return float(number)
    return Rational(known.arrays.context.nstr(number, sys.float_info.dig))


def _of_entry(name: str, arguments: list[Any], j: int) -> tuple[str, list[float]]:
    """A scale matrix is given by the roots of its diagonal."""
    first, last = arguments[0], arguments[-1]
    match name:
        case "MultivariateNormal":
            return "Normal", [first[j], last[j]]
        case "MultivariateStudentT":
            return "StudentT", [first, arguments[1][j], last[j]]
        case "Wishart":
            return "Gamma", [first / 2, 1 / (2 * last[j, j])]
        case "InverseWishart":
            return "InverseGamma", [(first - len(last) + 1) / 2, last[j, j] / 2]
        case "Multinomial":
            return "Binomial", [first, last[j]]
    shapes = [last[j], np.delete(last, j).sum()]
    return ("Beta", shapes) if name == "Dirichlet" else ("BetaBinomial", [first, *shapes])


def distribution_of(member: Member, x: Symbol) -> Distribution:
    """Of a family in the table, with numbers for its parameters."""
    family = family_named(member.name)
    assert family is not None and member.density is not None
    support = family.support.substitute(
        dict(zip(family.symbols, member.params.values(), strict=True))
    )
    model = Model.of([x], member.density, Domain({x: support}), normalised=True)
    return Distribution(model, S.true, member)
