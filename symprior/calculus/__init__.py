"""Finds closed forms and conditions. Nothing here prints or checks.

Each package imports only from those below it:

    integrals    closed forms of integrals and sums, and when they converge
    equations    roots, inverses, inequalities and regions
    asymptotics  orders of growth, series and limits
    algebra      the normal form, derivatives, signs and case analysis
"""
