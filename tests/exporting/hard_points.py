"""Densities at points where a formula, taken as it reads, would overflow, cancel or be 0/0.

Each judge is the logarithm in mpmath, from the definition.
"""

from dataclasses import dataclass
from functools import cache

import mpmath
from mpmath import exp, gammainc, log, loggamma, mpf, ncdf, npdf, pi, sqrt

from symprior import conditional, jeffreys, marginal, pc_prior, posterior, predictive, transform

_DIGITS = 150
YEARS = [2000, 2001, 2002]
TIMES = [[1, 1.7e9 + 60 * i] for i in range(6)]
HEIGHTS = [1.1, 1.9, 3.2, 3.8, 5.3, 5.9]


@dataclass(frozen=True)
class Hard:
    derive: object
    judge: object
    points: list
    moved: int | None  # the argument in which the slope is tested
    tolerance: float = 1e-8

    def at(self, point, step=0):
        """A hair's breadth from the point, for the limit where that is 0/0."""
        with mpmath.workdps(_DIGITS):
            numbers = [_precise(x) for x in point]
            if self.moved is not None:
                numbers[self.moved] += mpf(10) ** -30 + step
            return self.judge(*numbers)

    def slope(self, point):
        """Across a kink it is the mean of the two sides."""
        with mpmath.workdps(_DIGITS):
            step = mpf(10) ** -12
            return float((self.at(point, step) - self.at(point, -step)) / (2 * step))


def _precise(x):
    return [_precise(entry) for entry in x] if isinstance(x, list) else mpf(x)


def of(verb, *texts, **options):
    return lambda: verb(*texts, check=False, **options)


def law(text):
    return of(transform, f"x ~ {text}", "y = x")


def normal_mass(a, b):
    return ncdf(b) - ncdf(a) if a < 0 else ncdf(-a) - ncdf(-b)


def poisson(y, r):
    return r**y * exp(-r) / mpmath.factorial(y)


def beta_mixture(p):
    shapes = [(10, 20), (20, 10)]
    heights = sum(p ** (a + 539) * (1 - p) ** (b + 659) for a, b in shapes)
    return log(heights / sum(mpmath.beta(a + 540, b + 660) for a, b in shapes))


def two_normals(a, b, y, w, s, n):
    """Without the factors that are free of a and b."""
    terms = (log(w * npdf(v, a, s) + (1 - w) * npdf(v, b, s)) - log(npdf(v, 0, s)) for v in y)
    return sum(terms) - (a**2 + b**2) / 20000


def component(z, w1, w2, y, mu, i):
    heights = [w * npdf(y[int(i) - 1], m) for w, m in zip((w1, w2, 1 - w1 - w2), mu, strict=True)]
    return log(heights[int(z) - 1] / sum(heights))


def log_linear(a, b, x, n):
    moments = [sum(v**k * exp(a + b * v) for v in x) for k in range(3)]
    return log(moments[0] * moments[2] - moments[1] ** 2) / 2


def penalised(divergence, sides):
    def judge(x, *others):
        *given, rate = others

        def distance(t):
            return sqrt(2 * divergence(t, *given))

        step = mpf(10) ** -40
        slope = (distance(x + step) - distance(x - step)) / (2 * step)
        return log(rate * abs(slope) / sides) - rate * distance(x)

    return judge


def from_exponential(k):
    return log(k) - mpmath.euler * (1 - 1 / k) + mpmath.gamma(1 + 1 / k) - 1


def from_uniform(k):
    return k * mpmath.besseli(1, k) / mpmath.besseli(0, k) - log(mpmath.besseli(0, k))


def extreme_value(y, mu, sigma, xi):
    t = (1 + xi * (y - mu) / sigma) ** (-1 / xi)
    return (1 + xi) * log(t) - t - log(sigma)


def variance_gamma(y, a, b):
    z, v = sqrt(2 * b) * (abs(y) + mpf(10) ** -40), a - 0.5
    return log(sqrt(2 * b / pi) * (z / 2) ** v * mpmath.besselk(v, z)) - loggamma(a)


