"""`@record`: a dataclass that is a value, and that mypy lets nothing change.

A frozen dataclass compiles six methods as it is imported. Over the hundreds of classes here, that
would be a tenth of a short command's time. A record compiles only `__init__`.
"""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(kind: type[T]) -> type[T]:
    kind.__doc__ = kind.__doc__ or kind.__name__  # or dataclass would work out a signature
    made: Any = dataclass(kind, eq=False, repr=False)
    compared = [each.name for each in fields(made) if each.compare]
    shown = [each.name for each in fields(made) if each.repr]

    def values(self: T) -> list[Any]:
        return [getattr(self, name) for name in compared]

    def is_equal(self: T, other: T) -> Any:
        return values(self) == values(other) if type(self) is type(other) else NotImplemented

    def hashed(self: T) -> int:
        return hash(tuple(values(self)))

    def as_text(self: T) -> str:
        parts = ", ".join(f"{name}={getattr(self, name)!r}" for name in shown)
        return f"{type(self).__name__}({parts})"

    for name, method in {"__eq__": is_equal, "__hash__": hashed, "__repr__": as_text}.items():
        if vars(kind).get(name) is None:
            setattr(kind, name, method)
    return kind
