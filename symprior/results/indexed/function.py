"""A density with indexed symbols as a function: of its variables, then of numbers and arrays."""

import inspect
from typing import Any

from symprior.core.pickling import Picklable
from symprior.evaluation.floats.lambdified import argument_name
from symprior.results.indexed.distribution import IndexedDistribution


class IndexedFunction(Picklable):
    """An array stands for all its elements. Any other argument broadcasts."""

    def __init__(self, law: IndexedDistribution, *, log: bool, digits: int | None) -> None:
        self._law = law
        self._options = {"log": log, "digits": digits}
        names = list(map(argument_name, law.model.variables))
        self._keywords = list(map(argument_name, law.arguments))
        names += [f"{name}_data" if name in names else name for name in self._keywords]
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in names])

    def __repr__(self) -> str:
        return f"<symprior function{self.__signature__}>"

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        given = list(self.__signature__.bind(*args, **keywords).arguments.values())
        count = len(self._law.model.variables)
        values = dict(zip(self._keywords, given[count:], strict=True))
        return self._law.heights(given[:count], values, **self._options)
