"""Fisher information: symprior beside SymPy's integrate or summation, then simplify.

    python benchmarks/information.py

Each attempt has a process of its own and 20 CPU-seconds. Both answers are held against the
variance of the score, by SciPy's quadrature.
"""

import multiprocessing
import signal
import statistics
import time
from typing import Any

import numpy as np
import sympy as sp
from scipy import integrate, special

import symprior

CAP = 20
POINT = {"a": 1.7, "b": 2.3, "c": 1.3, "m": 0.4, "p": 0.3}
RANGES = {"a": "a > 0", "b": "b > 0", "c": "c > 0", "m": "m in R", "p": "0 < p < 1"}
SUPPORTS = {
    "x > 0": (0, sp.oo),
    "x in R": (-sp.oo, sp.oo),
    "0 < x < 1": (0, 1),
    "x in 0..oo": (0, sp.oo),
    "x in 1..oo": (1, sp.oo),
}

x, a, b, c, p = sp.symbols("x a b c p", positive=True)
z, m = sp.symbols("x m", real=True)
k = sp.Symbol("x", integer=True, nonnegative=True)
u = (z - m) / b
MODELS = {
    "Poisson": (a**k * sp.exp(-a) / sp.factorial(k), "x in 0..oo"),
    "geometric": (p * (1 - p) ** k, "x in 0..oo"),
    "logarithmic": (-(p**k) / (k * sp.log(1 - p)), "x in 1..oo"),
    "normal": (sp.exp(-(u**2) / 2) / (b * sp.sqrt(2 * sp.pi)), "x in R"),
    "Cauchy": (1 / (sp.pi * b * (1 + u**2)), "x in R"),
    "logistic": (sp.exp(-u) / (b * (1 + sp.exp(-u)) ** 2), "x in R"),
    "Gumbel": (sp.exp(-u - sp.exp(-u)) / b, "x in R"),
    "Laplace": (sp.exp(-abs(z - m) / b) / (2 * b), "x in R"),
    "hyperbolic secant": (1 / (sp.pi * b * sp.cosh(u)), "x in R"),
    "Student-t": (
        sp.gamma((a + 1) / 2)
        / (sp.gamma(a / 2) * sp.sqrt(a * sp.pi) * b)
        * (1 + u**2 / a) ** (-(a + 1) / 2),
        "x in R",
    ),
    "gamma": (b**a * x ** (a - 1) * sp.exp(-b * x) / sp.gamma(a), "x > 0"),
    "lognormal": (
        sp.exp(-((sp.log(x) - m) ** 2) / (2 * b**2)) / (x * b * sp.sqrt(2 * sp.pi)),
        "x > 0",
    ),
    "Weibull": (a / b * (x / b) ** (a - 1) * sp.exp(-((x / b) ** a)), "x > 0"),
    "Frechet": (a / b * (x / b) ** (-a - 1) * sp.exp(-((x / b) ** -a)), "x > 0"),
    "generalised gamma": (
        c * x ** (a * c - 1) * sp.exp(-((x / b) ** c)) / (b ** (a * c) * sp.gamma(a)),
        "x > 0",
    ),
    "Lomax": (a / b * (1 + x / b) ** (-a - 1), "x > 0"),
    "log-logistic": (a / b * (x / b) ** (a - 1) / (1 + (x / b) ** a) ** 2, "x > 0"),
    "Burr": (a * b * x ** (a - 1) * (1 + x**a) ** (-b - 1), "x > 0"),
    "Lindley": (a**2 / (1 + a) * (1 + x) * sp.exp(-a * x), "x > 0"),
    "inverse Gaussian": (
        sp.sqrt(b / (2 * sp.pi * x**3)) * sp.exp(-b * (x - a) ** 2 / (2 * a**2 * x)),
        "x > 0",
    ),
    "beta": (
        x ** (a - 1) * (1 - x) ** (b - 1) * sp.gamma(a + b) / (sp.gamma(a) * sp.gamma(b)),
        "0 < x < 1",
    ),
    "Kumaraswamy": (a * b * x ** (a - 1) * (1 - x**a) ** (b - 1), "0 < x < 1"),
}


