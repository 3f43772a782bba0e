"""The verbs `expect`, `probability`, `propriety` and `identity`.

The first two share all their mathematics:

    question      reads a formula in the `operators` E, P, Var, SD, Cov and Corr
    answers       takes each operator, from the innermost, as a formula in moments
    moments       finds one moment, by the next three or by the law of a sample's statistic
    conditioning  the law of some variables, given the others, some values or an event
    events        the probability of an event
    power_sums    the mean of a polynomial in a sample's sums

`steps/` writes their records, and `meanings` says what they mean. `definitions` does so for the
other two verbs.
"""
