"""A result as a function of NumPy arrays: floats where they are good enough, mpmath elsewhere."""

import inspect
import keyword
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from sympy import S, Symbol

from symprior.core.domain import RELATIONS, Domain
from symprior.core.errors import NotationError
from symprior.core.expressions import typed
from symprior.core.nodes import Aggregate, bound, free
from symprior.core.pickling import Picklable
from symprior.core.symbols import is_indexed, stem
from symprior.evaluation.floats.evaluator import Array, Floats, Log, is_wide
from symprior.evaluation.floats.fallback import exactly
from symprior.evaluation.floats.ties import with_float_thresholds, with_ties
from symprior.evaluation.points.draws import Values, describe
from symprior.evaluation.precise.point import Point
from symprior.special.rounding import UNIT

_TOLERANCE = 1e-9 / UNIT
_BLOCK = 32_768  # elements at a time, so that temporaries stay in the processor's cache


class RangeError(NotationError, ValueError):
    """An argument lies outside the range of its symbol."""


def argument_name(x: Symbol) -> str:
    name = stem(x)
    return name + "_" if keyword.iskeyword(name) else name


class Function(Picklable):
    """Call it with numbers or arrays, which broadcast. A matrix fills the last two axes."""

    def __init__(
        self,
        expr: Any,
        domain: Domain,
        variables: Sequence[Symbol] = (),
        *,
        density: bool = False,
        conditions: Any = S.true,
        log: bool = False,
        digits: int | None = None,
    ) -> None:
        self._domain, self._log, self._digits = domain, log, digits
        self._shape = expr.shape if isinstance(expr, sp.MatrixBase) else ()
        reals = frozenset(x for x in domain.ranges if not domain[x].integer and not is_indexed(x))

        def rounded(part: Any) -> Any:
            return part if digits else with_ties(part, reals)

        self._entries = list(map(rounded, expr if self._shape else [expr]))
        self._own = list(variables) if density else []
        used = free(expr).union(*(domain[x].symbols for x in self._own), free(conditions))
        self.data = domain.ordered(s for node in expr.atoms(Aggregate) for s in bound(node))
        self.symbols = [*variables, *domain.ordered(used.union(self.data) - set(variables))]
        # With its open ends too, where the value is a limit.
        ends = [c for x in self._own for c in domain[x].conditions(x)]
        self._support = sp.And(
            *(rounded(c) if isinstance(c, sp.Ge | sp.Le) else sp.Ge(c.gts, c.lts) for c in ends)
        )
        given = set(self.symbols) - set(self._own) - set(self.data)
        tests = [c for x in domain.ordered(given) for c in domain[x].conditions(x)]
        tests += [RELATIONS[signs](fact, 0) for fact, signs in domain.facts]
        self._tests = [
            t for t in dict.fromkeys((*tests, conditions)) if t != S.true and free(t) <= given
        ]
        self._constants: dict[Any, Log] = {}
        names = list(map(argument_name, self.symbols))
        names = [
            name + "_data" * (is_indexed(x) and names.count(name) > 1)
            for x, name in zip(self.symbols, names, strict=True)
        ]
        self.__signature__ = inspect.Signature(
            [inspect.Parameter(n, inspect.Parameter.POSITIONAL_OR_KEYWORD) for n in names]
        )

    def __repr__(self) -> str:
        return f"<symprior function{self.__signature__}>"

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        given = dict(
            zip(
                self.symbols,
                self.__signature__.bind(*args, **keywords).arguments.values(),
                strict=True,
            )
        )
        data = {x: tuple(np.ravel(given.pop(x)).astype(float).tolist()) for x in self.data}
        if self._digits:
            return self._precise({**{x: _exact(v) for x, v in given.items()}, **data})
        arrays = {x: np.asarray(value, dtype=float) for x, value in given.items()}
        shape = np.broadcast_shapes(*(a.shape for a in arrays.values()))
        flat = {
            x: a.ravel()[0] if a.size == 1 else np.broadcast_to(a, shape).ravel()
            for x, a in arrays.items()
        }
        result: Array = np.empty((int(np.prod(shape)), len(self._entries)))
        with np.errstate(all="ignore"):
            for start in range(0, len(result), _BLOCK):
                block = slice(start, start + _BLOCK)
                self._fill(
                    result[block], {x: a[block] if a.ndim else a for x, a in flat.items()}, data
                )
        result = result.reshape(shape + self._shape)
        return (result.astype(bool) if not isinstance(self._entries[0], sp.Expr) else result)[()]

    def _fill(self, result: Array, inputs: dict[Symbol, Array], data: Values) -> None:
        floats = Floats(inputs, self._constants)

        def element(k: Any) -> Values:
            return {**{x: float(a[k] if a.ndim else a) for x, a in inputs.items()}, **data}

        def truth(test: Any) -> Array:
            holds, doubt = floats.holds(test)
            if np.any(doubt):
                holds = np.broadcast_to(holds, len(result)).copy()
                for k in np.flatnonzero(np.broadcast_to(doubt, len(result))):
                    holds[k] = not any(map(np.isnan, map(np.max, element(k).values()))) and Point(
                        element(k), 15
                    ).holds(test)
            return holds

        whole = {x: a == np.rint(a) for x, a in inputs.items() if self._domain[x].integer}
        checks = [(truth(with_float_thresholds(test)), test) for test in self._tests]
        checks += [(whole[x], f"a whole number for {x}") for x in whole if x not in self._own]
        checks += [
            (~np.isnan(a), f"a number for {x}") for x, a in inputs.items() if x not in self._own
        ]
        for holds, need in checks:
            if not np.all(holds):
                raise RangeError(
                    f"The result needs {typed(need)}, which "
                    f"fails{describe(element(int(np.argmin(holds))))}."
                )
        inside = truth(self._support)
        for x in self._own:
            inside = (
                inside & np.isfinite(inputs[x]) & whole[x]
                if x in whole
                else inside & np.isfinite(inputs[x])
            )
        for column, entry in enumerate(self._entries):
            if not isinstance(entry, sp.Expr):
                result[:, column] = truth(entry)
                continue
            result[:, column], good = self._estimate(floats, entry)
            if not np.all(inside):
                missing = np.logical_or.reduce(
                    np.broadcast_arrays(*(np.isnan(inputs[x]) for x in self._own))
                )
                result[:, column] = np.where(
                    inside,
                    result[:, column],
                    np.where(missing, np.nan, -np.inf if self._log else 0),
                )
                good = good | ~inside
            known: dict[Any, float] = {}
            for k in () if np.all(good) else np.flatnonzero(~np.broadcast_to(good, len(result))):
                values = element(k)
                key = tuple(values.values())
                if key not in known:
                    known[key] = float(exactly(entry, values, self._domain, 16, self._log))
                result[k, column] = known[key]

    def _estimate(self, floats: Floats, entry: sp.Expr) -> tuple[Array, Array]:
        """The float result, and where it can be trusted."""
        if not self._log and not is_wide(entry):
            value, error = floats.value(entry)
            return value, (error <= _TOLERANCE * np.abs(value)) & np.isfinite(value)
        sign, log, error = floats.log(entry)
        if self._log:
            return log if np.all(sign > 0) else np.where(sign > 0, log, np.nan), (
                error <= _TOLERANCE * np.abs(log)
            ) & np.isfinite(log)
        good = error <= _TOLERANCE
        if not np.all(good):  # far beyond the range of a float, a rough logarithm is enough
            good = good | (np.abs(log) - UNIT * error > 750) & (UNIT * error < np.abs(log) / 2)
        value = np.exp(log) if np.ndim(sign) == 0 and sign == 1 else sign * np.exp(log)
        return value, good & (value == value)

    def _precise(self, values: Values) -> Any:
        assert self._digits
        point = Point(values, self._digits)
        whole = {x: point.ctx.isint(point(x)) for x in values if self._domain[x].integer}
        for test in self._tests:
            if not point.holds(test):
                raise RangeError(f"The result needs {typed(test)}, which fails{describe(values)}.")
        if not all(whole[x] for x in whole if x not in self._own):
            raise RangeError(
                f"The result needs whole numbers for {typed(list(whole))}, which "
                f"fails{describe(values)}."
            )
        if not isinstance(self._entries[0], sp.Expr):
            return point.holds(self._entries[0])
        inside = all(whole.values()) and point.holds(self._support)
        outside = point.ctx.ninf if self._log else point.ctx.zero
        entries = [
            mpmath.mp.make_mpf(
                (
                    exactly(e, values, self._domain, self._digits + 3, self._log)
                    if inside
                    else outside
                )._mpf_
            )
            for e in self._entries
        ]
        return (
            mpmath.matrix(
                [entries[k : k + self._shape[1]] for k in range(0, len(entries), self._shape[1])]
            )
            if self._shape
            else entries[0]
        )


def _exact(value: Any) -> Any:
    """Text such as "0.1" and fractions keep their exact value."""
    value = Fraction(value) if isinstance(value, str) else value
    return (
        sp.Rational(value.numerator, value.denominator) if hasattr(value, "denominator") else value
    )
