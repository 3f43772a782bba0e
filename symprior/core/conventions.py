"""How the user writes, so that results can be written in the same way."""

from collections.abc import Mapping
from dataclasses import field

from sympy import Symbol

from symprior.core.records import record


@record
class Conventions:
    decimals: bool = False  # 0.25, and not 1/4
    variances: bool = False  # a normal is given its variance, and not its standard deviation
    squares: Mapping[Symbol, str] = field(default_factory=dict)  # sigma2 → sigma, to print as σ²
    spread: str | None = None  # "var" or "precision", if that keyword gives every named spread

    @property
    def keyword(self) -> str | None:
        """By which a spread is to be given, if not by its place."""
        return self.spread or ("var" if self.variances else None)

    def __or__(self, other: "Conventions") -> "Conventions":
        return Conventions(
            self.decimals or other.decimals,
            self.variances or other.variances,
            {**self.squares, **other.squares},
            self.spread or other.spread,
        )


PLAIN = Conventions()
DECIMALS = Conventions(decimals=True)
