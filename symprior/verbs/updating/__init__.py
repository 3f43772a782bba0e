"""Bayes' theorem: the verbs `posterior` and `predictive`.

Each stage returns a frozen record, and has a module of the same name in `steps/` that writes it.

    problem      reads the models and the data, with `supplied` and `fixed_values`
    likelihood/  the likelihood of what was observed, through its statistics
    update       prior × likelihood, normalised and named, with `completed_square`
    summary      what a posterior adds: `evidence`, `mean` and `factorisation`
    prediction   the average of one new observation over the prior or the posterior

`regression/` takes the place of the last four for a normal linear model with a conjugate prior.
`definitions/` says what each result means, for the check.
"""
