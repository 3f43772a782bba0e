"""The process of one command, which starts and ends as soon as it can."""

import gc
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # importing SymPy makes many, and none is garbage


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from symprior.cli.main import main

    try:
        main(prog_name="symprior")
    finally:
        if sys.argv[1:2] != ["check"]:  # which runs users' code, with files still to be closed
            gc.freeze()  # or Python searches every object for cycles as it exits
