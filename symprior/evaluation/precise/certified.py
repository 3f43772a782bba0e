"""FLINT's precision, which one lock guards for the whole process."""

from symprior.special.certified import ball_precision

__all__ = ["ball_precision"]
