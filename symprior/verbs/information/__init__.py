"""Fisher information, and the priors that follow from it: `fisher`, `jeffreys` and `reference`.

    regularity     whether the information formula applies
    matrix         the scores, and the information as their covariance
    determinants   of the matrix and of its trailing blocks
    priors         Jeffreys' rule and the reference prior, with their mass
    catalogue      all of these for one named family

`steps/` writes their records, and `definitions` says what each result means, for the check.
"""
