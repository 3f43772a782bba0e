"""A result as a function of NumPy arrays: floats where they are good enough, mpmath elsewhere."""

import inspect
import keyword
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.domain import RELATIONS, Domain
from symprior.core.errors import RangeError
from symprior.core.nodes import Aggregate, bound, free
from symprior.core.pickling import Picklable
from symprior.core.symbols import is_indexed, stem
from symprior.core.typed_form import typed
from symprior.evaluation.floats.evaluator import BoundedLog, Floats, is_wide
from symprior.evaluation.floats.fallback import exactly
from symprior.evaluation.floats.ties import with_float_thresholds, with_ties
from symprior.evaluation.points.draws import Values, describe
from symprior.evaluation.precise.point import Point
from symprior.special.certified import Number
from symprior.special.rounding import UNIT, Array

_TOLERANCE = 1e-9 / UNIT
_BLOCK = 32_768  # elements at a time, so that temporaries stay in the processor's cache
_BEYOND_FLOATS = 750  # a logarithm of this size is that of 0 or ∞
_FLOAT_DIGITS = 16
_GUARD_DIGITS = 3


def argument_name(x: Symbol) -> str:
    name = stem(x)
    if keyword.iskeyword(name):
        return name + "_"
    return name


class Function(Picklable):
    """Call it with numbers or arrays, which broadcast. A matrix fills the last two axes.

    The `variables` come first among its arguments. A density is 0 where they are outside their
    ranges, and any other argument outside its range is a RangeError. With `digits`, it takes single
    numbers and gives those of mpmath.
    """

    def __init__(
        self,
        expr: Basic,
        domain: Domain,
        variables: Sequence[Symbol] = (),
        *,
        density: bool = False,
        conditions: Boolean = S.true,
        log: bool = False,
        digits: int | None = None,
    ) -> None:
        self._domain = domain
        self._log = log
        self._digits = digits
        self._shape: tuple[int, ...] = ()
        entries = [expr]
        if isinstance(expr, sp.MatrixBase):
            self._shape = expr.shape
            entries = list(expr)
        self._entries = list(map(self._as_meant, entries))
        self._own = list(variables) if density else []
        used = free(expr).union(*(domain[x].symbols for x in self._own), free(conditions))
        sums = expr.atoms(Aggregate) | conditions.atoms(Aggregate)
        self.data = domain.ordered(s for node in sums for s in bound(node))
        self.symbols = [*variables, *domain.ordered(used.union(self.data) - set(variables))]
        ends = [end for x in self._own for end in domain[x].conditions(x)]
        self._support = sp.And(*map(self._closed, ends))
        parameters = set(self.symbols) - set(self._own) - set(self.data)
        self._tests = _requirements(parameters, domain, conditions)
        self._constants: dict[Expr, BoundedLog] = {}
        self.__signature__ = _signature(self.symbols)

    def _as_meant(self, part: Basic) -> Basic:
        """Float arguments have been rounded, which must not decide a tie."""
        if self._digits:
            return part
        domain = self._domain
        reals = frozenset(x for x in domain.ranges if not domain[x].integer and not is_indexed(x))
        return with_ties(part, reals)

    def _closed(self, end: Boolean) -> Boolean:
        """An open end belongs to the support too. The value there is a limit."""
        if isinstance(end, sp.Ge | sp.Le):
            return self._as_meant(end)
        return sp.Ge(end.gts, end.lts)

    @property
    def _is_condition(self) -> bool:
        return not isinstance(self._entries[0], Expr)

    def __repr__(self) -> str:
        return f"<symprior function{self.__signature__}>"

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        arguments = self.__signature__.bind(*args, **keywords).arguments
        given = dict(zip(self.symbols, arguments.values(), strict=True))
        data = {x: tuple(np.ravel(given.pop(x)).astype(float).tolist()) for x in self.data}
        if self._digits:
            exact = {x: _exact(value) for x, value in given.items()}
            return self._in_mpmath(exact | data, self._digits)
        return self._in_floats({x: np.asarray(v, dtype=float) for x, v in given.items()}, data)

    def _in_floats(self, arrays: dict[Symbol, Array], data: Values) -> Array:
        shape = np.broadcast_shapes(*(a.shape for a in arrays.values()))
        lone = {x: a.ravel()[0] for x, a in arrays.items() if a.size == 1}
        flat = {x: np.broadcast_to(a, shape).ravel() for x, a in arrays.items() if x not in lone}
        result: Array = np.empty((int(np.prod(shape)), len(self._entries)))
        with np.errstate(all="ignore"):
            for start in range(0, len(result), _BLOCK):
                part = slice(start, start + _BLOCK)
                inputs = {x: lone[x] if x in lone else flat[x][part] for x in arrays}
                block = _Block(inputs, data, len(result[part]), self._constants)
                self._require_ranges(block)
                inside = self._inside(block)
                for column, entry in enumerate(self._entries):
                    self._fill(result[part, column], entry, block, inside)
        result = result.reshape(shape + self._shape)
        if self._is_condition:
            result = result.astype(bool)
        return result[()]

    def _require_ranges(self, block: "_Block") -> None:
        parameters = {x: a for x, a in block.inputs.items() if x not in self._own}
        checks = [(block.truth(with_float_thresholds(test)), test) for test in self._tests]
        for x, a in parameters.items():
            if self._domain[x].integer:
                checks.append((a == np.rint(a), f"a whole number for {x}"))
        checks += [(~np.isnan(a), f"a number for {x}") for x, a in parameters.items()]
        for holds, need in checks:
            if not np.all(holds):
                where = describe(block.element(int(np.argmin(holds))))
                raise RangeError(f"The result needs {typed(need)}, which fails{where}.")

    def _inside(self, block: "_Block") -> Array:
        """Whether a density's variables lie in its support."""
        inside = block.truth(self._support)
        for x in self._own:
            a = block.inputs[x]
            inside = inside & np.isfinite(a)
            if self._domain[x].integer:
                inside = inside & (a == np.rint(a))
        return inside

    def _fill(self, column: Array, entry: Basic, block: "_Block", inside: Array) -> None:
        if not isinstance(entry, Expr):
            column[:] = block.truth(entry)
            return
        column[:], is_good = self._estimate(block.floats, entry)
        if not np.all(inside):
            is_missing = reduce(np.logical_or, (np.isnan(block.inputs[x]) for x in self._own))
            nothing = -np.inf if self._log else 0
            column[:] = np.where(inside, column, np.where(is_missing, np.nan, nothing))
            is_good = is_good | ~inside
        if np.all(is_good):
            return
        known: dict[tuple, float] = {}
        for k in block.places(~is_good):
            values = block.element(k)
            key = tuple(values.values())
            if key not in known:
                known[key] = float(exactly(entry, values, self._domain, _FLOAT_DIGITS, self._log))
            column[k] = known[key]

    def _estimate(self, floats: Floats, entry: Expr) -> tuple[Array, Array]:
        """The float result, and where it can be trusted."""
        if self._log:
            sign, log, error = floats.log(entry)
            is_good = (error <= _TOLERANCE * np.abs(log)) & np.isfinite(log)
            if np.all(sign > 0):
                return log, is_good
            return np.where(sign > 0, log, np.nan), is_good
        if not is_wide(entry):
            value, error = floats.value(entry)
            return value, (error <= _TOLERANCE * np.abs(value)) & np.isfinite(value)
        sign, log, error = floats.log(entry)
        is_good = error <= _TOLERANCE
        if not np.all(is_good):  # far beyond the range of a float, a rough logarithm is enough
            is_beyond = np.abs(log) - UNIT * error > _BEYOND_FLOATS
            is_good = is_good | (is_beyond & (UNIT * error < np.abs(log) / 2))
        value = np.exp(log)
        if np.ndim(sign) or sign != 1:
            value = sign * value
        return value, is_good & ~np.isnan(value)

    def _in_mpmath(self, values: Values, digits: int) -> Any:
        point = Point(values, digits)
        whole = {x: point.ctx.isint(point(x)) for x in values if self._domain[x].integer}
        for test in self._tests:
            if not point.holds(test):
                raise RangeError(f"The result needs {typed(test)}, which fails{describe(values)}.")
        if not all(whole[x] for x in whole if x not in self._own):
            need = f"whole numbers for {typed(list(whole))}"
            raise RangeError(f"The result needs {need}, which fails{describe(values)}.")
        if self._is_condition:
            return point.holds(self._entries[0])
        is_inside = all(whole.values()) and point.holds(self._support)

        def number(entry: Expr) -> Number:
            if is_inside:
                return exactly(entry, values, self._domain, digits + _GUARD_DIGITS, self._log)
            return point.ctx.ninf if self._log else point.ctx.zero

        entries = [mpmath.mp.make_mpf(number(entry)._mpf_) for entry in self._entries]
        if not self._shape:
            return entries[0]
        _, width = self._shape
        return mpmath.matrix([entries[k : k + width] for k in range(0, len(entries), width)])


