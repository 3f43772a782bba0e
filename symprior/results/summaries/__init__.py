"""The numbers of a density: it is resolved once, and each summary is read from that.

curves    the logarithm of the density as Chebyshev series, on every peak
table     the masses of small cells, and so the tails, quantiles and moments
levels    modes, and regions of highest density
density   one variable, resolved as deeply as a query needs
growth    how far out a tail allows moments
moments   means and variances in closed form
joint     draws and modes in several variables
"""
