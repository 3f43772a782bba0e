"""What the verbs share where a model has vectors or matrices.

    sources          the model, with the values of earlier results
    elimination      one unknown's law and integral
    gaussian         the integral that leaves another unknown's square whole
    laws             the family of one factor
    conditioning     a density given some variables, with others integrated out
    new_observation  the model that a predictive asks about
    new_rows         a likelihood's formulas at the rows of a new design
    averages         means and covariances
    images           the law of an affine map
    definitions      what each result means, for the check
    steps/           their pages

Each other file is a verb. It is imported only when a model has a matrix, for a quick start.
"""
