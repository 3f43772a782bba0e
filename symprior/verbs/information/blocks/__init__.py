"""The information and its priors, where a model has vectors or matrices.

    cells        the information, one block for each two parameters
    priors       fisher, jeffreys and reference
    steps        their pages
    definitions  what they mean, for the check
"""
