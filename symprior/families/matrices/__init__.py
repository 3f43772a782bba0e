"""The families of a vector or a matrix.

table    each one's density, its conditions and its first two moments
masters  from a kernel to its family and its integral: Gaussian, Wishart and Dirichlet
"""
