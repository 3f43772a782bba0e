"""Penalised-complexity priors.

bases          the base model, and the divergence from it
with_matrices  the same, for a model with vectors
distances      the distance, and the sides of the base on which it rises
rates          the rate of the exponential prior on the distance, from a belief
penalised      that prior, carried back to the parameter
"""
