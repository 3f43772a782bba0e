"""Fisher information, and the priors that follow from it: `fisher`, `jeffreys` and `reference`.

    regularity     whether the information formula applies
    ends           when an end of the support may move
    scores         the derivatives of log f
    cases          the information in one observation, for each sign of a shape
    matrix         those as one formula, for all the observations
    determinants   of the matrix and of its trailing blocks
    priors         Jeffreys' rule and the reference prior, with their mass

`steps/` writes their records, and `definitions` says what each result means, for the check.
"""
