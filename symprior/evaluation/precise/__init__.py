"""Arbitrary-precision values, integrals and sums that say when they have not converged.

`point.Point` is the evaluator. It is a `base.BasePoint`, which has the values, the precision and
the memory, with a rule for each kind of node. The rules know only the base class:

    arithmetic   sums, products, powers and functions, with the digits that they lose restored
    logarithms   log|f|, where f itself is out of reach
    derivatives  by central differences
    in_floats    sums over data and multiple integrals, which are handed to floats by `point_rows`
    integrals    the other integrals and sums. `cuts` and `peaks_and_edges` divide the range, and
                 `trapezoid` or `summation` takes each part

`matrices` evaluates small matrices as their formulas read, on the base in `matrix_formulas`.
"""
