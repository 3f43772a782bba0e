"""Limits on size and time. docs/checking.md states them for users."""

import _thread
import ctypes
import threading
from collections.abc import Callable
from typing import TypeVar

import mpmath

from symprior.core.errors import NotationError, UndecidedError

CHARACTERS = 5000
NESTING = 40
DIGITS = 400
SYMBOLS = 40
PARAMETERS = 10
DISTINCT_VALUES = 300
SECONDS = 30.0

T = TypeVar("T")

# SymPy changes mpmath's global precision as it works, so derivations take turns.
_turn = threading.RLock()


class _Expired(BaseException):
    """Not an Exception, so that no handler inside SymPy swallows it."""


def _interrupt(thread: int) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Expired))


def within(seconds: float | None, work: Callable[[], T]) -> T:
    """Run `work` on this thread, and raise UndecidedError if it takes longer than `seconds`."""
    if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
        raise NotationError(f"timeout must be a positive number of seconds, not {seconds!r}.")
    thread, finished, firing = threading.get_ident(), threading.Event(), threading.Lock()
    running, expired = True, False

    def watch() -> None:
        nonlocal expired
        pause = min(seconds or threading.TIMEOUT_MAX, threading.TIMEOUT_MAX)
        while not finished.wait(pause):
            with firing:
                if running:
                    expired = True
                    _interrupt(thread)
            pause = 0.5

    with _turn:
        precision = mpmath.mp.prec
        try:
            try:
                _thread.start_new_thread(watch, ())  # Thread.start would wait for it to run
                return work()
            finally:
                running = False
                with firing:
                    finished.set()  # an exception that is already on its way arrives in this call
        except _Expired:
            if not expired:
                raise  # an enclosing limit ran out
            raise UndecidedError(
                f"No answer within {seconds:g} s. Simplify the model, or raise the timeout."
            ) from None
        except (RecursionError, MemoryError):
            raise UndecidedError("The formulas grew too large. Simplify the model.") from None
        finally:
            finished.set()
            mpmath.mp.prec = precision
