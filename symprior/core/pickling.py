"""Pickles and deep copies that keep formulas as they are written, and leave caches behind.

SymPy unpickles a node by calling its constructor, which evaluates it. That would rewrite a step
such as log(e^x), and can take for ever on a large number.
"""

import io
import pickle
from functools import cached_property
from typing import Any, Self

import sympy as sp
from sympy.core.relational import Relational

_EVALUATED = (sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Integral, sp.Sum, Relational)
_SET_BY_CONSTRUCTOR = (sp.Add, sp.Mul, sp.Pow, sp.Integral, sp.Sum)


class Picklable:
    """A base for objects that hold formulas."""

    def __reduce__(self) -> tuple[Any, ...]:
        stream = io.BytesIO()
        _Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(self)
        return pickle.loads, (stream.getvalue(),)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _EVALUATED):
            return _node, (type(value), value.args, _attributes(value))
        kind = type(value)
        cached = {name for name in getattr(value, "__dict__", ()) if _is_cache(kind, name)}
        is_ours = kind.__module__.startswith("symprior.")
        if isinstance(value, Picklable) or (cached and is_ours):
            state = value.__getstate__() or {}
            return _blank, (kind,), {k: v for k, v in state.items() if k not in cached}
        return NotImplemented


def _is_cache(kind: type, name: str) -> bool:
    return isinstance(getattr(kind, name, None), cached_property)


def _attributes(node: sp.Basic) -> dict[str, Any]:
    if isinstance(node, _SET_BY_CONSTRUCTOR):
        return {"is_commutative": node.is_commutative}
    if "nargs" in getattr(node, "__dict__", ()):
        return {"nargs": node.nargs}
    return {}


def _node(kind: type, args: tuple[sp.Basic, ...], attributes: dict[str, Any]) -> sp.Basic:
    node = sp.Basic.__new__(kind, *args)
    for name, value in attributes.items():
        setattr(node, name, value)
    return node


def _blank(kind: type) -> Any:
    return object.__new__(kind)
