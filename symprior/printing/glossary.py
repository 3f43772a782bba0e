"""One sentence that says what the special functions and constants on a page mean."""

from collections.abc import Iterable, Iterator

import sympy as sp
from sympy import Basic

from symprior.core import matrices, nodes
from symprior.core.domain import Domain
from symprior.core.steps import Phrase, phrase, separated
from symprior.core.symbols import symbol
from symprior.special.additions import Phi
from symprior.special.record import Meaning
from symprior.special.table import record_of

# Of what has no record.
_MEANINGS = {
    type(sp.EulerGamma): Meaning("Euler's constant"),
    type(sp.Catalan): Meaning("Catalan's constant"),
    matrices.MultiGamma: Meaning("the multivariate gamma function"),
}


class Mention(Basic):
    """Mention(call) prints as the function, without the arguments of this call."""

    @property
    def call(self) -> Basic:
        return self.args[0]


def meaning_of(node: Basic) -> Meaning | None:
    record = record_of(type(node))
    if record is None:
        return _MEANINGS.get(type(node))
    if callable(record.meaning):
        return record.meaning(*node.args)
    return record.meaning


def glossary(formulas: Iterable[Basic], domain: Domain) -> Phrase:
    """In the order of their first appearance. It is empty if nothing needs a word."""
    found: dict[Meaning, Basic] = {}
    seen: set[Basic] = set()
    for formula in formulas:
        for node in _in_view(formula, domain, seen):
            if meaning := meaning_of(node):
                found.setdefault(meaning, node)
    if not found:
        return ()
    *others, last = (
        phrase(Mention(node), " " if k else " is ", meaning.words)
        for k, (meaning, node) in enumerate(found.items())
    )
    return phrase("Here ", separated(", ", others), " and " if others else "", last, ".")


def _in_view(node: Basic, domain: Domain, seen: set[Basic]) -> Iterator[Basic]:
    if node not in seen:
        seen.add(node)
        yield node
        for part in _printed_parts(node, domain):
            yield from _in_view(part, domain, seen)


def _printed_parts(node: Basic, domain: Domain) -> Iterable[Basic]:
    """What a name stands for is not on the page."""
    match node:
        case nodes.Shown():
            return [node.appearance]
        case nodes.Abbreviation():
            return [node.name]
        case nodes.Expectation() | nodes.DataSum():
            return [node.body]
        case matrices.Named():
            return []
        case nodes.Label() if node.name == "PhiInverse":
            return [Phi(symbol("x")), *node.args]
        case sp.Symbol() if isinstance(domain.definitions.get(node), nodes.Aggregate):
            return [domain.definitions[node]]
    return node.args
