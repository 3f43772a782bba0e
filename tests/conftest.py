import gc
import os

# The tests run one to a core, where idle threads of linear algebra only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    """Each full collection would otherwise search all of SymPy and every test for cycles."""
    gc.freeze()
    gc.set_threshold(100_000)
