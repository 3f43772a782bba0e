"""Priors fitted to stated beliefs."""
