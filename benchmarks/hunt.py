"""Hunts for wrong answers: random models, every verb that applies, and SciPy as the judge.

    python benchmarks/hunt.py [COUNT] [FIRST SEED]

A model is a kernel with a shape parameter, carried through a map and a reparametrisation. The
judge integrates scipy.stats' own density over its quantiles, and shares no code with symprior.
"""

import inspect
import math
import random
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing import Pool
from typing import Any

import numpy as np
from scipy import stats
from scipy.optimize import brentq

import symprior

# support → (the density in Z with the shape A, its scipy.stats twin)
KERNELS: dict[str, list[tuple[str, Callable[[float], Any]]]] = {
    "positive": [
        ("Z^(A - 1) exp(-Z)/Gamma(A)", stats.gamma),
        ("A Z^(A - 1) exp(-Z^A)", stats.weibull_min),
        ("A (1 + Z)^(-A - 1)", stats.lomax),
        ("A Z^(A - 1)/(1 + Z^A)^2", stats.fisk),
        ("Z^(-A - 1) exp(-1/Z)/Gamma(A)", stats.invgamma),
        ("exp(-log(Z)^2/(2 A^2))/(Z A sqrt(2 pi))", stats.lognorm),
        ("A exp(-Z) (1 - exp(-Z))^(A - 1)", lambda a: stats.exponweib(a, 1)),
        ("2 A Z (1 + Z^2)^(-A - 1)", lambda a: stats.burr12(2, a)),
        ("exp(-(Z - A)^2/(2 A^2 Z))/sqrt(2 pi Z^3)", stats.invgauss),
    ],
    "unit": [
        ("A Z^(A - 1)", stats.powerlaw),
        ("Z^(A - 1) (1 - Z)^(3/2)/B(A, 5/2)", lambda a: stats.beta(a, 2.5)),
        ("(Z (1 - Z))^(A - 1)/B(A, A)", lambda a: stats.beta(a, a)),
    ],
    "line": [
        ("exp(-(Z - A)^2/2)/sqrt(2 pi)", stats.norm),
        ("exp(-abs(Z - A))/2", stats.laplace),
        ("A/(pi (A^2 + Z^2))", lambda a: stats.cauchy(0, a)),
        ("A exp(-Z)/(1 + exp(-Z))^(A + 1)", stats.genlogistic),
        ("exp(A Z - exp(Z))/Gamma(A)", stats.loggamma),
        ("Gamma((A + 1)/2)/(Gamma(A/2) sqrt(A pi)) * (1 + Z^2/A)^(-(A + 1)/2)", stats.t),
    ],
    "counts": [
        ("A^Z exp(-A)/Z!", stats.poisson),
        ("(Z + 1) (Z + 2)/2 * A^Z/(1 + A)^(Z + 3)", lambda a: stats.nbinom(3, 1 / (1 + a))),
        ("A^Z/(1 + A)^(Z + 1)", lambda a: stats.nbinom(1, 1 / (1 + a))),
    ],
}
# support → (Z in terms of x, |dZ/dx|, the range of x, x in terms of Z, Z in terms of x, |dZ/dx|)
MAPS: dict[str, list[tuple[Any, ...]]] = {
    "positive": [
        ("x", "1", "x > 0", lambda z: z, lambda x: x, lambda x: 1),
        ("3 x", "3", "x > 0", lambda z: z / 3, lambda x: 3 * x, lambda x: 3),
        ("x^2", "2 x", "x > 0", np.sqrt, lambda x: x**2, lambda x: 2 * x),
        ("1/x", "1/x^2", "x > 0", lambda z: 1 / z, lambda x: 1 / x, lambda x: x**-2),
        ("exp(x)", "exp(x)", "x in R", np.log, np.exp, np.exp),
        ("2 - x", "1", "x < 2", lambda z: 2 - z, lambda x: 2 - x, lambda x: 1),
        ("x/(1 - x)", "1/(1 - x)^2", "0 < x < 1", lambda z: z / (1 + z), lambda x: x / (1 - x),
            lambda x: (1 - x) ** -2),
    ],
    "unit": [
        ("x", "1", "0 < x < 1", lambda z: z, lambda x: x, lambda x: 1),
        ("exp(-x)", "exp(-x)", "x > 0", lambda z: -np.log(z), lambda x: np.exp(-x),
            lambda x: np.exp(-x)),
        ("(x + 1)/4", "1/4", "-1 < x < 3", lambda z: 4 * z - 1, lambda x: (x + 1) / 4,
            lambda x: 0.25),
        ("1/x", "1/x^2", "x > 1", lambda z: 1 / z, lambda x: 1 / x, lambda x: x**-2),
    ],
    "line": [
        ("x", "1", "x in R", lambda z: z, lambda x: x, lambda x: 1),
        ("1 - 2 x", "2", "x in R", lambda z: (1 - z) / 2, lambda x: 1 - 2 * x, lambda x: 2),
    ],
    "counts": [
        ("x", "1", "x in 0..oo", lambda z: z, lambda x: x, lambda x: 1),
        ("x - 2", "1", "x in 2..oo", lambda z: z + 2, lambda x: x - 2, lambda x: 1),
    ],
}  # fmt: skip
SHAPES = [("t", lambda t: t), ("1 + t", lambda t: 1 + t), ("2/t", lambda t: 2 / t),
          ("t^2", lambda t: t * t), ("sqrt(t)", np.sqrt),
          ("exp(t/2)", lambda t: np.exp(t / 2))]  # fmt: skip
