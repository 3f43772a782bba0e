"""The errors that users see. This module does not import SymPy, so `--help` stays quick."""

import re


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
        skip = max(0, start - first - 60)
        shown = "".join(c if c.isprintable() else " " for c in line[skip : skip + 100])
        column = start - first - skip
        marks = "^" * max(1, min(end - start, len(shown) - column))
        return cls(f"{message}\n    {shown}\n    {' ' * column}{marks}")


class NonRegularError(SympriorError):
    """The information formula does not apply, or a prior is asked of a singular matrix."""


class ImproperError(SympriorError):
    """The integral asked for diverges."""


class UndecidedError(SympriorError):
    """No method applies, or a limit of time or size is reached."""
