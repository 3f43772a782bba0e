"""Hierarchical models: the time of `gibbs`, its cost in the data, and its families beside JAGS.

Times are CPU seconds in a warm process, with the check on. JAGS (Debian's `jags`) compiles each
model for a small data set, and lists its samplers. Each node that it draws from a conjugate
conditional must have a named family here. Without JAGS that column is left out.
"""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from symprior import conditional, gibbs


class Example(NamedTuple):
    text: str
    bugs: str  # the same model, for JAGS
    data: str
    start: str = ""


_Y = "y <- c(1, 0, 3, 2, 1, 4)\nn <- 6\n"
_TABLE = "y <- structure(c(1, 0, 3, 2, 1, 4), .Dim=c(3, 2))\nn <- 3\nJ <- 2\n"
EXAMPLES = {
    "eight schools": Example(
        "y[j] ~ Normal(theta[j], s[j]); theta[j] ~ Normal(mu, tau); j in 1..J; (mu, tau) ~ 1",
        "for (j in 1:n) { y[j] ~ dnorm(theta[j], 1); theta[j] ~ dnorm(mu, 1/tau^2) }"
        "mu ~ dnorm(0, 1e-9); tau ~ dunif(0, 1000)",
        _Y,
    ),
    "Poisson-gamma rates": Example(
        "y[i] ~ Poisson(theta[i] t[i]); t[i] > 0; theta[i] ~ Gamma(a, b); i in 1..n; "
        "a ~ Exponential(1); b ~ Gamma(0.1, 1)",
        "for (i in 1:n) { y[i] ~ dpois(theta[i] * i); theta[i] ~ dgamma(a, b) }"
        "a ~ dexp(1); b ~ dgamma(0.1, 1)",
        _Y,
    ),
    "one-way effects": Example(
        "y[i, j] ~ Normal(theta[j], precision=u); theta[j] ~ Normal(mu, precision=v); i in 1..n; "
        "j in 1..J; mu ~ Normal(0, 100); u ~ Gamma(0.5, 0.2); v ~ Gamma(1, 2)",
        "for (j in 1:J) { for (i in 1:n) { y[i, j] ~ dnorm(theta[j], u) } theta[j] ~ dnorm(mu, v) }"
        "mu ~ dnorm(0, 1e-4); u ~ dgamma(0.5, 0.2); v ~ dgamma(1, 2)",
        _TABLE,
    ),
    "a group index": Example(
        "y[i] ~ Normal(theta[g[i]], precision=u); theta[j] ~ Normal(mu, precision=v); i in 1..n; "
        "j in 1..J; mu ~ Flat; u ~ Gamma(0.5, 0.2); v ~ Gamma(1, 2)",
        "for (i in 1:n) { y[i] ~ dnorm(theta[g[i]], u) } for (j in 1:2) { theta[j] ~ dnorm(mu, v) }"
        "mu ~ dnorm(0, 1e-9); u ~ dgamma(0.5, 0.2); v ~ dgamma(1, 2)",
        f"{_Y}g <- c(1, 1, 2, 2, 2, 2)\n",
    ),
    "growth curves": Example(
        "y[i, j] ~ Normal(alpha[i] + beta[i] (x[j] - xbar), precision=tau); i in 1..n; j in 1..J; "
        "alpha[i] ~ Normal(a, precision=u); beta[i] ~ Normal(b, precision=v); a ~ Normal(0, 1000); "
        "b ~ Normal(0, 1000); tau ~ Gamma(0.01, 0.01); u ~ Gamma(0.01, 0.01); "
        "v ~ Gamma(0.01, 0.01)",
        "for (i in 1:n) { for (j in 1:J) { y[i, j] ~ dnorm(alpha[i] + beta[i] * (j - 1.5), tau) }"
        "alpha[i] ~ dnorm(a, u); beta[i] ~ dnorm(b, v) } a ~ dnorm(0, 1e-6); b ~ dnorm(0, 1e-6);"
        "tau ~ dgamma(0.01, 0.01); u ~ dgamma(0.01, 0.01); v ~ dgamma(0.01, 0.01)",
        _TABLE,
    ),
    "beta-binomial": Example(
        "y[j] ~ Binomial(m[j], p[j]); p[j] ~ Beta(a, b); j in 1..J; (a, b) ~ (a + b)^(-5/2)",
        "for (j in 1:n) { y[j] ~ dbin(p[j], 5); p[j] ~ dbeta(a, b) } a ~ dexp(1); b ~ dexp(1)",
        _Y,
    ),
    "a finite mixture": Example(
        "z[i] ~ Categorical(w1, w2, w3); y[i] ~ Normal(mu[z[i]], precision=t[z[i]]); i in 1..n; "
        "k in 1..3; mu[k] ~ Normal(0, 10); t[k] ~ Gamma(2, 1); (w1, w2, w3) ~ Dirichlet(1, 1, 1)",
        "for (i in 1:n) { z[i] ~ dcat(w); y[i] ~ dnorm(mu[z[i]], t[z[i]]) } w ~ ddirch(c(1, 1, 1));"
        "for (k in 1:3) { mu[k] ~ dnorm(0, 0.01); t[k] ~ dgamma(2, 1) }",
        _Y,
    ),
    "a change point": Example(
        "y[i] ~ Poisson(Piecewise((a, i <= k), (b, True))); i in 1..n; k ~ DiscreteUniform(1, n); "
        "a ~ Gamma(2, 1); b ~ Gamma(2, 1)",
        "for (i in 1:n) { y[i] ~ dpois(r[1 + (i > k)]) } k ~ dcat(rep(1, n));"
        "r[1] <- a; r[2] <- b; a ~ dgamma(2, 1); b ~ dgamma(2, 1)",
        _Y,
    ),
    "Student-t scales": Example(
        "y[i] ~ Normal(mu, precision=t w[i]); w[i] ~ Gamma(nu/2, nu/2); i in 1..n; "
        "mu ~ Normal(0, 10); t ~ Gamma(1, 1)",
        "for (i in 1:n) { y[i] ~ dnorm(mu, t * w[i]); w[i] ~ dgamma(2, 2) }"
        "mu ~ dnorm(0, 0.01); t ~ dgamma(1, 1)",
        _Y,
    ),
    "horseshoe": Example(
        "y[j] ~ Normal(beta[j], 1); beta[j] ~ Normal(0, precision=l[j] t); j in 1..J; "
        "l[j] ~ Gamma(1/2, v[j]); v[j] ~ Gamma(1/2, 1); t ~ Gamma(1/2, xi); xi ~ Gamma(1/2, 1)",
        "for (j in 1:n) { y[j] ~ dnorm(beta[j], 1); beta[j] ~ dnorm(0, l[j] * t);"
        "l[j] ~ dgamma(0.5, v[j]); v[j] ~ dgamma(0.5, 1) } t ~ dgamma(0.5, xi);"
        "xi ~ dgamma(0.5, 1)",
        _Y,
    ),
    "probit": Example(
        "z[i] ~ Normal(a + b x[i], 1); y[i] ~ Bernoulli(z[i] > 0); i in 1..n; a ~ Normal(0, 10); "
        "b ~ Normal(0, 10)",
        "for (i in 1:n) { z[i] ~ dnorm(a + b * i, 1); y[i] ~ dinterval(z[i], 0) }"
        "a ~ dnorm(0, 0.01); b ~ dnorm(0, 0.01)",
        "y <- c(1, 0, 1)\nn <- 3\n",
        "z <- c(1, -1, 1)\n",
    ),
    "a binomial's size": Example(
        "y ~ Binomial(N, p); N ~ Poisson(r); p ~ Beta(2, 2); r ~ Gamma(5, 1)",
        "y ~ dbin(p, N); N ~ dpois(r); p ~ dbeta(2, 2); r ~ dgamma(5, 1)",
        "y <- 3\n",
        "N <- 5\n",
    ),
}
_CONJUGATE = ("Conjugate", "Shifted", "TruncatedGamma")