BODIES = [("1/(1 + x^2)", lambda x: 1 / (1 + x * x)), ("exp(-abs(x))", lambda x: np.exp(-abs(x))),
          ("min(abs(x), 1)", lambda x: np.minimum(abs(x), 1)),
          ("x/(1 + abs(x))", lambda x: x / (1 + abs(x)))]  # fmt: skip
OUTER = [("(X)^2", np.square), ("abs(X - 1)", lambda x: abs(x - 1)),
    ("2 - 3 (X)", lambda x: 2 - 3 * x),
         ("exp(-(X))", lambda x: np.exp(-x)), ("1/(X)", lambda x: 1 / x),
         ("(X) (1 - (X))", lambda x: x * (1 - x))]  # fmt: skip
PRIORS = [("Gamma(3, 2)", stats.gamma(3, scale=0.5)), ("LogNormal(0, 1/2)", stats.lognorm(0.5)),
          ("Uniform(1, 2)", stats.uniform(1, 1))]  # fmt: skip


@dataclass
class Case:
    text: str
    t: float
    base: Callable[[float], Any]
    forward: Callable[[Any], Any]
    backward: Callable[[Any], Any]
    slope: Callable[[Any], Any]
    counts: bool

    def log_z(self, z: Any, t: float) -> Any:
        return self.base(t).logpmf(z) if self.counts else self.base(t).logpdf(z)

    def density(self, x: float, t: Any) -> Any:
        return np.exp(self.log_z(self.backward(x), t)) * self.slope(x)

    def mean(self, body: Callable[[Any], Any]) -> float:
        """E[body(Z)], by the midpoint rule on a fine logit grid of quantiles."""
        law = self.base(self.t)
        if self.counts:
            return float(np.sum(body(np.arange(600)) * law.pmf(np.arange(600))))
        u = 1 / (1 + np.exp(-(np.arange(-18, 18, 0.002) + 0.001)))
        return float(np.nansum(body(law.ppf(u)) * u * (1 - u)) * 0.002)


def generate(rng: random.Random) -> Case:
    support = rng.choice(["positive"] * 5 + ["unit", "unit", "line", "line", "line", "counts"])
    (kernel, twin), (shape, value) = rng.choice(KERNELS[support]), rng.choice(SHAPES)
    z, slope, span, *functions = rng.choice(MAPS[support])
    density = kernel.replace("Z", f"({z})").replace("A", f"({shape})")
    text = f"x ~ ({slope}) * ({density}); {span}; t > 0"
    return Case(
        text, rng.randint(11, 19) / 10, lambda t: twin(value(t)), *functions, support == "counts"
    )


def at(derivation: Any, **values: float) -> Any:
    function = derivation.lambdify()
    return function(**{name: values[name] for name in inspect.signature(function).parameters})


