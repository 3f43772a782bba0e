import pytest


def named(derivation):
    law = derivation.distribution
    return law.name, pytest.approx([float(v) for v in law.params.values()])
