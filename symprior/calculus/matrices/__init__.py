"""The calculus of vectors and matrices whose sizes are symbols.

    algebra        sums, products, transposes and inverses, in normal form
    measures       traces, determinants, quadratic forms and entries
    coefficients   the scalars of the terms, and their common factor
    written_out    matrices whose entries are all given
    rewriting      values in place of letters, and brackets multiplied out
    differentials  derivatives in a direction, gradients and Jacobians
    knowledge      what is definite, of full rank or positive
    conditions     those on sizes, in their plainest form
    names          β̂, RSS and the other abbreviations
    kernels        a density as powers and an exponent, with products over a sample made matrices
    squares        completing the square
    independence   normals whose entries are independent
    moments        expectations of polynomials in a vector

SymPy's matrix calculus is never called: it gives 0 for the derivative of log det S.
"""
