"""A log-density as source text for Stan, R, PyMC or Python.

A `Density` becomes a `Program`, which is the same for every language but for the functions that it
may call. A printer then sets that, with the spellings in functions.toml.

    program     what goes in, and the few nodes of a program
    scope       identifiers, and the parts that have been given names
    formulas    a formula and its logarithm, in the forms that keep their digits
    special     the special functions, in terms of those that a language has
    cancelling  polynomials for the stretches on which a formula's terms cancel
    matrices    vectors and matrices, as products and solutions of systems
    building    the whole: arguments, the support, sizes, data and repeated parts
    printer     what the languages share; `stan`, `r` and `arrays` have the rest
"""
