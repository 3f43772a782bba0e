import random

from symprior import (
    NotationError,
    identity,
)
from symprior.verbs.common.arguments import read


def test_integrals_and_sums_in_latex():
    assert identity(r"\int_0^\infty x^{a-1} e^{-x}\,dx = \Gamma(a); a > 0").result
    assert not identity(r"\sum_{k=1}^{n} \binom{n}{k} = 2^n, n = 1, 2, \dots").result


COMMANDS = r"\frac \sqrt \left( \right) \left| \text \mathrm \begin{cases} \end{cases} \\ \sim"
SIGNS = r"\binom \choose \int \sum \dots \bar \chi \mid { } { } ^ _ & $ , ; = < 1 2 x a \alpha iid"
PIECES = f"{COMMANDS} {SIGNS}".split()


def test_mangled_latex_is_read_or_refused_as_notation():
    rng, outcomes = random.Random(0), set()
    whole = r"f ( x \mid a ) = \frac { a } { \sqrt { x } } e ^ { - a x } , \quad x > 0 , a > 0"
    for _ in range(600):
        words = whole.split()
        for _ in range(rng.randint(1, 3)):
            k = rng.randrange(len(words))
            words[k : k + rng.randint(0, 1)] = [rng.choice(PIECES)] * rng.randint(0, 1)
        try:
            outcomes.add(len(read(" ".join(words)).models))
        except NotationError:
            outcomes.add("refused")
    assert outcomes == {1, "refused"}
