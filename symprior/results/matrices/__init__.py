"""Results that hold vectors or matrices.

links         the law of one variable, given later ones, and its numbers
distribution  a chain of those
values        a formula at numbers and arrays, and as a function of them
derivation    the results of the verbs, with their check
comparing     a claim against such a result
"""
