"""The power of a test, before and after its result: the verb `power`.

Each stage returns a frozen record, and has a module of the same name in `steps/` that writes it.

    inputs         reads arguments that may each be a number, a symbol or a distribution
    retrospective  what a significant result teaches about the hypothesis, and about power
    design         the power of a two-sided normal test, and its errors of sign and magnitude

`definitions` says what each result means, for the check.
"""
