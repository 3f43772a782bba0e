"""The functions of scipy.special, which is slow to import and so waits for the first call."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Callable[..., Any]:
    if name.startswith("_"):
        raise AttributeError(name)

    def call(*arguments: Any, **keywords: Any) -> Any:
        return getattr(import_module("scipy.special"), name)(*arguments, **keywords)

    return call
