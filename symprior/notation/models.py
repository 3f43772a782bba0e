"""Several texts, read into models that share one symbol table and one domain."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.rounding import without_idle_roundings
from symprior.core.conventions import Conventions
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.symbols import is_indexed
from symprior.core.typed_form import typed
from symprior.notation.arrays import with_indicators_as_variables
from symprior.notation.defaults import real_by_default, require_ranges
from symprior.notation.domains import domain_of
from symprior.notation.factors import factors_of
from symprior.notation.names import respelt, scope_of, spelling_of, with_primed_variables
from symprior.notation.numbered import require_no_hidden_element
from symprior.notation.texts import read_texts
from symprior.syntax.formulas import Scope
from symprior.syntax.sets import ranged_names
from symprior.syntax.statements import parse_model
from symprior.syntax.trees import Tree


class Reading:
    """The models of `sources` (texts, or models already read), and further formulas about them.

    `ranges` are further statements that range symbols, as those after a formula do. `squared` may
    hold squares such as sigma^2 that are to be symbols. Only a likelihood may be `censored` by a
    column. A `hierarchical` model may have several levels and indices. Among `rivals`, the second
    text's variables are primed.
    """

    def __init__(
        self,
        sources: Sequence[Any],
        ranges: Sequence[Tree] = (),
        squared: Sequence[Tree] = (),
        censored: bool = False,
        hierarchical: bool = False,
        rivals: bool = False,
    ) -> None:
        _require_no_distribution(ranges)
        earlier = [source for source in sources if isinstance(source, Model)]
        parsed = list(map(_statements_of, sources))

        spelling = spelling_of(_joined([*parsed, ranges]), earlier, squared)
        statements = [*respelt(parsed, spelling), list(map(spelling, ranges))]
        if rivals:
            statements[1] = with_primed_variables(statements[1])
        if hierarchical:
            statements = list(map(with_indicators_as_variables, statements))
        self.scope = scope_of(_joined(statements), earlier, spelling)
        self.scope.is_hierarchical = hierarchical
        texts = read_texts(statements, self.scope, censored)
        ranged = domain_of(texts, earlier, self.scope)
        narrowed = [text.narrowed(ranged.domain) for text in texts]
        if narrowed != texts:
            texts = narrowed
            ranged = domain_of(texts, earlier, self.scope)
        self.domain = ranged.domain
        self.conventions = _conventions(_joined(statements), earlier, self.scope)

        self.models: list[Model] = []
        for source, text in zip(sources, texts[:-1], strict=True):
            if isinstance(source, Model):
                model = replace(source, domain=self.domain, conventions=self.conventions)
            else:
                factors = factors_of(text, source, ranged, self.scope)
                normalised = all(declaration.call for declaration in text.declarations)
                model = Model(factors, self.domain, self.conventions, normalised)
            self.models.append(model)
        self._stated = ranged_names(_joined(statements))
        self._stated |= {x.name for model in earlier for x in model.domain.ranges}
        require_no_hidden_element(self.models, self._stated, self.scope)

    def formula(self, tree: Tree) -> Expr:
        expr = self.scope.formula(self.scope.spelling(tree))
        self._range_new_symbols(expr, tree)
        return expr

    def condition(self, tree: Tree) -> Boolean:
        test = self.scope.condition(self.scope.spelling(tree))
        self._range_new_symbols(test, tree)
        return without_idle_roundings(test, self.domain)

    def _range_new_symbols(self, expr: Basic, tree: Tree) -> None:
        """New letters become real symbols of the domain."""
        require_no_hidden_element(self.models, self._stated, self.scope)
        new = [x for x in self.scope.places if x in free(expr) and x not in self.domain.ranges]
        variables = [x for model in self.models for x in model.variables]
        if new and variables and free(expr).isdisjoint(variables):
            raise tree.error(
                f"{new[0]} is not in the model, whose variables are {typed(variables)[1:-1]}."
            )
        reals = [x for x in new if real_by_default(x, self.scope) and not is_indexed(x)]
        if reals:
            self.domain = self.domain.with_ranges(dict.fromkeys(reals, Range()))
            self.models = [replace(model, domain=self.domain) for model in self.models]
        require_ranges(new, self.domain.ranges, self.scope)


class Parsed(NamedTuple):
    """A source whose text has been parsed."""

    statements: list[Tree]


def _statements_of(source: Any) -> list[Tree]:
    if isinstance(source, Parsed):
        return source.statements
    return [] if isinstance(source, Model) else parse_model(source)


def _require_no_distribution(ranges: Sequence[Tree]) -> None:
    for tree in ranges:
        if tree.kind == "~":
            raise tree.error("A distribution belongs in the model. Only ranges may stand here.")


def _joined(texts: Sequence[Sequence[Tree]]) -> list[Tree]:
    return [tree for text in texts for tree in text]


def _conventions(trees: list[Tree], earlier: Sequence[Model], scope: Scope) -> Conventions:
    has_decimals = any(_is_decimal(part) for tree in trees for part in tree.walk())
    return Conventions(
        decimals=has_decimals or any(model.conventions.decimals for model in earlier),
        variances=bool(scope.variances) or any(model.conventions.variances for model in earlier),
        squares=scope.spelling.square_symbols,
        spread=next(iter(scope.spread_keywords)) if len(scope.spread_keywords) == 1 else None,
    )


def _is_decimal(tree: Tree) -> bool:
    return tree.kind == "%" or (tree.kind == "number" and not tree.value.isdigit())
