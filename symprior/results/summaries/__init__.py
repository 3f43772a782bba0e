"""The numbers of a density: it is resolved once, and each summary is read from that.

One variable, each module building on those before it:

    coordinates   x = anchor ± eᵗ, in which all the rest work
    curves        the logarithm of the density as Chebyshev series
    fitting       finds those series, on every peak
    polynomials   the distribution function within one small cell, and its inverse
    cutting       cuts the series into small cells
    spread        the mass that lies on those cells
    table         cells and point masses together: tails, quantiles and expectations
    profile       the density as monotone segments
    levels        modes, and regions of highest density
    tail_order    which moments a tail allows
    valleys       quantiles that only the formula can place
    density       builds a table as deep as each query needs

Several variables:

    conditional   draws of one variable, given the others
    summit        the mode

`moments` has means and variances in closed form. `summary` and `to_scipy` present the numbers.
"""
