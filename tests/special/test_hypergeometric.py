"""The hypergeometric functions at large parameters, and as they are read and exported."""

import random

import mpmath
import numpy as np
import pytest
import sympy as sp
from sympy import Rational as R

from symprior.core.public_form import public
from symprior.core.symbols import symbol
from symprior.core.typed_form import typed
from symprior.evaluation.precise.point import Point
from symprior.special.additions import Hyp1F1, Hyp2F1, HyperU, Polylog
from symprior.special.table import RECORDS
from symprior.syntax.formulas import Scope
from symprior.syntax.parser import parse

a, b, c, z = map(symbol, "abcz")
wide = mpmath.mp.clone()
wide.dps = 200  # at 40, its ₂F₁(25.2, 379.7; 632.3; -5) has only five right


def log_of(function, *args):
    symbols = (*(a, b, c)[: len(args) - 1], z)
    return Point(dict(zip(symbols, args, strict=True)), 25).log(function(*symbols))


def exact(number):
    return wide.mpf(number.p) / number.q


@pytest.mark.parametrize("seed", range(8))
def test_parameters_in_the_hundreds_agree_with_mpmath(seed):
    rng = random.Random(seed)
    p, q, e = (R(rng.randrange(1, 2000), 7) for _ in range(3))
    p += 100
    for function, peer, args in [
        (Hyp1F1, wide.hyp1f1, (p, p + q, R(rng.randrange(-3000, 3000), 7))),
        (HyperU, wide.hyperu, (p, e - q + R(1, 3), R(rng.randrange(1, 300), 7))),
        (Hyp2F1, wide.hyp2f1, (e - q + R(1, 3), p, p + q, R(rng.randrange(-40, 7), 7))),
    ]:
        expected = wide.ln(peer(*map(exact, args), maxterms=10**5, maxprec=20_000))
        assert abs(log_of(function, *args) - expected) < 1e-20
        in_floats = RECORDS[function].floats.log(*(np.array([float(v)]) for v in args))
        assert in_floats == pytest.approx(float(expected), abs=1e-10)


@pytest.mark.parametrize("n", [R(10**4), R(10**8), R(10**13)])
def test_vast_parameters_meet_the_closed_forms(n):
    size = exact(n)
    assert abs(log_of(HyperU, n, n + 1, n / 3) + size * wide.ln(size / 3)) < 1e-9
    # Kummer's theorem.
    gammas = wide.loggamma(size * 3 / 2 + 1) + wide.loggamma(size + 1) - wide.loggamma(2 * size + 1)
    expected = gammas - wide.loggamma(size / 2 + 1)
    assert abs(log_of(Hyp2F1, 2 * n, n / 2, 3 * n / 2 + 1, R(-1)) - expected) < 1e-9
    # ₁F₁(1; n + 1; z) = n eᶻ γ(n, z)/zⁿ, which at z = -n is 1/2 + 1/8n + O(1/n²).
    assert (
        abs(wide.exp(log_of(Hyp1F1, R(1), n + 1, -n)) - 0.5 - 1 / (8 * size)) < 1 / size**2 + 1e-22
    )


def test_a_number_with_large_parameters_is_exported_as_a_float():
    value = public(HyperU(R(30001, 2), R(30003, 2), R(2)))
    assert value.is_Float and abs(value**2 * 2**30001 - 1) < 1e-40


def read(text):
    (tree,) = parse(text)
    return Scope().formula(tree)


@pytest.mark.parametrize(
    "call", [Hyp1F1(a, b, z), HyperU(a, b, z), Hyp2F1(a, b, c, z), Polylog(2, z)], ids=str
)
def test_messages_and_sympys_own_text_read_back(call):
    assert read(typed(call)) == call
    values = {a: R(1, 3), b: R(7, 5), c: R(9, 4), z: R(2, 7)}
    again = Point(values, 20)(read(str(public(call))))
    assert abs(again / Point(values, 20)(call) - 1) < 1e-18


def test_a_call_reads_within_a_formula():
    assert read("2 ₁F₁(a; a + b; -z) + U(a, b, z)") == 2 * Hyp1F1(a, a + b, -z) + HyperU(a, b, z)
    assert read(r"c\,{}_2F_1\left(a, b; c; \frac{z}{2}\right)") == c * Hyp2F1(a, b, c, z / 2)


def test_sympy_can_evaluate_a_constant():
    assert sp.N(Hyp1F1(1, 2, 3), 20) == pytest.approx((wide.exp(3) - 1) / 3, rel=1e-18)
