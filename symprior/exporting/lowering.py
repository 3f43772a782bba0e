"""What the modules that `Formulas` calls may ask of it in return."""

from typing import Protocol

from sympy import Expr

from symprior.core.domain import Domain
from symprior.core.nodes import DataSum, SumOver
from symprior.exporting.scope import Scope


class Lowering(Protocol):
    scope: Scope
    domain: Domain

    def value(self, expr: Expr) -> Expr: ...

    def log(self, expr: Expr) -> Expr: ...

    def log_of_size(self, expr: Expr) -> Expr: ...

    def over_columns(self, node: DataSum) -> SumOver: ...
