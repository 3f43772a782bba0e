"""The master integrals. A rule takes a `Kernel` and gives its integral as a `Found`, or None.

    gamma      powers against e^(-bx), and the Bessel K integral
    beta       powers of one or two straight lines
    gaussian   powers, Φ and waves against e^(-ax² + bx)
    circular   functions of cos x and sin x over a period

To add one, write a function in the module of its kin, and list it in `table.RULES`. State the value
for general exponents: powers of logarithms then come from differentiating in those (`formulas`).
"""