def thinned(y, r, a, b):
    ratio = mpmath.beta(a + y, b) / mpmath.beta(a, b)
    return log(poisson(y, r) * exp(r) * ratio * mpmath.hyp1f1(a + y, a + b + y, -r))


def cut_gamma(y, a, b, lower, upper):
    mass = gammainc(a, b * lower) - gammainc(a, b * upper)
    if b * upper < a:
        mass = gammainc(a, 0, b * upper) - gammainc(a, 0, b * lower)
    return log(b**a * y ** (a - 1) * exp(-b * y) / mass)


def normal_laplace(y, b):
    halves = exp(y / b) * ncdf(-y - 1 / b) + exp(-y / b) * ncdf(y - 1 / b)
    return log(halves / (2 * b)) + 1 / (2 * b**2)


def hazard_information(m):
    hazard = npdf(m) / ncdf(m)
    return log(2 * pi * (1 - hazard * (m + hazard))) / 2


def linear_model(beta, sigma, y, x):
    x, y = mpmath.matrix(x), mpmath.matrix(y)
    half = mpf(x.rows - x.cols) / 2
    rss = mpmath.norm(y - x * (x.T * x) ** -1 * x.T * y) ** 2
    evidence = loggamma(half) - half * log(pi * rss) - log(4 * mpmath.det(x.T * x)) / 2
    return sum(log(npdf(e, 0, sigma)) for e in y - x * mpmath.matrix(beta)) - log(sigma) - evidence


def conjugate_model(beta, y, x, sigma, m, v):
    x, y, m, v = map(mpmath.matrix, (x, y, m, v))
    precision = x.T * x / sigma**2 + v**-1
    gap = mpmath.matrix(beta) - precision**-1 * (x.T * y / sigma**2 + v**-1 * m)
    return log(mpmath.det(precision / (2 * pi))) / 2 - (gap.T * precision * gap)[0] / 2


def is_present(z, w, y, r):
    chances = ((1 - w) * (y == 0), w * poisson(y, r))
    return log(chances[int(z)] / sum(chances))


def robust_beta(p, y, n, a, b):
    kernels = [(0.8, a, b), (0.2, 1, 1)]
    prior = sum(w * p ** (c - 1) * (1 - p) ** (d - 1) / mpmath.beta(c, d) for w, c, d in kernels)
    mass = sum(w * mpmath.beta(c + y, d + n - y) / mpmath.beta(c, d) for w, c, d in kernels)
    return log(prior * p**y * (1 - p) ** (n - y) / mass)


def gamma_or_normal(y, w, a, b, m, s):
    gamma = b**a * y ** (a - 1) * exp(-b * y - loggamma(a)) if y > 0 else 0
    return log(w * gamma + (1 - w) * npdf(y, m, s))


def poisson_or_binomial(y, w, r, n, p):
    binomial = mpmath.binomial(n, y) * p**y * (1 - p) ** (n - y)
    return log(w * poisson(y, r) + (1 - w) * binomial)


def two_laplaces(y, s, b):
    b += mpf(10) ** -30
    return log((b * exp(-abs(y) / b) - s * exp(-abs(y) / s)) / (2 * (b**2 - s**2)))


def uniform_precision(y):
    return log(gammainc(1.5, y**2 / 2, y**2) * 2 / (sqrt(pi) * abs(y) ** 3))


def uniform_scale(y):
    y += mpf(10) ** -30
    return log(mpmath.e1(y / 2) - mpmath.e1(y))


def kumaraswamy_logit(z, a, b):
    x = 1 / (1 + exp(-z))
    return log(a * b * x**a * (1 - x**a) ** (b - 1) * (1 - x))