class _Block:
    """Some elements of the arguments. An input that is a lone number stands for all."""

    def __init__(
        self,
        inputs: dict[Symbol, Array],
        data: Values,
        count: int,
        constants: dict[Expr, BoundedLog],
    ) -> None:
        self.inputs = inputs
        self.data = data
        self.count = count
        self.floats = Floats(inputs, constants)

    def places(self, chosen: Array) -> Array:
        return np.flatnonzero(np.broadcast_to(chosen, self.count))

    def element(self, k: int) -> Values:
        return {x: float(a[k] if a.ndim else a) for x, a in self.inputs.items()} | self.data

    def truth(self, test: Boolean) -> Array:
        """mpmath decides where rounding leaves a doubt."""
        holds, doubt = self.floats.holds(test)
        if not np.any(doubt):
            return holds
        holds = np.broadcast_to(holds, self.count).copy()
        for k in self.places(doubt):
            values = self.element(k)
            is_missing = any(np.isnan(value).any() for value in values.values())
            holds[k] = not is_missing and Point(values, 15).holds(test)
        return holds


def _requirements(parameters: set[Symbol], domain: Domain, conditions: Boolean) -> list[Boolean]:
    """What the domain and the conditions ask of the parameters alone."""
    tests = [test for x in domain.ordered(parameters) for test in domain[x].conditions(x)]
    tests += [RELATIONS[signs](fact, 0) for fact, signs in domain.facts]
    tests.append(conditions)
    return [test for test in dict.fromkeys(tests) if test != S.true and free(test) <= parameters]


def _signature(symbols: list[Symbol]) -> inspect.Signature:
    names = list(map(argument_name, symbols))
    parameters = []
    for x, name in zip(symbols, names, strict=True):
        if is_indexed(x) and names.count(name) > 1:
            name += "_data"
        parameters.append(inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD))
    return inspect.Signature(parameters)


def _exact(value: Any) -> Any:
    """Text such as "0.1" and fractions keep their exact value."""
    if isinstance(value, str):
        value = Fraction(value)
    if hasattr(value, "denominator"):
        return sp.Rational(value.numerator, value.denominator)
    return value
