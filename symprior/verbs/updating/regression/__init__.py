"""A normal linear model that is typed with scalars, under a prior that keeps it normal-gamma.

The kernel is g(σ) exp(-λQ/2), where λ is the precision and Q is a sum of squares that are linear in
the coefficients. Q is centred and completed one coefficient at a time, and never multiplied out.

    linear_model  finds the response, the covariates, the weight and λ in a density
    prior         reads a prior as squares in the coefficients, times a gamma kernel in λ
    statistics    the means and the sums of squares and products, by their usual names
    completion    Q = remainder + Σ precision · (coefficient - centre)²
    fit           the posterior as a chain of conditionals
    propriety     when it is proper, and what that says of the data
    averages      the marginal of a coefficient, and the law of a new observation, with `naming`
    values        what data make of the statistics
    laws          the results, with no abbreviation and at the data
    updates       joins these with `steps/` and `definitions`, for the two verbs

Any other model or prior is left to `update`.
"""
