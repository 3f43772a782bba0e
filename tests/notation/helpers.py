import pytest


def params(derivation):
    return pytest.approx([float(v) for v in derivation.distribution.params.values()])
