from itertools import islice

import sympy as sp
from sympy import S

from symprior.core.domain import Domain
from symprior.core.nodes import Largest, Total
from symprior.core.ranges import Range
from symprior.core.symbols import Index, Indexed, symbol
from symprior.evaluation.points.draws import admits
from symprior.evaluation.points.probes import probes
from symprior.evaluation.precise.point import Point

a, b, n, s, x, top = map(symbol, ["a", "b", "n", "s", "x", "top"])
i = Index("i")
y = Indexed("y", i)
POSITIVE = Range(S.Zero)


def first(count, *args, **options):
    return list(islice(probes(*args, **options), count))


def test_points_are_distinct_seeded_and_admitted():
    domain = Domain({a: POSITIVE, x: Range(-a, a, False, True), n: Range(S.One, integer=True)})
    points = first(300, domain, x * n, a + n > 3)
    assert points == first(300, domain, x * n, a + n > 3)
    assert points != first(300, domain, x * n, a + n > 3, seed=1)
    assert len({tuple(p.values()) for p in points}) == 300
    assert all(-p[a] <= p[x] < p[a] and p[n].is_Integer and p[a] + p[n] > 3 for p in points)


def test_the_first_two_dozen_are_a_mix():
    domain = Domain({s: POSITIVE, a: Range(S.Zero, S.One, False, True), b: Range()})
    for seed in range(5):
        points = first(24, domain, sp.exp(-365 / s) + a * b, seed=seed)
        sizes = [[abs(float(v)) for v in p.values()] for p in points]
        assert sum(max(size) < 5 for size in sizes) >= 12
        assert any(0 < v < 0.01 or v > 1000 for size in sizes for v in size)
        assert any(365 in size for size in sizes)
        assert any(p[a] == 0 for p in points)


def test_every_awkward_kind_comes():
    points = first(200, Domain({a: POSITIVE, b: Range()}), a + b, numbers=[365])
    values = {p[a] for p in points}
    assert {365, sp.Rational(1, 365), 1, 2} <= values
    assert any(0 < abs(v - 365) < 60 for v in values)
    assert min(values) < 1e-11 and max(values) > 1e12
    assert {0, -365} <= {p[b] for p in points}
    assert any(p[a] == p[b] for p in points)


def test_atoms_and_irrational_ends():
    domain = Domain({x: Range(S.Zero, sp.pi / 2, False, False, True, (sp.Rational(1, 7),))})
    assert {sp.pi / 2, sp.Rational(1, 7)} <= {p[x] for p in first(24, domain, x)}


def test_a_finite_domain_is_exhausted():
    domain = Domain({n: Range(S.One, S(3), True), x: Range(S.Zero, n, True)})
    assert len(list(probes(domain, x))) == 2 + 3 + 4
    assert list(probes(domain, S.One)) == [{}]
    assert not list(probes(domain, x, x > 3))


def test_given_values_are_kept():
    domain = Domain({a: POSITIVE, x: Range(S.Zero, a)})
    assert all(p[a] == 7 and 0 < p[x] < 7 for p in first(30, domain, x, given={a: S(7)}))


def test_samples_are_small_and_statistics_are_their_definitions():
    ranges = {n: Range(S.One, integer=True), y: POSITIVE, top: POSITIVE, a: Range(top)}
    domain = Domain({**ranges, i: Range(S.One, n, integer=True)}, definitions={top: Largest(y, n)})
    points = first(60, domain, a + Total(y, n))
    assert {1, 8} <= {p[n] for p in points} <= set(range(1, 9))
    for p in points:
        assert len(p[y]) == p[n] and min(p[y]) > 0 and p[top] == Largest(y, n)
        assert admits(domain, p) and Point(p, 30)(a) > Point(p, 30)(max(p[y]))
