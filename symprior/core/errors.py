"""The errors that users see. This module does not import SymPy, so `--help` stays quick."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# The characters of a faulty line that are shown: in all, and before the fault.
_SHOWN = 100
_SHOWN_BEFORE = 60


class SympriorError(Exception):
    """The base of every error that symprior raises on purpose."""

    exit_status = 3

    def _render_traceback_(self) -> list[str]:
        """In a notebook, the message alone."""
        return [f"{type(self).__name__}: {self}"]

    def prefixed(self, words: str) -> "SympriorError":
        """An error of the same public class, with words before its message."""
        kind = next(k for k in type(self).__mro__ if k.__module__ == __name__)
        return kind(f"{words}{self}")


class CheckError(SympriorError):
    """A check or a claim fails, or a document is stale."""

    exit_status = 1


class NotationError(SympriorError):
    """Text that cannot be read, is ambiguous or contradicts itself."""

    exit_status = 2

    @classmethod
    def at(cls, text: str, start: int, end: int, message: str) -> "NotationError":
        """The message, above the line of `text` with start:end underlined."""
        first = max(text.rfind("\n", 0, start), text.rfind("\r", 0, start)) + 1
        line = re.split(r"[\r\n]", text[first:], maxsplit=1)[0]
        skip = max(0, start - first - _SHOWN_BEFORE)
        shown = "".join(c if c.isprintable() else " " for c in line[skip : skip + _SHOWN])
        column = start - first - skip
        marks = "^" * max(1, min(end - start, len(shown) - column))
        return cls(f"{message}\n    {shown}\n    {' ' * column}{marks}")


class HierarchyError(NotationError):
    """A model has more levels or indices than one sample."""


class RangeError(NotationError, ValueError):
    """An argument lies outside the range of its symbol."""


class NonRegularError(SympriorError):
    """The information formula does not apply, or a prior is asked of a singular matrix."""


class ImproperError(SympriorError):
    """The integral asked for diverges, or a likelihood has no maximum."""


class UndecidedError(SympriorError):
    """No method applies, or a limit of time or size is reached."""


class TimeLimitError(UndecidedError):
    """The time ran out."""


def undecided(error: Exception) -> UndecidedError:
    """What to tell the user of an error from Python or a library. Raise it `from` that error."""
    if isinstance(error, RecursionError | MemoryError):
        return UndecidedError("The formulas grew too large. Simplify the model.")
    if isinstance(error, ZeroDivisionError):
        cause = "a division by zero arose"
    elif isinstance(error, OverflowError):
        cause = "a number grew too large"
    elif isinstance(error, ArithmeticError):
        cause = "a number could not be computed reliably"
    else:
        cause = "it leads to a formula that symprior cannot work with"
    return UndecidedError(f"No method applies to this model: {cause}.")


def guarded(function: Callable[P, T]) -> Callable[P, T]:
    """The boundary to the user: an error from Python or a library becomes an UndecidedError."""

    @functools.wraps(function)
    def call(*args: P.args, **keywords: P.kwargs) -> T:
        try:
            return function(*args, **keywords)
        except (SympriorError, OSError):
            raise
        except Exception as error:
            never_started = error.__traceback__ is not None and error.__traceback__.tb_next is None
            if never_started:
                raise  # the arguments do not fit the signature, which Python says best
            raise undecided(error) from error

    return call


def guarded_methods(kind: type[T]) -> type[T]:
    """Guard each public method and property of a class."""
    for name, member in list(vars(kind).items()):
        if name.startswith("_") and name not in ("__repr__", "__str__"):
            continue
        if inspect.isfunction(member):
            setattr(kind, name, guarded(member))
        elif isinstance(member, property) and member.fget:
            setattr(kind, name, member.getter(guarded(member.fget)))
    return kind
