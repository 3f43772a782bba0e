"""The process of one command, which starts and ends as soon as it can."""

import gc
import os
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # importing SymPy makes many, and none is garbage


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or NumPy's idle threads spin at first
    from symprior.cli.main import main

    try:
        main(prog_name="symprior")
    except SystemExit as end:
        if end.code or _has_more_to_close():
            raise
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)  # Python would first take apart every object, one by one


def _has_more_to_close() -> bool:
    """Whether users' code has run, or matplotlib, which may have made a temporary folder."""
    return sys.argv[1:2] == ["check"] or "matplotlib" in sys.modules
