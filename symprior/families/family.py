"""One family of the table.

Its text is read only when a formula is asked for, and SymPy is imported only then.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sympy import Expr, Symbol

    from symprior.core.ranges import Range
    from symprior.families.cut_offs import Form
    from symprior.families.entries import Parametrisation


@dataclass(frozen=True, eq=False)
class Family:
    """The fields are those of table.toml, which describes them. The properties are their values."""

    name: str
    density: str
    ranges: str
    parameters: dict[str, str]
    aliases: str = ""
    forms: list[str] = field(default_factory=list)
    defaults: str = ""
    shape: str = ""
    limits: str = ""
    may_equal: str = ""
    keywords_only: bool = False
    spread: str = ""
    on_interval: bool = False
    scipy: str = ""
    common: bool = False
    common_predictive: bool = False
    kin: str = ""
    crosses_once: bool = False

    @property
    def keywords(self) -> list[str]:
        """The usual one for each parameter."""
        return [words.split()[0] for words in self.parameters.values()]

    @cached_property
    def formula(self) -> Expr:
        """The density, in the symbol x and the parameters."""
        from symprior.families import entries

        return entries.formula_in(self.density)

    @cached_property
    def support(self) -> Range:
        from symprior.families import entries

        return entries.support_of(self.ranges)

    @cached_property
    def forms_by_sign(self) -> dict[int, Form]:
        """The one formula and its support, for each sign of the `shape`."""
        from symprior.families import entries

        return entries.forms_by_sign(self.formula, self.support, self.parameter_ranges, self.shape)

    @cached_property
    def parametrisations(self) -> tuple[Parametrisation, ...]:
        """The positional one first, and then those of `forms`."""
        from symprior.families import entries

        return entries.parametrisations_of(self.parameters, self.ranges, self.forms)

    @cached_property
    def default_values(self) -> dict[Symbol, Expr]:
        from symprior.families import entries

        return dict(entries.values_in(self.defaults))

    def limits_of(self, parameter: Symbol) -> tuple[Expr, ...]:
        """The ends of its range at which the family is a point mass."""
        return tuple(end for p, end in self._limits if p == parameter)

    @cached_property
    def _limits(self) -> list[tuple[Symbol, Expr]]:
        from symprior.families import entries

        return entries.values_in(self.limits)

    @cached_property
    def allowed_ties(self) -> list[tuple[Symbol, Expr]]:
        """The pairs of `may_equal`."""
        from symprior.families import entries

        return entries.values_in(self.may_equal)

    @property
    def parameter_ranges(self) -> dict[Symbol, Range]:
        return self.parametrisations[0].ranges

    @property
    def symbols(self) -> list[Symbol]:
        """The parameters, in positional order."""
        return list(self.parameter_ranges)

    @cached_property
    def further_keywords(self) -> dict[str, Symbol]:
        """Those that only the other parametrisations have, such as var for a normal."""
        every = [p for parametrisation in self.parametrisations for p in parametrisation.ranges]
        return {p.name: p for p in every if p not in self.parameter_ranges}
