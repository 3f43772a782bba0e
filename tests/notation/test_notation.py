import random

import pytest

from symprior import NotationError, SympriorError, expect, fisher, posterior, propriety, transform
from symprior.families import built_usages
from symprior.notation.laws import OF_ONE_VARIABLE, OF_SEVERAL_VARIABLES
from symprior.verbs.common.arguments import read


def test_parameters_keep_their_declared_order():
    assert (
        str(fisher("x ~ a/s * (1 + x/s)^(-a-1); x > 0; s > 0; a > 0").lambdify().__signature__)
        == "(s, a)"
    )


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("y ~ 1/p(1-p); 0 < y < 1; 0 < p < 1", r"1/\(p\(1-p\)\) or 1/p \* \(1-p\)"),
        ("y ~ Normal(mu, 1/tau^2)", r"var=1/tau\^2"),
        ("y ~ gamma(y) gamma; y > 0; gamma > 0", "also a symbol"),
        ("y ~ r e^-2y; y > 0; r > 0", "ambiguous"),
        ("y ~ Bernouli(p)", "Did you mean Bernoulli"),
        ("y ~ r e^(-ry); y > 0; r > 0", "write 'r y'"),
        ("y ~ Weibull(k, s)", "shape=k, scale=s"),
        ("y ~ Gamma(a, size=b)", "no parameter size"),
        ("y ~ Beta(-1, b)", "needs"),
        ("y ~ Bernoulli(2p); 0 < p < 1", "fails at p"),
        ("y ~ Bernoulli(p); p > 1", "empty"),
        ("y ~ Normal(m, 1); y > 0", "Truncated"),
        ("y ~ exp(-r y); y > 0; r > 0", "mass 1/r"),
        ("y ~ r/y; y > 0; r > 0", "infinite"),
        ("y ~ Poisson(r", "not closed"),
        ("y[i] ~ Poisson(r)", "i in 1..n"),
        ("y ~ Mixture(w, Poisson(a), v, Poisson(b))", "add up"),
        ("y ~ Poisson(9^9^9 r); r > 0", "digits"),
        ("y ~ Poisson(" + "(" * 50 + "r" + ")" * 50 + ")", "nested"),
        ("y ~ Poisson(r" + " + r" * 2000 + ")", "limit"),
        ("y ~ __import__('os'); y > 0", "is missing"),
        ("", "needs a statement"),
    ],
)
def test_bad_input_names_its_cause(model, words):
    with pytest.raises(NotationError, match=words):
        fisher(model)


@pytest.mark.parametrize(
    "density", ["log(x); x > 0", "sqrt(x); x in R", "(x - 5)^2 - 0.0001; x > 0", "0; x > 0"]
)
def test_a_density_must_be_real_and_not_negative(density):
    with pytest.raises(NotationError, match="not negative"):
        propriety(f"x ~ {density}")


def test_a_prior_must_keep_to_the_parameters_range():
    with pytest.raises(NotationError, match="Truncated"):
        posterior("y ~ Bernoulli(p)", "p ~ Normal(0, 1)")


SIGNS = "~ ~ ; ; ( ) ( ) [ ] { } , , + - * / ^ ^ ! % | < > <= = .. ² \n #"
WORDS = "x y p n i x[i] θ e pi in R oo and or 0 1 2 0.5 1e400 var="
NAMES = "log exp sqrt sum diff Gamma Beta Normal Mixture Point Truncated Piecewise"
PIECES = f"{SIGNS} {WORDS} {NAMES}".split(" ")
SEEDS = [
    "x ~ Beta ( p , 2 )",
    "x ~ p exp ( - p x ) ; x > 0 ; p > 0",
    "x[i] ~ Binomial ( 2 , p ) ; i in 1 .. n",
    "x ~ Mixture ( p , Point ( 0 ) , 1 - p , Normal ( y , 1 ) )",
    "x ~ Truncated ( Poisson ( p ) , lower = 1 )",
]


def mutated(rng):
    words = rng.choice(SEEDS).split(" ")
    for _ in range(rng.randint(1, 3)):
        k = rng.randrange(len(words))
        words[k : k + rng.randint(0, 1)] = [rng.choice(PIECES)] * rng.randint(0, 1)
    return " ".join(words)


@pytest.mark.parametrize("seed", range(4))
def test_mangled_text_gives_a_result_or_one_of_our_errors(seed):
    rng, outcomes = random.Random(seed), set()
    verbs = [fisher, propriety, lambda text, **options: transform(text, "z = 2 x", **options)]
    for _ in range(120):
        try:
            outcomes.add(bool(str(rng.choice(verbs)(mutated(rng), timeout=5))))
        except SympriorError as error:
            outcomes.add(type(error))
    assert {True, NotationError} <= outcomes


@pytest.mark.parametrize(
    ("formula", "model", "expected"),
    [
        ("x^2", "(x, y) ~ 1; x^2 + y^2 < 1", 1 / 4),
        ("x^2", "x ~ 1; |x| < 3", 3),
        ("x", "x ~ 1; 0 < x < 5; exp(x) < 2", 0.34657359),
        ("x", "(x, y) ~ 1; x in 0..oo; y in 0..oo; x + y <= 6", 2),
    ],
)
def test_a_constraint_on_typed_variables_bounds_the_support(formula, model, expected):
    assert float(expect(formula, model).result) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "model"),
    [
        ("x; x < 50", "x ~ Normal(0, 1)"),
        ("x", "x ~ Normal(0, 1); y ~ Normal(0, 1); x + y > 0"),
        ("x", "x ~ Normal(m, 1); m < x"),
        ("x", "x ~ Poisson(2); x != 2"),
        ("x", "x ~ 1; x in 0..5; x != 2"),
        ("x", "x ~ 1/x; x > 0; log(x)^2 < 1"),
    ],
)
def test_a_constraint_that_cannot_be_kept_is_refused(formula, model):
    with pytest.raises(NotationError, match=r"support|range of x"):
        expect(formula, model)


def test_a_prior_without_a_range_takes_the_likelihoods():
    law = posterior("y ~ Bernoulli(p)", "p ~ 1", data=[1, 1, 0]).distribution
    assert list(law.params.values()) == [3, 2]


def test_only_ranges_may_follow_a_formula():
    with pytest.raises(NotationError, match="belongs in the model"):
        expect("x; y ~ Normal(0, 1)", "x ~ Normal(y, 1)")


def test_each_distribution_outside_the_table_has_a_reader():
    assert {*OF_ONE_VARIABLE, *OF_SEVERAL_VARIABLES} == {*built_usages(), "dirac"}


def test_a_density_that_divides_by_zero_throughout_is_refused():
    with pytest.raises(NotationError, match="infinite or undefined"):
        propriety("x ~ 1/(abs(x) - x); 0 < x < 1", check=False)


def test_a_model_keeps_a_factor_for_each_statement():
    (model,) = read("y[i] ~ Poisson(r[i]); r[i] ~ Exponential(b); i in 1..n").models
    counts, rates = model.factors
    assert (counts.family, rates.family) == ("Poisson", "Exponential")
    assert model.parents(counts) == list(rates.variables)
    assert [index.stem for index in counts.indices] == ["i"]
