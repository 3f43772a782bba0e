"""The master integrals. A rule takes a `Kernel` and gives its integral as a `Found`, or None.

    gamma          powers and waves against e^(-bx), and the Bessel K integral
    beta           powers of one or two straight lines
    gaussian       powers and waves against e^(-ax² + bx)
    normal_tails   Φ, erf and erfc against Gaussians and exponentials
    circular       functions of cos x and sin x over a period
    euler          three factors, whose integrals are hypergeometric: the last resort

To add one, write a function in the module of its kin, and list it in `table.RULES`. State the value
for general exponents: powers of logarithms then come from differentiating in those (`formulas`).
"""
