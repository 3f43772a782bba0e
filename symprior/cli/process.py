"""The process of one command, which starts and ends as soon as it can."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # importing SymPy makes many, and none is garbage


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from symprior.cli.main import main

    try:
        main(prog_name="symprior")
    finally:
        gc.freeze()  # or Python searches them all for cycles as it exits
