"""The manual's model, sampled by the real tools, against symprior's own posterior."""

import re
from pathlib import Path

import numpy as np
import pytest

from symprior import posterior
from tests.exporting.runners import compiled, pymc, run_stan

PAGE = (Path(__file__).parents[2] / "docs/export.md").read_text(encoding="utf-8")
Y = [2.1, 0.7, 3.4, 1.6, 5.2, 2.8, 1.1, 4.0]
_BATCHES = 20


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def assert_from_the_posterior(draws):
    """Within four standard errors, by batch means."""
    law = posterior("y ~ Gamma(a, b)", "jeffreys", data=Y).distribution
    for name in "ab":
        means = np.reshape(draws[name], (_BATCHES, -1)).mean(axis=1)
        error = means.std(ddof=1) / np.sqrt(_BATCHES)
        assert error < 0.1
        assert means.mean() == pytest.approx(float(law.marginal(name).mean()), abs=4 * error)


def test_in_stan(tmp_path):
    model = compiled("\n".join(blocks("stan")), tmp_path)
    assert_from_the_posterior(run_stan(model, "sample", "num_samples=8000"))


def test_in_pymc():
    pymc()
    names = {}
    exec(*blocks("py"), names)
    assert_from_the_posterior({name: names["draws"].posterior[name].values for name in "ab"})
