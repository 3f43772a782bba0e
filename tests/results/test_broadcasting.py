"""Arrays of values for a distribution's symbols."""

import numpy as np
import pytest
from scipy import stats

from symprior import NotationError
from tests.results.summaries.helpers import law_of


def test_symbols_take_arrays():
    law, a = law_of("Beta(a, b)"), np.array([[1.0], [4.0]])
    peer = stats.beta(a, 3)
    assert law.cdf([0.2, 0.5], a=a, b=3) == pytest.approx(peer.cdf([0.2, 0.5]))
    assert np.array(law.interval(a=a, b=3)) == pytest.approx(np.array(peer.interval(0.95)))
    with pytest.raises(NotationError):
        law.mean(a=np.array([1, -1]), b=3)
