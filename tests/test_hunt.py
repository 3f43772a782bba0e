import importlib.util
import sys
from pathlib import Path

import pytest

spec = importlib.util.spec_from_file_location(
    "hunt", Path(__file__).parents[1] / "benchmarks/hunt.py"
)
hunt = sys.modules["hunt"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(hunt)


@pytest.mark.parametrize("seed", [1, 4, 6, 7, 9, 15, 19, 20])
def test_random_models_agree_with_scipy(seed):
    assert [words for verdict, words in hunt.examine(seed) if verdict != "right"] == []
