"""What the verbs share where a model has vectors or matrices.

    sources          the model, with the values of earlier results
    elimination      one unknown's law and integral
    gaussian         the integral that leaves another unknown's square whole
    laws             the family of one factor
    conditioning     a density given some variables, with others integrated out
    results          that, as a distribution and a derivation
    questions        conditional and marginal
    sampler          gibbs
    new_observation  the model that a predictive asks about
    averages         expect and transform
    definitions      what each result means, for the check
    steps/           their pages

A verb imports this only when it meets a matrix, so that the others start as quickly.
"""