HARD = {
    "occupancy": Hard(
        of(conditional, "z", "z ~ Bernoulli(w); y ~ Poisson(z r); r > 0"),
        is_present,
        [(1, 0.5, 0, 2), (0, 0.5, 0, 2), (1, 0.5, 3, 2)],
        3,
    ),
    "all_successes": Hard(
        of(posterior, "y ~ Binomial(n, p)", "p ~ 0.8 Beta(a, b) + 0.2 Beta(1, 1)"),
        robust_beta,
        [(0.9, 10, 10, 6, 14), (0.1, 0, 10, 6, 14)],
        0,
    ),
    "two_supports": Hard(
        of(marginal, "y", "y ~ w Gamma(a, b) + (1 - w) Normal(m, s)"),
        gamma_or_normal,
        [(100, 0.5, 200, 2, 0, 1), (-1.5, 0.5, 2.5, 2, 0, 1)],
        1,
    ),
    "two_counts": Hard(
        of(marginal, "y", "y ~ w Poisson(r) + (1 - w) Binomial(n, p)"),
        poisson_or_binomial,
        [(3, 0.5, 2, 200, 0.1), (5, 0.5, 2, 3, 0.1)],
        1,
    ),
    "equal_scales": Hard(
        of(predictive, "y ~ Laplace(m, s)", "m ~ Laplace(0, b)"),
        two_laplaces,
        [(0.01, 0.9, 0.9), (0.5, 1, 2)],
        0,
    ),
    "three_equal_rates": Hard(
        of(
            transform, "x ~ Exponential(a); y ~ Exponential(b); w ~ Exponential(c)", "z = x + y + w"
        ),
        lambda z, a, b, c: log(
            a * b * c * mpmath.quad(lambda t: t * exp(-a * t - b * (z - t)), [0, z])
        ),  # for a = c
        [(0.3, 1, 5, 1), (2, 0.5, 0.5, 0.5)],
        None,
    ),
    "left_tail": Hard(
        of(predictive, "y ~ Normal(0, precision=t)", "t ~ Uniform(1, 2)"),
        uniform_precision,
        [(-8,), (-10,), (10,)],
        0,
    ),
    "two_poles": Hard(
        of(predictive, "y ~ Exponential(scale=s)", "s ~ Uniform(1, 2)"),
        uniform_scale,
        [(0,), (1,), (1600,)],
        None,
    ),
    "fisher_z": Hard(
        of(transform, "r ~ Uniform(-1, 1)", "z = atanh(r)"),
        lambda z: log(mpmath.sech(z) ** 2 / 2),
        [(20,), (-40,), (0.3,)],
        0,
    ),
    "far_logit": Hard(
        of(transform, "x ~ Kumaraswamy(a, b)", "z = logit(x)"),
        kumaraswamy_logit,
        [(40, 2, 0.5), (-3, 2, 0.5)],
        0,
    ),
    "far_cloglog": Hard(
        of(jeffreys, "y ~ Bernoulli(1 - exp(-exp(t)))"),
        lambda t: t - log(pi * sqrt(mpmath.expm1(exp(t)))),
        [(-800,), (1,)],
        None,
    ),
    "large_constant": Hard(
        of(posterior, "y ~ Binomial(1200, p)", "p ~ 0.5 Beta(10,20) + 0.5 Beta(20,10)", data=[540]),
        beta_mixture,
        [(0.45,), (0.1,)],
        0,
    ),
    "cut_normal": Hard(
        law("Truncated(Normal(mu, sigma), lower=a, upper=b)"),
        lambda y, m, s, a, b: log(npdf(y, m, s) / normal_mass((a - m) / s, (b - m) / s)),
        [(0.05, -0.8, 0.1, 0, 1), (0, -9, 0.1, 0, 1), (1, 9, 0.1, 0, 1), (0.2, 0.5, 1, 0, 1)],
        1,
    ),
    "cut_gamma": Hard(
        law("Truncated(Gamma(a, b), lower=1, upper=2)"),
        lambda y, a, b: cut_gamma(y, a, b, 1, 2),
        [(1.5, 3, 2), (1.01, 2.5, 800), (1.99, 400, 3), (1.5, 900, 500)],
        1,
    ),
    "cut_beta": Hard(
        law("Truncated(Beta(a, b), lower=0.5)"),
        lambda y, a, b: log(y ** (a - 1) * (1 - y) ** (b - 1) / mpmath.betainc(b, a, 0, 0.5)),
        [(0.51, 10, 1200), (0.5, 3, 2)],
        1,
    ),
    "two_normals": Hard(
        of(
            posterior,
            "y[i] ~ w Normal(a, s) + (1 - w) Normal(b, s); i in 1..n",
            "a ~ Normal(0, 100); b ~ Normal(0, 100)",
        ),
        two_normals,
        [(165, 178, [160, 170, 182], 0.5, 5, 3), (170, 170, [160, 182], 0.5, 5, 2)],
        0,
    ),
    "component": Hard(
        of(
            conditional,
            "z[i]",
            "z[i] ~ Categorical(w1, w2, w3); y[i] ~ Normal(mu[z[i]], 1); k in 1..3; "
            "mu[k] ~ Normal(0, 10); i in 1..n",
        ),
        component,
        [(z, 0.2, 0.3, [45, 2], [0, 1, 2], 1) for z in (1, 3)],
        1,
    ),
    "two_waits": Hard(
        of(transform, "x ~ Exponential(a); y ~ Exponential(b)", "s = x + y"),
        lambda s, a, b: log(a * b * (exp(-a * s) - exp(-b * s)) / (b - a)),
        [(80, 10, 1), (80, 1, 10), (1, 2, 2), (1, 2, 2 + 1e-13)],
        1,
    ),
    "three_waits": Hard(
        of(transform, "x ~ Exponential(a); y ~ Gamma(2, b)", "s = x + y"),
        lambda s, a, b: log(
            a * b**2 * (exp(-a * s) - exp(-b * s) * (1 + (b - a) * s)) / (b - a) ** 2
        ),
        [(80, 10, 1), (1, 2, 2)],
        1,
    ),
    "at_least_five": Hard(
        law("Censored(Poisson(r), upper=5)"),
        lambda y, r: log(1 - sum(poisson(k, r) for k in range(5))),
        [(5, 720), (5, 0.001)],
        1,
    ),
    "never_zero": Hard(
        of(jeffreys, "y ~ Truncated(Poisson(r), lower=1)"),
        lambda r: log((1 - exp(-r) * (1 + r)) / (r * (1 - exp(-r)) ** 2)) / 2,
        [(720,), (1e-6,)],
        0,
    ),
    "log_linear": Hard(
        of(jeffreys, "y[i] ~ Poisson(exp(a + b x[i])); i in 1..n"),
        log_linear,
        [(-400, 0.2, YEARS, 3), (0, 0, [1.7e9, 1.7e9 + 1, 1.7e9 + 3], 3), (0, 2, [20, 40, 70], 3)],
        0,
    ),
    "weibull_base": Hard(
        of(pc_prior, "x ~ Weibull(shape=k, scale=1)", "k = 1"),
        penalised(from_exponential, 2),
        [(1, 2), (1.000001, 2), (0.3, 2)],
        0,
    ),
    "base_at_an_end": Hard(
        of(pc_prior, "x ~ VonMises(0, kappa)", "kappa = 0"),
        penalised(from_uniform, 1),
        [(1e-8, 2), (0.09, 2), (3, 2)],
        0,
    ),
    "any_base": Hard(
        of(pc_prior, "x ~ Exponential(r)", "r = c; c > 0"),
        penalised(lambda r, c: log(r / c) + c / r - 1, 2),
        [(3, 3, 2), (3.000001, 3, 2)],
        0,
    ),
    "pareto_shape": Hard(
        law("GPD(0, sigma, xi)"),
        lambda y, s, xi: -log(s) - (1 + 1 / xi) * log(1 + xi * y / s),
        [(3, 2, 5.6e-17), (3, 2, 0), (0, 2, 0.2), (3, 2, -0.5)],
        2,
    ),
    "extreme_shape": Hard(
        law("GEV(mu, sigma, xi)"), extreme_value, [(1, 0, 2, 1e-12), (1, 0, 2, 0), (1, 0, 2, 1)], 3
    ),
    "variance_gamma": Hard(
        of(marginal, "y", "y ~ Normal(0, var=v); v ~ Gamma(a, b)"),
        variance_gamma,
        [(0, 2, 1), (0.1, 150, 1), (1e-6, 0.5, 1), (900, 2, 1)],
        1,
    ),
    "thinned": Hard(
        of(marginal, "y", "y ~ Poisson(r p); p ~ Beta(a, b); r > 0"),
        thinned,
        [(500, 1000, 2, 2), (0, 3, 0.001, 0.5)],
        2,
    ),
    "mixed_counts": Hard(
        of(predictive, "y ~ Poisson(r)", "r ~ InverseGamma(a, b)"),
        lambda y, a, b: (
            log(2 * b ** ((a + y) / 2) * mpmath.besselk(y - a, 2 * sqrt(b)))
            - loggamma(a)
            - loggamma(y + 1)
        ),
        [(210, 3.5, 4)],
        1,
    ),
    "normal_product": Hard(
        of(transform, "x ~ Normal(0, 1); y ~ Normal(0, 1)", "z = x y"),
        lambda z: log(mpmath.besselk(0, abs(z)) / pi),
        [(800,), (-0.01,)],
        0,
    ),
    "count_difference": Hard(
        of(transform, "x ~ Poisson(a); y ~ Poisson(b)", "d = x - y"),
        lambda d, a, b: log((a / b) ** (d / 2) * mpmath.besseli(abs(d), 2 * sqrt(a * b))) - a - b,
        [(-3, 2, 5), (0, 2, 5), (250, 1, 2)],
        1,
    ),
    "gauss": Hard(
        law("x^(a-1) (1-x)^(b-1) (1 + c x)^(-d); 0 < x < 1; a > 0; b > 0; c > 0; d > 0"),
        lambda y, a, b, c, d: log(
            y ** (a - 1)
            * (1 - y) ** (b - 1)
            / ((1 + c * y) ** d * mpmath.beta(a, b) * mpmath.hyp2f1(d, a, a + b, -c))
        ),
        [(0.3, 0.5, 2, 3, 1.5), (0.05, 900, 40, 12, 2000)],
        4,
    ),
    "hazard": Hard(
        of(jeffreys, "x ~ Truncated(Normal(mu, 1), lower=0)"),
        hazard_information,
        [(-10,), (-300,), (0,)],
        0,
    ),
    "normal_laplace": Hard(
        of(marginal, "y", "y ~ Normal(m, 1); m ~ Laplace(0, b)"), normal_laplace, [(0, 0.01)], 1
    ),
    "longest_wait": Hard(
        of(transform, "x[i] ~ Exponential(r); i in 1..n", "m = max(x[i])"),
        lambda m, r, n: (
            log(n * r * (1 - exp(-r * m)) ** (n - 1)) - r * m if n % 1 == 0 else -mpmath.inf
        ),
        [(0, 1, 1), (1, 1, 2.5)],
        None,
    ),
    "timestamps": Hard(
        of(posterior, "y ~ Normal(X beta, sigma); X in R^(n x k)", "(beta, sigma) ~ 1/sigma"),
        linear_model,
        [([1 - 1.7e9 / 60, 1 / 60], 0.2, HEIGHTS, TIMES)],
        1,
        tolerance=1e-6,
    ),
    "conjugate": Hard(
        of(
            posterior,
            "y ~ Normal(X beta, sigma); X in R^(n x k)",
            "beta ~ MultivariateNormal(m, V)",
        ),
        conjugate_model,
        [([1, 0.5], HEIGHTS, [[1, i] for i in range(6)], 0.7, [0, 1], [[2, 0.5], [0.5, 1]])],
        3,
    ),
}


@cache
def derived_hard(name):
    return HARD[name].derive()
