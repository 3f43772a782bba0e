"""Several texts, read into models that share one symbol table and one domain."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import without_kinks
from symprior.calculus.algebra.rounding import without_idle_roundings
from symprior.core.conventions import Conventions
from symprior.core.domain import RELATIONS, Domain
from symprior.core.errors import NotationError
from symprior.core.expressions import typed
from symprior.core.model import Factor, Model
from symprior.core.nodes import Label, Statement, free
from symprior.core.ranges import COUNTS, POSITIVE_REALS, Range
from symprior.core.symbols import Index, is_index, is_indexed
from symprior.evaluation.points.draws import needed
from symprior.notation.arguments import require_one_convention
from symprior.notation.defaults import real_by_default, require_ranges
from symprior.notation.formulas import Scope, range_target
from symprior.notation.functions import function_name
from symprior.notation.indicators import with_stated_supports
from symprior.notation.laws import Law, Need, read_law
from symprior.notation.ranges import Ranges, negative, unreal, verify
from symprior.notation.spelling import symbol_spelt
from symprior.notation.statements import parse_model
from symprior.notation.supports import Comparison, require_throughout, shaped
from symprior.notation.trees import Tree
from symprior.notation.weighted import require_no_family


@dataclass
class _Factor:
    """One '~' statement."""

    tree: Tree
    variables: list[Symbol]
    law: Law | None
    formula: Expr = S.One
    is_flat: bool = False


@dataclass
class Reading:
    """The models of `sources` (texts, or models already read).

    `ranges` are further statements that range symbols, as those after a formula do. `squared` may
    hold squares such as sigma^2 that are to be symbols. Only a likelihood may be `censored` by a
    column.
    """

    sources: Sequence[Any]
    ranges: Sequence[Tree] = ()
    squared: Sequence[Tree] = ()
    censored: bool = False
    scope: Scope = field(default_factory=Scope)

    def __post_init__(self) -> None:
        self._known, self._order = Ranges(), list[Symbol]()
        texts = [[] if isinstance(s, Model) else parse_model(s) for s in self.sources]
        spelling = self.scope.spelling
        self._earlier = [source for source in self.sources if isinstance(source, Model)]
        for source in self._earlier:
            spelling.inherit(source.domain, source.conventions)
        spelling.learn([t for text in (*texts, self.ranges) for t in text], self.squared)
        texts = [list(map(spelling, text)) for text in texts]
        texts = [with_stated_supports(text, _names_beside(text, texts)) for text in texts]
        self.ranges = list(map(spelling, self.ranges))
        trees = [t for text in texts for t in text] + list(self.ranges)
        self._has_decimals = any(
            t.kind == "%" or (t.kind == "number" and not t.value.isdigit())
            for tree in trees
            for t in tree.walk()
        )
        self._name_symbols(trees)
        self._valued = set(self.scope.definitions)  # a joint family goes on to add its own
        factors = [[self._factor(t) for t in text if t.kind == "~"] for text in texts]
        require_one_convention(self.scope)
        own = [self._stated(text, made) for text, made in zip(texts, factors, strict=True)]
        more = self._stated(list(self.ranges), [])
        self.domain = self._domain([*texts, []], [*factors, []], [*own, more])
        self.conventions = self._conventions()
        self.models = [
            replace(source, domain=self.domain, conventions=self.conventions)
            if isinstance(source, Model)
            else self._model(source, made)
            for source, made in zip(self.sources, factors, strict=True)
        ]

    def _conventions(self) -> Conventions:
        earlier = [source.conventions for source in self._earlier]
        return Conventions(
            decimals=self._has_decimals or any(c.decimals for c in earlier),
            variances=bool(self.scope.variances) or any(c.variances for c in earlier),
            squares=self._squares(),
        )

    def _squares(self) -> dict[Symbol, str]:
        return {symbol_spelt(name): root for root, name in self.scope.spelling.squares.items()}

    def formula(self, tree: Tree) -> Expr:
        return self._ranged(self.scope.formula(self.scope.spelling(tree)), tree)

    def condition(self, tree: Tree) -> Any:
        test = self._ranged(self.scope.condition(self.scope.spelling(tree)), tree)
        return without_idle_roundings(test, self.domain)

    def _ranged(self, expr: Any, tree: Tree) -> Any:
        """The expression, once its new letters are real symbols of the domain."""
        new = [x for x in self.scope.places if x in free(expr) and x not in self.domain.ranges]
        variables = [x for model in self.models for x in model.variables]
        if new and variables and free(expr).isdisjoint(variables):
            raise tree.error(
                f"{new[0]} is not in the model, whose variables are {typed(variables)[1:-1]}."
            )
        real = [x for x in new if real_by_default(x, self.scope) and not is_indexed(x)]
        if real:
            self.domain = self.domain.with_ranges(dict.fromkeys(real, Range()))
            self.models = [replace(model, domain=self.domain) for model in self.models]
        require_ranges(new, self.domain.ranges, self.scope)
        return expr

    def _name_symbols(self, trees: list[Tree]) -> None:
        for source in self.sources:
            if isinstance(source, Model):
                self.scope.symbols |= {s.name for s in source.domain.ranges}
        self._ranged_names = {t.value for t in map(range_target, trees) if t}
        self._ranged_names |= {n for t in trees if t.kind == "~" for n in t.parts[0].names()}
        for tree in trees:
            if tree.kind == "~":
                self.scope.symbols |= set(tree.parts[0].names())
                call = tree.parts[1].as_call()
                arguments = (
                    p.parts[-1] if p.value == ("=",) else p for p in (call.parts if call else ())
                )
                self.scope.symbols |= {p.value for p in arguments if p.kind == "name"} - {"e", "pi"}
                if call and not function_name(call.value):  # as in Poisson(E theta)
                    self.scope.symbols |= {"E"} & set(call.names())
            elif tree.value == ("=",) and tree.parts[0].kind == "name":
                if tree.parts[0].value in self.scope.definitions:
                    raise tree.error(f"{tree.parts[0]} is given a value twice.")
                self.scope.definitions[tree.parts[0].value] = tree.parts[1]
            elif target := range_target(tree):
                self.scope.symbols.add(target.value)

    def _factor(self, tree: Tree) -> _Factor:
        left, right = tree.parts
        names = left.parts if left.kind == "group" else (left,)
        if not names or any(
            n.kind != "name" or n.value.lower() in ("oo", "inf", "infinity", "infty") for n in names
        ):
            raise left.error("A variable's name must stand before '~', or several as (x, y).")
        if any(n.value in self._valued for n in names):
            raise left.error(
                "A variable cannot have both a distribution and a value. Pass observed values as "
                "data."
            )
        variables = [symbol_spelt(n.value) for n in names]
        if len(set(variables)) < len(variables):
            raise left.error("A variable is named twice.")
        for x, name in zip(variables, names, strict=True):
            self.scope.places.setdefault(x, name)
        if _is_flat(right, self.scope):
            return _Factor(tree, variables, None, is_flat=True)
        law = read_law(right, variables, self.scope)
        if law is None:
            roots = [
                r for r, square in self.scope.spelling.squares.items() if square in left.names()
            ]
            require_no_family(right, [*left.names(), *roots], self.scope.symbols)
            return _Factor(tree, variables, None)
        if not (law.is_density or self.censored):
            raise right.error(
                "With event=, this is a likelihood and no distribution, so only a posterior can "
                "use it. Leave out Censored here, or give its limit as upper=."
            )
        return _Factor(tree, list(law.supports), law)

    def _stated(self, trees: list[Tree], factors: list[_Factor]) -> dict[Symbol, list[Need]]:
        """Note the statements in their order. Return the ranges that they give, by symbol."""
        stated: dict[Symbol, list[Need]] = {}
        for tree in trees:
            if tree.kind == "~":
                factor = next(f for f in factors if f.tree is tree)
                self._order += factor.variables
                if factor.law:
                    self._order += map(symbol_spelt, tree.parts[1].names())
                elif not factor.is_flat:
                    factor.formula = self.scope.formula(tree.parts[1])
            elif tree.value == ("=",) and tree.parts[0].kind == "name":
                self._known.constraints.append(
                    (self.scope.formula(tree.parts[0]) < S.Infinity, tree)
                )
            elif ranged := self.scope.ranged(tree) or self._range_by_square(tree):
                self._order.append(ranged[0])
                stated.setdefault(ranged[0], []).append(Need(*ranged, tree))
            elif tree.kind in ("compare", "in", "or", "not"):
                self._known.constraints.append((self.scope.condition(tree), tree))
            else:
                raise tree.error(
                    "This statement says nothing. Write 'x ~ density' or a range such as 'x > 0'."
                )
        return stated

    def _range_by_square(self, tree: Tree) -> tuple[Symbol, Range] | None:
        """σ > 1 ranges the symbol σ², and σ² > 0 says that the symbol σ is positive."""
        target, squares = range_target(tree), self.scope.spelling.squares
        if target and target.value in squares:
            square = target.made("name", squares[target.value])
            renamed = [square if part is target else part for part in tree.parts]
            found = self.scope.ranged(replace(tree, parts=tuple(renamed)))
            if found and not found[1].integer and found[1].lower.is_nonnegative:
                x, where = found
                return x, replace(where, lower=where.lower**2, upper=where.upper**2)
            if not found or found[1].integer or found[1].lower_closed or found[1].upper.is_infinite:
                raise tree.error(f"{target} stands for the positive root of {target}^2.")
            return found[0], replace(found[1], lower=S.Zero, upper=found[1].upper ** 2)
        root = tree.parts[0].squared_name if tree.value == (">",) else None
        if root and tree.parts[1].value == "0" and root not in self._ranged_names:
            return self.scope.formula(tree.parts[0].parts[0]), POSITIVE_REALS
        return None

    def _inherited(self) -> dict[Symbol, Expr]:
        """Note the ranges of the models that were already read. Return their definitions."""
        known, definitions = self._known, {}
        for source in (s for s in self.sources if isinstance(s, Model)):
            domain, used = source.domain, _used(source)
            for x in (*source.variables, *domain.ranges):
                if x not in known.of and (x in source.variables or x in used):
                    known.add(x, domain[x], None)
            known.constraints += [
                (RELATIONS[signs](fact, 0), None)
                for fact, signs in domain.facts
                if free(fact) <= set(known.of)
            ]
            if statistics := {x: d for x, d in domain.definitions.items() if x in used}:
                definitions = statistics
                for index in (i for i in domain.indices if i not in known.of):
                    known.add(index, domain[index], None)
        return definitions

    def _domain(
        self,
        texts: list[list[Tree]],
        factors: list[list[_Factor]],
        stated: list[dict[Symbol, list[Need]]],
    ) -> Domain:
        known, definitions = self._known, self._inherited()
        every = [factor for made in factors for factor in made]
        variables = {x for f in every for x in f.variables}
        variables |= {x for s in self.sources if isinstance(s, Model) for x in s.variables}
        for made, own in zip(factors, stated, strict=True):
            for factor, x in ((f, x) for f in made for x in f.variables):
                law = factor.law
                for where in [law.supports[x]] if law else [n.range for n in own.pop(x, [])]:
                    known.add(x, where, factor.tree.parts[0])
        said = [need for own in stated for needs in own.values() for need in needs]
        needs = [need for f in every if f.law for need in f.law.needs]
        # A variable whose own text gives it no range takes what the other texts say of it.
        fixed = variables & set(known.of)
        comparisons = self._set_aside(said, variables, fixed)
        self._from_arguments(needs, fixed)
        self._require_one_sample(factors)
        self.scope.size = next((rs[0][0].upper for x, rs in known.of.items() if is_index(x)), None)
        for x in (x for x in self._squares() if x in known.of or x in self.scope.places):
            if x not in variables or not any(f.law and x in f.variables for f in every):
                known.add(x, Range(S.Zero, lower_closed=x in known.of), None)
        for need in needs * 2:
            known.imply(need)
        supports = []
        for text, made in zip(texts, factors, strict=True):
            free_form = {x for f in made if not f.law for x in f.variables}
            parts = [(c, tree) for c, tree in comparisons if tree in text and free(c) & free_form]
            comparisons = [pair for pair in comparisons if pair not in parts]
            supports += [(parts, [x for f in made for x in f.variables])] * bool(parts)
            ranged = {n.value: n.range for n in said if any(n.tree is tree for _, tree in parts)}
            for x in {x for c, _ in parts for x in free(c) & {*free_form, *ranged}} - {*known.of}:
                known.add(x, Range(integer=x in ranged and ranged[x].integer), None)
        used = [
            *(item for f in every for item in (f.formula, *f.variables)),
            *(n.value for n in needs),
            *(c for c, _ in (*known.constraints, *comparisons)),
            *(c for parts, _ in supports for c, _ in parts),
            *(s for ranges in known.of.values() for r, _ in ranges for s in r.symbols),
        ]
        real = self._by_default(free(sp.Tuple(*used)), every)
        domain = known.domain(self._order, definitions)
        self._real_hint = f" With no range, {typed(real)[1:-1]} can be any real number." * bool(
            real
        )
        for parts, own_variables in supports:
            domain = shaped(parts, own_variables, variables, domain)
        for comparison in comparisons:
            require_throughout(comparison, variables, domain)
        for need in needs:
            hint = " A prior must keep to that range: see Truncated(...)."
            verify(need, domain, hint if variables & free(need.value) else self._real_hint)
            is_open_end = need.range.lower == 0 and not need.range.lower_closed
            if is_open_end and variables.isdisjoint(free(need.value)) and need.value.is_Pow:
                domain = domain.assuming(sp.Ne(need.value.base, 0))  # as t is, in Poisson(t^2)
        return domain

    def _by_default(self, used: frozenset[Symbol], factors: list[_Factor]) -> list[Symbol]:
        """Range what has no range yet, or say all that cannot be. Return those made real."""
        known, scope = self._known, self.scope
        own = [x for factor in factors for x in factor.variables]
        stated = [
            (replace(where, integer=any(other.integer for other, _ in ranges)), tree)
            for ranges in known.of.values()
            for where, tree in ranges
        ]
        for where, tree in stated:
            for end in (e for e in (where.lower, where.upper) if e.is_Symbol and e not in known.of):
                if where.integer and end == where.upper and end not in own:
                    known.add(end, Range(S.One, integer=True), tree)
                elif where.integer or not (where.lower.is_infinite or where.upper.is_infinite):
                    known.add(end, Range(integer=where.integer), tree)
        for x in (x for f in factors if f.is_flat for x in f.variables if x not in known.of):
            known.add(x, Range(), None)
        # A density that is only an unknown letter is more likely to be a family, such as t_3.
        constant = [f for f in factors if free(f.formula).isdisjoint(f.variables)]
        doubtful = {*own, *(x for f in constant for x in free(f.formula))}
        doubtful -= {x for where, _ in stated for x in where.symbols if x not in own}
        real = [x for x in scope.places if x in used and x not in known.of and x not in doubtful]
        real = [x for x in real if real_by_default(x, scope)]
        for x in real:
            known.add(x, Range(), None)
        require_ranges(used, known.of, scope, own)
        return real

    def _set_aside(
        self, said: list[Need], variables: set[Symbol], fixed: set[Symbol]
    ) -> list[Comparison]:
        """Note what is said of the parameters alone. Return what also involves a variable."""
        known = self._known
        found = [(c, tree) for c, tree in known.constraints if tree and free(c) & variables]
        known.constraints = [pair for pair in known.constraints if pair not in found]
        for need in said:
            if need.value in fixed and need.range.integer > known.of[need.value][0][0].integer:
                raise need.tree.error(f"{need.value} has a continuous distribution.")
            if need.value in fixed or variables & need.range.symbols:
                found.append((sp.And(*need.range.conditions(need.value)), need.tree))
            else:
                known.add(need.value, need.range, need.tree)
        return found

    def _from_arguments(self, needs: list[Need], fixed: set[Symbol]) -> None:
        """Note the ranges that the families give to the symbols that are their arguments."""
        known = self._known
        for need in needs:
            if need.value.is_Symbol and need.value not in fixed:
                # A count of trials may be 0, but only if its stated range says so.
                unstated = need.range == COUNTS and need.value not in known.of
                where = Range(S.One, integer=True) if unstated else need.range
                known.add(need.value, where, need.tree)
        for need in needs:  # such as Uniform(theta, 1), where a number ranges the symbol before it
            ends = need.range.symbols
            if ends and free(need.value) <= ends and fixed.isdisjoint(ends):
                known.constraints += [(c, need.tree) for c in need.range.conditions(need.value)]

    def _require_one_sample(self, factors: list[list[_Factor]]) -> None:
        observed = [s for s in self.scope.places if is_indexed(s)]
        indices = {index.stem for s in observed for index in s.indices}
        if not indices:
            return
        tree = self.scope.places[observed[0]]
        index = min(indices)
        ranges = [r for r, _ in self._known.of.get(Index(index), [])]
        if (
            len(indices) > 1
            or len(set(ranges)) != 1
            or not ranges[0].integer
            or ranges[0].lower != 1
            or ranges[0].upper.is_infinite
        ):
            raise tree.error(f"A sample needs one index with a range, such as '{index} in 1..n'.")
        if any(
            isinstance(s, Model) and not _used(s).isdisjoint(s.domain.definitions)
            for s in self.sources
        ):
            raise tree.error(
                "One sample of symbolic size is the limit, and the prior already rests on one. "
                "Pass data instead."
            )
        for factor in (f for made in factors for f in made):
            inside = self._used_by(factor)
            if any(map(is_indexed, inside)) and not all(map(is_indexed, factor.variables)):
                raise factor.tree.error(
                    f"This varies with {index}, so its variable needs the index too: y[{index}] "
                    "~ ..."
                )
        size = ranges[0].upper
        if size.is_Symbol:
            self._known.add(size, Range(S.One, integer=True), tree)
        elif not (size.is_Integer and size > 0):
            raise tree.error("A sample's size must be a symbol or a positive whole number.")

    @staticmethod
    def _used_by(factor: _Factor) -> frozenset[Symbol]:
        arguments = [need.value for need in factor.law.needs] if factor.law else []
        return free(sp.Tuple(factor.formula, *arguments))

    def _model(self, text: str, factors: list[_Factor]) -> Model:
        variables = [x for factor in factors for x in factor.variables]
        if not factors:
            raise NotationError.at(
                text, 0, len(text), "A model needs a statement such as 'y ~ Poisson(r)'."
            )
        if len(set(variables)) < len(variables):
            raise factors[-1].tree.parts[0].error("A variable is given a distribution twice.")
        if len(set(map(is_indexed, variables))) > 1:
            raise factors[-1].tree.error(
                "A sample and a single variable cannot share a model. Give the prior as its own "
                "argument."
            )
        read = []
        for k, factor in enumerate(factors):
            part = without_kinks(
                factor.law.density(self.domain) if factor.law else factor.formula, self.domain
            )
            if not factor.law:
                self._require_density(part, factor)
            elif any(
                free(f.law.label.args[1]) & {*factor.variables}
                and free(factor.law.label.args[1]) & {*f.variables}
                for f in factors[:k]
                if f.law
            ):
                raise factor.tree.error(
                    "These variables each depend on the other, so they have no joint density."
                )
            left = (
                factor.variables[0]
                if len(factor.tree.parts[0].parts) < 2
                else Label.of("", map(symbol_spelt, factor.tree.parts[0].names()))
            )
            statement = Statement.of(left, "~", factor.law.label if factor.law else part)
            family = factor.law.family if factor.law else None
            read.append(Factor(tuple(factor.variables), part, (statement,), family))
        normalised = all(factor.law for factor in factors)
        return Model(tuple(read), self.domain, self.conventions, normalised)

    def _require_density(self, formula: Expr, factor: _Factor) -> None:
        place = unreal(formula, factor.variables, self.domain)
        place = negative(formula, factor.variables, self.domain) if place is None else place
        if place is not None or formula == 0:
            raise factor.tree.parts[1].error(
                "A density must be real and not negative, nor zero throughout, but "
                f"{typed(formula)} fails this{place or ''}. Check the ranges.{self._real_hint}"
            )


def _used(model: Model) -> set[Symbol]:
    """The symbols that a model from an earlier derivation still needs."""
    symbols = {*model.variables, *model.parameters}
    return set(needed(model.domain, symbols))


def _names_beside(text: list[Tree], texts: list[list[Tree]]) -> set[str]:
    return {name for other in texts if other is not text for tree in other for name in tree.names()}


def _is_flat(tree: Tree, scope: Scope) -> bool:
    call = tree.as_call()
    name = call.value if call and not call.parts else tree.value if tree.kind == "name" else ""
    return name.lower() in ("flat", "const", "constant") and name not in scope.symbols
