"""The values that an index runs through."""

from collections.abc import Mapping, Sequence
from typing import Any

from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.nodes import Over, ProductOver, SumOver, free
from symprior.core.records import record
from symprior.core.symbols import Index, is_indexed


@record
class Span:
    """Those of 1..size that meet the restriction."""

    index: Index
    size: Expr
    restriction: Boolean = S.true

    @staticmethod
    def of(node: Over) -> "Span":
        return Span(node.index, node.size, node.restriction)

    def varying(self, expr: Basic) -> list[Symbol]:
        """The symbols of expr that vary with the index."""
        return sorted((x for x in free(expr) if is_indexed(x) and self.index in x.indices), key=str)

    def substitute(self, values: Mapping[Any, Any]) -> "Span":
        parts = (self.index, self.size, self.restriction)
        return Span(*(substitute(part, values) for part in parts))

    def over(self, kind: type[Over], body: Expr) -> Over:
        return kind(body, self.index, self.size, self.restriction)

    def sum(self, body: Expr) -> Over:
        return self.over(SumOver, body)

    def product(self, body: Expr) -> Over:
        return self.over(ProductOver, body)


def spans_of(indices: Sequence[Index], domain: Domain) -> tuple[Span, ...]:
    """The outermost first: j before the i of 'i in 1..n[j]'."""
    spans = (Span(index, domain[index].upper) for index in indices)
    return tuple(sorted(spans, key=lambda span: is_indexed(span.size)))


def nested_over(kind: type[Over], body: Expr, spans: Sequence[Span]) -> Expr:
    for span in reversed(spans):
        body = span.over(kind, body)
    return body
