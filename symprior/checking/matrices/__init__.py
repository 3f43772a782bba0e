"""The check of results with matrices, at small unequal sizes, and at a size of 1.

points  values for every symbol
peers   each family in SciPy
claims  equations, ratios, laws and the floats that users get, at those points
"""
