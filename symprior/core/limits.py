"""Limits on size and time. docs/checking.md states them for users."""

import _thread
import ctypes
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

import mpmath

from symprior.core.errors import NotationError, TimeLimitError, guarded

CHARACTERS = 5000
NESTING = 40
DIGITS = 400
SYMBOLS = 40
PARAMETERS = 10
DISTINCT_VALUES = 300
SECONDS = 30.0

_REPEAT = 0.5  # seconds between interruptions, in case one is lost

T = TypeVar("T")

# SymPy changes mpmath's global precision as it works, so derivations take turns.
_turn = threading.RLock()


class _Open(threading.local):
    """The limits that this thread is working under, outermost first."""

    def __init__(self) -> None:
        self.limits: tuple[float | None, ...] = ()


_open = _Open()


class _Expired(BaseException):
    """Not an Exception, so that no handler inside SymPy swallows it."""


class _Watch:
    """Interrupts the thread that made it, from when the time runs out until it is stopped."""

    def __init__(self, seconds: float | None) -> None:
        self.seconds = min(seconds or threading.TIMEOUT_MAX, threading.TIMEOUT_MAX)
        self.thread = threading.get_ident()
        self.finished = threading.Event()
        self.firing = threading.Lock()
        self.is_running = True
        self.has_fired = False

    def run(self) -> None:
        pause = self.seconds
        while not self.finished.wait(pause):
            with self.firing:
                if self.is_running and not self._is_importing():
                    self.has_fired = True
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(self.thread), ctypes.py_object(_Expired)
                    )
            pause = _REPEAT

    def _is_importing(self) -> bool:
        """SciPy is imported on first use, and half an import would spoil the later calls."""
        frame = sys._current_frames().get(self.thread)
        while frame is not None and frame.f_code is not within.__code__:
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return True
            frame = frame.f_back
        return False


def in_force() -> float | None:
    """The timeout that the user gave to the call in progress, or the default outside any."""
    if _open.limits:
        return _open.limits[0]
    return SECONDS


def unless_limited(seconds: float | None, work: Callable[[], T]) -> T:
    """As `within`, but inside a verb the verb's own limit is the only one."""
    if _open.limits:
        return work()
    return within(seconds, work)


def within(seconds: float | None, work: Callable[[], T]) -> T:
    """Run `work` on this thread, and raise TimeLimitError if it takes longer than `seconds`.

    Any error that is not symprior's own comes out as an UndecidedError.
    """
    if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
        raise NotationError(f"timeout must be a positive number of seconds, not {seconds!r}.")
    watch = _Watch(seconds)
    with _turn:
        precision = mpmath.mp.prec
        enclosing = _open.limits
        try:
            try:
                _open.limits = (*enclosing, seconds)
                _thread.start_new_thread(watch.run, ())  # Thread.start would wait for it to run
                return guarded(work)()
            finally:
                watch.is_running = False
                with watch.firing:
                    watch.finished.set()  # an exception already on its way arrives in this call
        except _Expired:
            if not watch.has_fired:
                raise  # an enclosing limit ran out
            raise TimeLimitError(
                f"No answer within {seconds:g} s. Simplify the model, or raise the timeout."
            ) from None
        finally:
            _open.limits = enclosing
            watch.finished.set()
            mpmath.mp.prec = precision
