import gc
import os

import pytest

# The tests run one to a core, where idle threads of linear algebra only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    """Each full collection would otherwise search all of SymPy and every test for cycles."""
    gc.freeze()
    gc.set_threshold(100_000)


def pytest_runtest_setup(item):
    is_wanted = os.environ.get("CI") or "slow" in item.config.option.markexpr
    if item.get_closest_marker("slow") and not is_wanted:
        pytest.skip("it is slow: run it with -m slow")
