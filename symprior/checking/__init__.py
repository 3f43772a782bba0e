"""Verifies results and steps numerically, without the calculus that found them.

Points refute, and never establish: a pass means that no point tried showed a fault.

    definitions  a result against what it means, written from the input
    steps        each equation of a derivation
    orders       an order of growth
    convergence  a condition for an integral or a sum to be finite
    joint        the same, in several variables
    numbers      the quadrature of a result, against a second search
    lambdified   the function that users get, against mpmath
    report       what they found

They share:

    equations    whether two sides agree at a point
    estimates    integrals in floats at many points, with their errors
    growth       the fit of a function's growth near a place
    points       the points beside a condition's boundaries, and which points are moderate
    nesting      the integrals in a formula, and how deep they lie
"""
