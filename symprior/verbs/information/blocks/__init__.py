"""The information and its priors, where a model has vectors or matrices.

cells        the information, one block for each two parameters
priors       the roots of its determinants
fisher       that verb
jeffreys     that verb, and reference
steps        their pages
definitions  what they mean, for the check
"""
