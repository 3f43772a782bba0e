"""Means of log-densities, and the prior that is built on one.

rivals      two densities of the same variables, each with its own support
supports    where a density is zero, and when one support lies within another
log_means   the divergence and the entropy of scalars and of samples
matrices    the same of vectors and matrices
distances   the distance from a base model, and the sides on which it rises
rates       the rate of the exponential prior on that distance
penalised   that prior, carried back to the parameter
"""
