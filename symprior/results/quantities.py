"""A derivation's further results, by name."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from sympy import Basic

from symprior.printing.exported import exported


class Quantities(Mapping[str, Any]):
    """A quantity that is slow to find waits until it is read. If that gives None, it is absent."""

    def __init__(self, known: Mapping[str, Any], deferred: Mapping[str, Callable[[], Any]]) -> None:
        self._known = known
        self._deferred = deferred
        self._worked_out: dict[str, Any] = {}

    def unexported(self, name: str) -> Any:
        """The quantity in the engine's own nodes."""
        if name in self._known:
            return self._known[name]
        if name not in self._worked_out:
            self._worked_out[name] = self._deferred[name]()
        if self._worked_out[name] is None:
            raise KeyError(name)
        return self._worked_out[name]

    def __getitem__(self, name: str) -> Any:
        value = self.unexported(name)
        return exported(value) if isinstance(value, Basic) else value

    def __iter__(self) -> Iterator[str]:
        yield from self._known
        yield from (name for name in self._deferred if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))
