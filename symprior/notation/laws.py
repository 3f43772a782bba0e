"""The right-hand side of '~' when it names a distribution: a family, or one built from others."""

from collections.abc import Callable
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.decisions import is_zero
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.nodes import Label, free, indicator
from symprior.core.ranges import Range
from symprior.core.symbols import symbol
from symprior.core.typed_form import typed
from symprior.families import by_name
from symprior.families.entries import X
from symprior.families.members import with_keyword
from symprior.families.mixtures import Term, mixture_density, mixture_label, mixture_support
from symprior.families.truncation import ENDS, Cut, censored, censored_by_event, truncated
from symprior.notation import joint
from symprior.notation.arguments import match_arguments, require_one_meaning
from symprior.notation.calls import FamilyCall, Need, needs_of_shares
from symprior.notation.weighted import as_mixture
from symprior.syntax.family_names import is_family, plain
from symprior.syntax.formulas import Scope
from symprior.syntax.trees import Tree

_YES_OR_NO = Range(S.Zero, S.One, integer=True)


def read_law(tree: Tree, variables: list[Symbol], scope: Scope) -> FamilyCall | None:
    """None if the tree is a typed density."""
    call = _call_in(tree, {x.name for x in variables}, scope)
    if call is None:
        return None
    name = plain(call.value)
    if name in OF_SEVERAL_VARIABLES:
        return OF_SEVERAL_VARIABLES[name](call, variables, scope)
    if len(variables) != 1:
        raise call.error(
            f"{call.value} is a distribution of one variable. Give each variable its own statement."
        )
    return OF_ONE_VARIABLE.get(name, _from_table)(call, variables[0], scope)


def _call_in(tree: Tree, variables: set[str], scope: Scope) -> Tree | None:
    """The tree as the call of a distribution, which a weighted sum is too."""

    def is_distribution(part: Tree) -> bool:
        if part.kind != "call" or not _is_known(part.value):
            return False
        is_product = part.value in scope.symbols and len(part.parts) == 1
        names = {name for argument in part.arguments for name in argument.value.names()}
        return not is_product and names.isdisjoint(variables)

    call = tree.unbracketed.as_call()
    is_constant = variables.isdisjoint(_names_without_keywords(tree))
    if call and is_constant and call.value not in scope.symbols:
        require_one_meaning(call)
    if call and is_distribution(call):
        return call
    if is_constant:
        return as_mixture(tree, is_distribution)
    return None


def _is_known(word: str) -> bool:
    return is_family(word) or plain(word) in (*OF_ONE_VARIABLE, *OF_SEVERAL_VARIABLES)


def _names_without_keywords(tree: Tree) -> list[str]:
    """The names in a tree, other than the p of p=0.5."""
    if tree.kind == "name":
        return [tree.value]
    return [name for _, part in tree.arguments for name in _names_without_keywords(part)]


def _from_table(call: Tree, x: Symbol, scope: Scope) -> FamilyCall:
    family = by_name()[plain(call.value)]
    parametrisation, given = match_arguments(family, call, scope)
    values = family.default_values | {p: _argument(tree, scope) for p, tree in given.items()}
    scope.spread_keywords |= {p.name for p in given} & {"var", "precision"}
    if family.support == _YES_OR_NO and (event := _certain_event(values)) is not None:
        return _indicator_of(event, x, family.name, call)
    tied = [p for p, other in family.allowed_ties if values[p] == values[other]]
    needs = [
        Need(values[p], parametrisation.ranges[p].substitute(values), tree, family.limits_of(p))
        for p, tree in given.items()
        if p not in tied
    ]
    shown: list[Basic] = []
    for argument, p in zip(call.arguments, given, strict=True):
        if argument.keyword or p not in family.symbols:
            shown.append(with_keyword(argument.keyword or p.name, values[p]))
        else:
            shown.append(values[p])
    values |= {p: substitute(value, values) for p, value in parametrisation.values.items()}

    def with_form(formula: Expr, support: Range) -> FamilyCall:
        return FamilyCall(
            Label.of(family.name, shown),
            {x: support.substitute(values)},
            lambda _: substitute(formula, {**values, X: x}),
            needs,
            family.name,
        )

    whole = with_form(family.formula, family.support)
    if not family.shape:
        return whole
    return replace(
        whole,
        shape=values[symbol(family.shape)],
        with_sign=lambda sign: with_form(*family.forms_by_sign[sign]),
    ).narrowed(Domain())


def _argument(tree: Tree, scope: Scope) -> Expr:
    """A condition, as in Bernoulli(z > 0), stands for its indicator."""
    if tree.is_condition:
        return indicator(scope.condition(tree))
    return scope.formula(tree)


def _certain_event(values: dict[Symbol, Expr]) -> Boolean | None:
    """The event, if the only argument is its indicator."""
    value, *others = values.values()
    if others or not value.is_Piecewise or value != indicator(value.args[0].cond):
        return None
    return value.args[0].cond


def _indicator_of(event: Boolean, x: Symbol, name: str, tree: Tree) -> FamilyCall:
    """x is 1 exactly when the event happens. A family's formula would have 0⁰ here."""
    density = x * indicator(event) + (1 - x) * indicator(~event)
    label = Label.of(name, [indicator(event)])
    needs = [Need(s, Range(), tree) for s in sorted(free(event), key=str)]
    return FamilyCall(label, {x: _YES_OR_NO}, lambda _: density, needs)


def _inner(tree: Tree, x: Symbol, scope: Scope) -> FamilyCall:
    """A distribution that is the argument of another."""
    inner = read_law(tree, [x], scope)
    if inner is None:
        raise tree.error("A named distribution, such as Poisson(r), is expected here.")
    if not inner.is_density:
        raise tree.error("Censoring by an event must be the outermost part of a distribution.")
    return inner


