"""Texts with vectors and matrices to a `MatrixModel`.

kinds      which names are vectors or matrices, by their spaces and by how they are used
ones       which 1 is the vector of ones
calls      the arguments of a family of vectors or matrices
stand_ins  each other statement with a scalar in place of each product, for the scalar reader
sizes      the sizes, also of letters that were given none
formulas   trees to matrices, with their shapes held to each other
factors    each '~' as a factor
reading    all of that, in order
"""
