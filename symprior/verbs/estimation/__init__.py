"""The verbs `mle` and `laplace`, which both look for the global maximum of a logarithm.

    problem, likelihood, least_squares   the unknowns, the statistics, and their values at the data
    objective                            the logarithm that is maximised
    profile                              closed forms, one unknown at a time
    climbing, surface, search            Newton's method for the unknowns that are left
    scans, edges                         more places to climb from, and the ends of the ranges
    concavity, bounds                    why a summit is the global maximum
    spikes                               why there is none
    maximum, solution                    join those, and add the curvature
    estimate                             what `mle` reports
    approximation, normal, propriety     what `laplace` reports
    definitions, result                  the check, and the derivation that carries it
    steps/                               the pages

`with_matrices` and the `matrix_` modules are their counterparts for a model with matrices.
"""
