"""Means of log-densities: divergences and entropies.

rivals      two densities of the same variables, each with its own support
supports    where a density is zero, and when one support lies within another
log_means   the divergence and the entropy of scalars and of samples
matrices    the same of vectors and matrices
"""
