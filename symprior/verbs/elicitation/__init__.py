"""Priors fitted to stated beliefs: the verb `elicit`.

    candidates     the family, normalised, and what it predicts; prepared once
    reading        text to `beliefs`, with `percentiles`; `consistency` refuses impossible ones
    formulas       what a belief speaks of, as a formula in the parameters
    exact_fit      solves stated moments in closed form
    numerical_fit  finds every root of the `misses`, with `scanning` and `solver`
    fit            chooses the method and the solution, and returns one frozen record

`steps` writes that record, and `definitions` says what the result means, for the check.
"""
