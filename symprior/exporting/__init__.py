"""A log-density as source text for Stan, R, PyMC or Python.

A `Density` becomes a `Program`, which is the same for every language but for the functions that it
may call. A printer then sets that, with the spellings in functions.toml.

    program     what goes in, and the few nodes of a program
    scope       identifiers, and the parts that have been given names
    formulas    a formula and its logarithm, in the forms that keep their digits
    sizes       which formulas may leave the range of a float
    sums        the logarithm of a sum; `tails` and `moments` rewrite the sums that would cancel
    special     the special functions, in terms of a language's own and those of routines.toml
    cancelling  squares and series in place of terms that cancel; `bridges` has polynomials
    removable   forms that have a value where a formula is 0/0; `gaps` has cases for the rest
    matrices    vectors and matrices, as products and solutions of systems; `factored` avoids X'X
    ends        the ends of a range that belong to the support
    comment     what is said above the function
    building    the whole: arguments, the support, sizes, data and repeated parts
    printer     what the languages share; `stan`, `r` and `arrays` have the rest
"""
