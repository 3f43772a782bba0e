"""The verb `bayes_factor`: B₁₀ = m₁/m₀, where mₖ = ∫ Lₖ(θ) gₖ(θ) dθ is the evidence for Hₖ.

    points          takes the parameters that a prior fixes out of its text
    hypotheses      reads both models and the data, and makes sure that they can be compared
    priors          brings each prior to mass 1, but for an improper part that both share
    likelihoods     L = c · kernel, at the fixed parameters and at the data
    marginals       integrates that against the prior, with `heavy_tails`
    common_ground   one domain for the symbols and the statistics of both models
    quotient        m₁/m₀, in which what the two constants c share cancels

`steps/` writes the page, and `definitions` says what the result means, for the check. For vectors
and matrices, `with_matrices` joins `matrix_models`, `matrix_quotient` and `matrix_definitions`.
"""