def conjugate_in_jags(example: Example) -> set[str]:
    script = 'model in "m"\ndata in "d"\ncompile\nparameters in "s"\ninitialize\nsamplers to "o"\n'
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {"m": f"model {{ {example.bugs} }}", "d": example.data, "run": script}
        files["s"] = f'.RNG.name <- "base::Wichmann-Hill"\n{example.start}'
        for file, text in files.items():
            (folder / file).write_text(text)
        subprocess.run(["jags", "run"], cwd=folder, capture_output=True, check=True)
        rows = [line.split("\t") for line in (folder / "o").read_text().splitlines()]
    return {node.partition("[")[0] for _, kind, node in rows if any(w in kind for w in _CONJUGATE)}


def timed(work):
    started = time.process_time()
    result = work()
    return result, time.process_time() - started


def beside_jags() -> None:
    gibbs(EXAMPLES["horseshoe"].text, observed="y")
    print(f"{'model':22}{'gibbs':>7}{'named':>8}{'conjugate in JAGS':>19}  unnamed here")
    for title, example in EXAMPLES.items():
        sampler, seconds = timed(lambda text=example.text: gibbs(text, observed="y"))
        laws = sampler.quantities
        named = {key.split(",")[0].rstrip("1") for key, law in laws.items() if law.name}
        row = f"{title:22}{seconds:6.1f}s{len(named):5}/{len(laws)}"
        if shutil.which("jags"):
            conjugate = conjugate_in_jags(example)
            row += f"{len(conjugate):19}  {', '.join(sorted(conjugate - named)) or 'none'}"
        print(row)


def in_the_data() -> None:
    laws = gibbs(EXAMPLES["a group index"].text, observed="y").quantities
    collapsed = conditional("tau | y", EXAMPLES["eight schools"].text).distribution
    print(f"\n{'groups, of 5 observations':34}{'1e4':>8}{'1e5':>8}")
    rows: dict[str, list[float]] = {}
    for groups in (100, 10**4, 10**5):
        rng = np.random.default_rng(0)
        theta = rng.normal(0, 2, groups)
        g = rng.integers(1, groups + 1, 5 * groups)
        state = {"y": rng.normal(theta[g - 1]), "g": g, "theta": theta, "mu": 0, "u": 1, "v": 0.25}
        s = rng.uniform(1, 2, groups)
        schools = {"y": rng.normal(theta, s), "s": s}
        jobs = {
            "a draw of every effect": lambda v=state: laws["theta"].sample(**v),
            "the density of one effect": lambda v=state: laws["theta"].pdf(0, j=1, **v),
            "the density of the precision": lambda v=state: laws["u"].pdf(1, **v),
            "the mean of tau | y": lambda v=schools: collapsed.mean(**v),
        }
        for title, job in jobs.items():
            rows.setdefault(title, []).append(timed(job)[1])
    for title, (_, small, large) in rows.items():
        print(f"{title:34}{small:7.3f}s{large:7.3f}s")


if __name__ == "__main__":
    beside_jags()
    in_the_data()
