import numpy as np
import pytest

from symprior import (
    NotationError,
    expect,
    posterior,
    propriety,
)
from tests.notation.helpers import params


@pytest.mark.parametrize(
    "model",
    [
        "y_i ~ Poisson(λ), i = 1,...,n",
        "y_j ~ Poisson(lambda) for j = 1:J",
        "y_1, y_2, ..., y_n iid ~ Poisson(lambda)",
        "Y₁, …, Yₙ | λ ~ i.i.d. Po(λ)",
        "(y[1], ..., y[3]) ~ Poisson(lambda), independently",
        r"$y_1, \ldots, y_n \overset{\text{iid}}{\sim} \mathrm{Pois}(\lambda)$.",
        r"P(Y = y \mid \lambda) = \frac{\lambda^y e^{-\lambda}}{y!}, y = 0, 1, \dots; \lambda>0",
        "f(y; λ) = λ^y e^(-λ)/y!, y = 0,1,2..., λ > 0",
        "\\begin{align} y &\\sim \\text{Poisson}(m) \\\\\n m &= \\lambda \\end{align}",
    ],
)  # fmt: skip
@pytest.mark.parametrize("prior", ["p(λ) ∝ 1/√λ", r"\pi(\lambda) \propto \lambda^{-1/2}"])
def test_a_sample_as_books_write_it(model, prior):
    assert params(posterior(model, prior, data=[3, 0, 5])) == [8.5, 3]


@pytest.mark.parametrize(
    ("model", "mean"),
    [
        ("x ~ 0.25 Beta(1, 2) + 0.75 Beta(2, 1)", 7 / 12),
        ("x ~ (Exp(1) + Exp(2))/2", 3 / 4),
        (r"x \sim \frac12 \delta_0 + \frac12 \mathcal{N}(3, 2^2)", 3 / 2),
        ("x ~ Inverse-Gamma(3, 4)", 2),
        (r"x \sim \chi^2_{5}", 5),
        ("p(x) = Beta(x | 1, 3)", 1 / 4),
        ("x ~ 2x I(0 < x < 1)", 2 / 3),
        (r"f(x) = \begin{cases} 2x, & 0 < x < 1 \\ 0, & \text{otherwise}. \end{cases}", 2 / 3),
        (r"f(x) = \begin{cases} x & 0 < x < 1 \\ 2 - x & 1 \le x < 2 \end{cases}", 1),
        (r"x \sim \exp\left\{-\frac{(x - 1)^2}{2}\right\}, -\infty < x < \infty", 1),
        ("(x, y, z) ~ 1; 0 < x < y < z < 1", 1 / 4),
        ("x ~ E^(-x); x > 0", 1),
        ("P(X = x) = x, 1 ≤ x ≤ 3", 7 / 3),
        ("x ~ Beta(½, ¾)", 2 / 5),
        ("x ~ U[0, 4]", 2),
        ("x ~ 2^x e^-2/x!; x in 0..oo", 2),
        ("x ~ Poisson(m); log(m) <- 2", np.exp(2)),
        ("f(x) = 2x for 0 < x < 1, 0 otherwise", 2 / 3),
        ("x ~ NegativeBinomial(alpha=3, beta=0.5)", 6),
        ("x^2 ~ Exponential(1)", np.sqrt(np.pi) / 2),
    ],
)
def test_distributions_as_books_write_them(model, mean):
    assert float(expect("x", model).number(12)) == pytest.approx(mean)


@pytest.mark.parametrize("left", ["...", "y_1, ...", "y_1, y_3, ..., y_n", "y_1, ..., x_n"])
def test_a_sample_needs_its_first_and_last_names(left):
    with pytest.raises(NotationError, match="Write a sample as"):
        propriety(f"{left} ~ Normal(0, 1)")
