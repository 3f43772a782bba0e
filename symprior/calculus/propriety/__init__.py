"""Whether prior × Π f(yᵢ | θ) has finite mass, as an exact condition on the data.

No integral is needed in closed form. `verdict` tries three arguments:

    by_ties      a location and a scale: the mass gathers at each value that was observed
    by_cones     a linear predictor: the kernel must fall along every ray
    by_orders    one unknown, or two of which one has a gamma kernel times powers

They rest on:

    kernels      the question, and the records of its answer
    predictors   the likelihood as a function of one linear form
    inner        the integral over one unknown, to within constants, with `tame` and `charts`
    open_parts   the order of a sum or an integral in the prior
    separation   whether the rows of a design leave a ray free
    groups       the sample as groups of like observations, and the cases that they give
    mean_signs   the sign of a formula in the means of those groups
    tallies      such formulas in terms of the data
"""
