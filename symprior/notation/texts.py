"""The second step of reading: each statement, for what it says."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.records import record
from symprior.notation.calls import FamilyCall, Need
from symprior.notation.laws import read_law
from symprior.notation.ranges import Constraint
from symprior.notation.spreads import require_one_convention
from symprior.notation.weighted import require_no_family
from symprior.syntax.formulas import Scope
from symprior.syntax.sets import range_target, ranged_names
from symprior.syntax.spelling import symbol_spelt
from symprior.syntax.trees import Tree

FLAT = ("flat", "const", "constant")


@record
class Declaration:
    """One '~' statement, on its way to a Factor. It has a call, or a typed formula, or is flat."""

    tree: Tree
    variables: list[Symbol]
    call: FamilyCall | None = None
    formula: Expr = S.One
    is_flat: bool = False

    @property
    def needs(self) -> list[Need]:
        if self.call is None:
            return []
        return self.call.needs

    @property
    def symbols(self) -> frozenset[Symbol]:
        """Those on the right-hand side."""
        return free(sp.Tuple(self.formula, *(need.value for need in self.needs)))


@dataclass(eq=False, repr=False)
class Text:
    """What the statements of one text say."""

    statements: list[Tree]
    declarations: list[Declaration] = field(default_factory=list)
    ranges: dict[Symbol, list[Need]] = field(default_factory=dict)
    constraints: list[Constraint] = field(default_factory=list)
    order: list[Symbol] = field(default_factory=list)  # in which symbols are declared

    @property
    def variables(self) -> list[Symbol]:
        return [x for declaration in self.declarations for x in declaration.variables]

    def narrowed(self, domain: Domain) -> "Text":
        """With the supports that the signs of the families' shapes decide."""
        declarations = [
            replace(each, call=each.call.narrowed(domain)) if each.call else each
            for each in self.declarations
        ]
        return replace(self, declarations=declarations)


def read_texts(texts: list[list[Tree]], scope: Scope, censored: bool) -> list[Text]:
    """The calls are read first, as a joint family defines names that any formula may use."""
    trees = [tree for text in texts for tree in text]
    valued = set(scope.definitions)
    declared = [
        [_declaration(tree, valued, scope, censored) for tree in text if tree.kind == "~"]
        for text in texts
    ]
    require_one_convention(scope)
    variables = {name for tree in trees if tree.kind == "~" for name in tree.left.names()}
    ranged = variables | ranged_names(trees)
    return [_text(text, own, ranged, scope) for text, own in zip(texts, declared, strict=True)]


def _declaration(tree: Tree, valued: Collection[str], scope: Scope, censored: bool) -> Declaration:
    """Without its formula, if that is typed."""
    left, right = tree.parts
    variables = _variables(left, valued, scope)
    if _is_flat(right, scope):
        return Declaration(tree, variables, is_flat=True)
    call = read_law(right, variables, scope)
    if call is None:
        names = set(left.names())
        roots = {root for root, square in scope.spelling.squares.items() if square in names}
        require_no_family(right, names | roots, scope.symbols)
        return Declaration(tree, variables)
    if not (call.is_density or censored):
        raise right.error(
            "With event=, this is a likelihood and no distribution, so only a posterior can "
            "use it. Leave out Censored here, or give its limit as upper=."
        )
    return Declaration(tree, list(call.supports), call)


def _variables(left: Tree, valued: Collection[str], scope: Scope) -> list[Symbol]:
    names = left.items
    if not names or any(name.kind != "name" or name.is_infinity for name in names):
        raise left.error("A variable's name must stand before '~', or several as (x, y).")
    if any(name.value in valued for name in names):
        raise left.error(
            "A variable cannot have both a distribution and a value. Pass observed values as data."
        )
    variables = [symbol_spelt(name.value) for name in names]
    if len(set(variables)) < len(variables):
        raise left.error("A variable is named twice.")
    for x, name in zip(variables, names, strict=True):
        scope.places.setdefault(x, name)
    return variables


def _is_flat(right: Tree, scope: Scope) -> bool:
    word = right.as_call() or right
    is_bare = word.kind in ("name", "call") and not word.parts
    return is_bare and word.value.lower() in FLAT and word.value not in scope.symbols


def _text(
    statements: list[Tree], declared: list[Declaration], ranged: set[str], scope: Scope
) -> Text:
    text = Text(statements)
    waiting = iter(declared)
    for tree in statements:
        if tree.kind == "~":
            _note_declaration(next(waiting), text, scope)
        elif tree.is_assignment:  # so that the symbols of its value count as used
            text.constraints.append(Constraint(scope.formula(tree.left) < S.Infinity, tree))
        elif stated := _stated_range(tree, ranged, scope):
            x, where = stated
            text.order.append(x)
            text.ranges.setdefault(x, []).append(Need(x, where, tree))
        elif tree.kind in ("compare", "in", "or", "not"):
            text.constraints.append(Constraint(scope.condition(tree), tree))
        else:
            raise tree.error(
                "This statement says nothing. Write 'x ~ density' or a range such as 'x > 0'."
            )
    return text


def _note_declaration(declaration: Declaration, text: Text, scope: Scope) -> None:
    right = declaration.tree.right
    text.order += declaration.variables
    if declaration.call:
        text.order += map(symbol_spelt, right.names())
    elif not declaration.is_flat:
        declaration = replace(declaration, formula=scope.formula(right))
    text.declarations.append(declaration)


def _stated_range(tree: Tree, ranged: set[str], scope: Scope) -> tuple[Symbol, Range] | None:
    """σ > 1 also ranges the symbol σ², and σ² > 0 says that a σ with no range is positive."""
    if stated := scope.ranged(tree):
        return stated
    target = range_target(tree)
    if target and target.value in scope.spelling.squares:
        return _range_of_square(tree, target, scope)
    if tree.value != (">",) or tree.right.value != "0":
        return None
    square = tree.left
    if square.squared_name and square.squared_name not in ranged:
        return scope.formula(square.left), POSITIVE_REALS
    return None


def _range_of_square(tree: Tree, root: Tree, scope: Scope) -> tuple[Symbol, Range]:
    square = root.made("name", scope.spelling.squares[root.value])
    renamed = tuple(square if part is root else part for part in tree.parts)
    if stated := scope.ranged(replace(tree, parts=renamed)):
        x, where = stated
        if not where.integer and where.lower.is_nonnegative:
            return x, replace(where, lower=where.lower**2, upper=where.upper**2)
        if not (where.integer or where.lower_closed or where.upper.is_infinite):
            return x, replace(where, lower=S.Zero, upper=where.upper**2)
    raise tree.error(f"{root} stands for the positive root of {root}^2.")