def _on_own_support(inner: FamilyCall, domain: Domain) -> Expr:
    return inner.density(domain.with_ranges(inner.supports))


def _point(call: Tree, x: Symbol, scope: Scope) -> FamilyCall:
    if len(call.parts) != 1:
        raise call.error("Write Point(value).")
    value = _argument(call.operand, scope)
    if (event := _certain_event({x: value})) is not None:
        return _indicator_of(event, x, "Point", call)
    support = Range.point(value, integer=True)
    return FamilyCall(Label.of("Point", [value]), {x: support}, lambda _: S.One)


def _mixture(call: Tree, x: Symbol, scope: Scope) -> FamilyCall:
    if len(call.parts) < 4 or len(call.parts) % 2:
        raise call.error("Write Mixture(w, F, 1 - w, G): each weight before its distribution.")
    weights = [scope.formula(tree) for tree in call.parts[::2]]
    total = sp.Add(*weights)
    if total.is_number:
        _require_one(total, call, Domain())
    inners = [_inner(tree, x, scope) for tree in call.parts[1::2]]
    components = list(zip(weights, inners, strict=True))
    with call.blamed():
        support = mixture_support([inner.supports[x] for inner in inners])

    def density(domain: Domain) -> Expr:
        _require_one(total, call, domain)
        terms = [Term(w * _on_own_support(f, domain), f.supports[x]) for w, f in components]
        return mixture_density(terms, x, support, domain)

    needs = []
    for share, inner in zip(needs_of_shares(weights, call.parts[::2]), inners, strict=True):
        needs += [share, *inner.needs]
    label = mixture_label([(weight, inner.label) for weight, inner in components])
    return FamilyCall(label, {x: support}, density, needs)


def _require_one(total: Expr, call: Tree, domain: Domain) -> None:
    if not is_zero(total - 1, domain):
        raise call.error(
            f"The weights add up to {typed(total)}. Make them add up to 1, as w and 1 - w do."
        )


def _truncated(call: Tree, x: Symbol, scope: Scope) -> FamilyCall:
    inner, cut = _with_limits("Truncated", call, x, scope)

    def density(domain: Domain) -> Expr:
        return truncated(_on_own_support(inner, domain), x, cut, domain)

    return replace(inner, supports={x: cut.kept}, density=density)


def _censored(call: Tree, x: Symbol, scope: Scope) -> FamilyCall:
    if [str(keyword).lower() for keyword, _ in call.arguments[1:]] == ["event"]:
        return _censored_by_event(call, x, scope)
    inner, cut = _with_limits("Censored", call, x, scope)

    def density(domain: Domain) -> Expr:
        return censored(_on_own_support(inner, domain), x, cut, domain)

    return replace(inner, supports={x: cut.kept_with_atoms}, density=density)


def _with_limits(name: str, call: Tree, x: Symbol, scope: Scope) -> tuple[FamilyCall, Cut]:
    """The uncut distribution, but with the label and the needs of the whole call; and its cut."""
    trees = _limit_trees(name, call)
    inner = _inner(call.parts[0], x, scope)
    limits = {end: scope.formula(tree, infinite=True) for end, tree in trees.items()}
    if inner.supports[x].atoms:
        raise call.error(f"{name} needs a distribution without point masses.")
    cut = Cut.of(inner.supports[x], limits)
    shown = [with_keyword(end, at) for end, at in cut.limits.items()]
    needs = [Need(at, cut.room_for(end), trees[end]) for end, at in cut.limits.items()]
    label = Label.of(name, [inner.label, *shown])
    return FamilyCall(label, inner.supports, inner.density, inner.needs + needs), cut


def _limit_trees(name: str, call: Tree) -> dict[str, Tree]:
    """Each limit under its end. One that stands alone needs its keyword."""
    given = call.arguments[1:]
    trees = {(word or ENDS[k % 2]).lower(): tree for k, (word, tree) in enumerate(given)}
    are_distinct_ends = len(trees) == len(given) and set(trees) <= set(ENDS)
    is_unnamed = len(given) == 1 and given[0].keyword is None
    if not given or not are_distinct_ends or is_unnamed:
        raise call.error(f"Write {name}(F, lower=..., upper=...), with one limit or both.")
    return trees


def _censored_by_event(call: Tree, x: Symbol, scope: Scope) -> FamilyCall:
    inner = _inner(call.parts[0], x, scope)
    column = call.arguments[1].value
    event = scope.formula(column)
    support = inner.supports[x]
    if not event.is_Symbol or support.atoms:
        raise column.error(
            "Write event= with the name of a column of 0 and 1, and no point masses."
        )
    return FamilyCall(
        Label.of("Censored", [inner.label, with_keyword("event", event)]),
        inner.supports,
        lambda domain: censored_by_event(inner.density(domain), x, support, event, domain),
        [*inner.needs, Need(event, Range(S.Zero, S.One, integer=True), column)],
        event=event,
    )


# The readers of what families/built.toml lists.
OF_ONE_VARIABLE: dict[str, Callable[[Tree, Symbol, Scope], FamilyCall]] = {
    "mixture": _mixture,
    "point": _point,
    "dirac": _point,
    "truncated": _truncated,
    "censored": _censored,
    "categorical": joint.read_categorical,
}
OF_SEVERAL_VARIABLES: dict[str, Callable[[Tree, list[Symbol], Scope], FamilyCall]] = {
    "multinomial": joint.read_multinomial,
    "dirichlet": joint.read_dirichlet,
    "bivariatenormal": joint.read_bivariate_normal,
}