def questions(
    case: Case, rng: random.Random
) -> Iterator[tuple[str, Callable[[], Any], Callable[[], Any]]]:
    """(the call, symprior's number, the judge's number)."""
    text, t = case.text, case.t

    def information(t: float) -> float:
        here = Case(text, t, case.base, case.forward, case.backward, case.slope, case.counts)
        return here.mean(
            lambda z: ((case.log_z(z, t + 1e-6) - case.log_z(z, t - 1e-6)) / 2e-6) ** 2
        )

    def ratio() -> float:
        prior = symprior.jeffreys(text)
        return at(prior, t=t) / at(prior, t=1.05)

    yield "fisher", lambda: at(symprior.fisher(text), t=t), lambda: information(t)
    yield "jeffreys", ratio, lambda: math.sqrt(information(t) / information(1.05))
    formula, body = rng.choice(BODIES)
    yield (
        f"expect {formula}",
        lambda: at(symprior.expect(formula, text), t=t),
        lambda: case.mean(lambda z: body(case.forward(z))),
    )
    data = [round(float(case.forward(case.base(t).ppf(u))), 3) for u in (0.3, 0.55, 0.8)]
    cut = data[1] + 0.5 * case.counts
    rising = case.forward(0.6) > case.forward(0.4)
    tail = case.base(t).cdf if rising else case.base(t).sf
    yield (
        f"probability x < {cut}",
        lambda: at(symprior.probability(f"x < {cut}", text), t=t),
        lambda: tail(case.backward(cut)),
    )
    yield "propriety", lambda: at(symprior.propriety(text), t=t), lambda: 1
    if not case.counts:
        (first, f), (second, g) = rng.choice(OUTER), rng.choice([("X", lambda x: x)] * 6 + OUTER)
        mapping = "y = " + second.replace("X", first.replace("X", "x"))
        y = float(
            np.quantile(g(f(case.forward(case.base(t).ppf(np.linspace(0.01, 0.99, 99))))), 0.437)
        )

        def by_roots() -> float:
            """The density of y, as a sum over the roots of the map."""
            grid, h = (
                case.base(t).ppf(1 / (1 + np.exp(-np.linspace(-22, 22, 20001)))),
                lambda z: g(f(case.forward(np.float64(z)))) - y,  # a pole gives inf
            )
            signs = np.sign(h(grid))
            roots = [
                brentq(h, grid[k], grid[k + 1], xtol=1e-15)
                for k in np.flatnonzero(signs[:-1] * signs[1:] < 0)
            ]
            return sum(
                case.base(t).pdf(z) * 2e-7 * abs(z) / abs(h(z * (1 + 1e-7)) - h(z * (1 - 1e-7)))
                for z in roots
                if abs(h(z)) < 1e-6
            )

        yield (
            f"transform {mapping}",
            lambda: at(symprior.transform(text, mapping), y=y, t=t),
            by_roots,
        )
    name, belief = rng.choice(PRIORS)

    share = 1 / (1 + np.exp(-np.arange(-20, 20, 0.02)))
    shapes = belief.ppf(share)

    def weighted(extra: list[float]) -> float:
        return float(
            np.nansum(
                math.prod(case.density(x, shapes) for x in (*data, *extra)) * share * (1 - share)
            )
            * 0.02
        )

    def joint() -> float:
        return belief.pdf(t) * math.prod(case.density(x, t) for x in data)

    yield (
        f"posterior {name} {data}",
        lambda: at(symprior.posterior(text, f"t ~ {name}", data=data), t=t),
        lambda: joint() / weighted([]),
    )
    yield (
        f"predictive {name} {data}",
        lambda: at(symprior.predictive(text, f"t ~ {name}", data=data), x=data[0]),
        lambda: weighted(data[:1]) / weighted([]),
    )


def examine(seed: int) -> list[tuple[str, str]]:
    """A verdict for each question on one model. Every question has a finite answer."""
    rng, verdicts = random.Random(seed), []
    case = generate(rng)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        for call, answer, judge in questions(case, rng):
            try:
                got, expected = float(answer()), float(judge())
                verdict, remark = (
                    "right" if math.isclose(got, expected, rel_tol=2e-4, abs_tol=1e-7) else "wrong",
                    f"{got} for {expected}",
                )
            except (symprior.UndecidedError, symprior.CheckError) as error:
                verdict, remark = "refused", f"{type(error).__name__}: {error}"
            except (
                symprior.SympriorError
            ) as error:  # the model is sound, so any other error is a false statement
                verdict, remark = "wrong", f"{type(error).__name__}: {error}"
            except Exception as error:
                verdict, remark = "crashed", repr(error)
            verdicts.append(
                (verdict, f"seed {seed}, {call} | {case.text} | {' '.join(remark.split())[:260]}")
            )
    return verdicts


def main() -> int:
    count, first = (int(word) for word in [*sys.argv[1:], *["500", "0"][len(sys.argv) - 1 :]])
    tally: Counter[str] = Counter()
    with Pool(maxtasksperchild=20) as pool:
        for verdicts in pool.imap_unordered(examine, range(first, first + count)):
            for verdict, words in verdicts:
                tally[verdict] += 1
                if verdict != "right":
                    print(f"{verdict:8}{words}", flush=True)
    print(
        f"{count} models:",
        ", ".join(f"{tally[v]} {v}" for v in ("right", "refused", "wrong", "crashed")),
    )
    return int(bool(tally["wrong"] or tally["crashed"]))


if __name__ == "__main__":
    sys.exit(main())