def symbols_of(density: sp.Expr) -> tuple[sp.Symbol, list[sp.Symbol]]:
    *parameters, variable = sorted(density.free_symbols, key=str)
    return variable, parameters


def with_symprior(density: sp.Expr, support: str) -> Any:
    ranges = [RANGES[s.name] for s in symbols_of(density)[1]]
    return symprior.fisher("; ".join([f"x ~ {density}", support, *ranges])).result


def with_sympy(density: sp.Expr, support: str) -> Any:
    variable, parameters = symbols_of(density)
    total, log = sp.summation if ".." in support else sp.integrate, sp.expand_log(sp.log(density))
    entries = {}
    for j, first in enumerate(parameters):
        for second in parameters[j:]:
            body = -log.diff(first, second) * density
            entries[first, second] = entries[second, first] = sp.simplify(
                total(body, (variable, *SUPPORTS[support]))
            )
    return sp.Matrix([[entries[first, second] for second in parameters] for first in parameters])


def truth(density: sp.Expr, support: str) -> Any:
    variable, parameters = symbols_of(density)
    values = {s: POINT[s.name] for s in parameters}
    scores = sp.Matrix([density.diff(s) / density for s in parameters])
    body = sp.lambdify(
        variable,
        (scores * scores.T * density).subs(values),
        ["scipy", {"factorial": special.factorial}],
    )
    lower, upper = map(float, SUPPORTS[support])
    with np.errstate(all="ignore"):
        if ".." in support:
            return sum(body(float(n)) for n in range(int(lower), 100))
        return integrate.quad_vec(
            lambda t: np.nan_to_num(body(np.float64(t)), posinf=0, neginf=0),
            lower,
            upper,
            epsrel=1e-9,
            points=[0.4],
        )[0]


def attempt(solver: Any, name: str, pipe: Any) -> None:
    signal.setitimer(signal.ITIMER_PROF, CAP)  # its signal ends the process
    started = time.process_time()
    try:
        found = solver(*MODELS[name])
    except (
        symprior.SympriorError,
        ArithmeticError,
        NotImplementedError,
        TypeError,
        ValueError,
        sp.PolynomialError,
    ):
        found = None
    seconds = time.process_time() - started
    signal.setitimer(signal.ITIMER_PROF, 0)
    found = (
        None if found is None else sp.Matrix(found if isinstance(found, sp.MatrixBase) else [found])
    )
    if found is not None:
        found = found.subs(
            {s: sp.Rational(str(POINT[s.name])) for s in found.free_symbols if s.name in POINT}
        )
    if found is None or found.has(sp.Integral, sp.Sum):
        pipe.send(("unsolved", seconds))
    else:
        right = np.allclose(
            np.array(found.evalf(), complex), truth(*MODELS[name]), rtol=1e-5, atol=1e-7
        )
        pipe.send(("solved" if right else "wrong", seconds))


def measure(solver: Any, name: str) -> tuple[str, float]:
    reader, writer = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(
        target=attempt, args=(solver, name, writer)
    )
    process.start()
    process.join()
    return reader.recv() if reader.poll() else ("unsolved", CAP)


def main() -> None:
    symprior.fisher  # noqa: B018 - imported before any clock starts
    results: dict[str, list[tuple[str, float]]] = {"symprior": [], "SymPy": []}
    for name in MODELS:
        for found, solver in zip(results.values(), (with_symprior, with_sympy), strict=True):
            found.append(measure(solver, name))
        print(
            f"{name:20}"
            + "".join(f"{found[-1][0]:>10}{found[-1][1]:7.2f} s" for found in results.values()),
            flush=True,
        )
    for tool, found in results.items():
        verdicts, seconds = zip(*found, strict=True)
        print(f"{tool}: {verdicts.count('solved')} of {len(found)} solved, "
              f"{verdicts.count('wrong')} wrong, "
              f"{sum(seconds):.1f} s in all, median {statistics.median(seconds):.2f} s, worst "
              f"{max(seconds):.2f} s")  # fmt: skip


if __name__ == "__main__":
    main()
