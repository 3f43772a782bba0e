SCHOOLS = "y[j] ~ Normal(theta[j], s[j]); theta[j] ~ Normal(mu, tau); j in 1..J"
FLAT_SCHOOLS = f"{SCHOOLS}; (mu, tau) ~ 1"
SCHOOL_DATA = {"y": [28, 8, -3, 7, -1, 1, 18, 12], "s": [15, 10, 16, 11, 9, 11, 10, 18]}
PUMPS = (
    "x[i] ~ Poisson(theta[i] t[i]); t[i] > 0; theta[i] ~ Gamma(a, b); i in 1..n; "
    "a ~ Exponential(1); b ~ Gamma(0.1, 1)"
)
GROUPS = "y[i] ~ Normal(theta[g[i]], sigma); i in 1..n; theta[j] ~ Normal(mu, tau); j in 1..J"
CHANGE = (
    "y[i] ~ Poisson(Piecewise((a, i <= k), (b, True))); i in 1..n; k ~ DiscreteUniform(1, n); "
    "a ~ Gamma(2, 1); b ~ Gamma(2, 1)"
)
PROBIT = "z[i] ~ Normal(b x[i], 1); y[i] ~ Bernoulli(z[i] > 0); i in 1..n; b ~ Normal(0, 10)"
MIXTURE = (
    "z[i] ~ Categorical(w1, w2, w3); y[i] ~ Normal(mu[z[i]], sigma[z[i]]^2); i in 1..n; k in 1..3; "
    "mu[k] ~ Normal(0, 10^2); sigma[k]^2 ~ InverseGamma(2, 1); (w1, w2, w3) ~ Dirichlet(1, 2, 3)"
)
