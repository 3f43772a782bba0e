"""Reads beliefs from text."""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.building import bare
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.syntax.formulas import Scope
from symprior.syntax.trees import Tree
from symprior.verbs.elicitation.beliefs import Belief, Kind
from symprior.verbs.elicitation.consistency import comparable, require_consistent
from symprior.verbs.elicitation.percentiles import statements

_SUMMARIES = {
    "mean": Kind.MEAN,
    "e": Kind.MEAN,
    "mode": Kind.MODE,
    "sd": Kind.SD,
    "std": Kind.SD,
    "var": Kind.VARIANCE,
    "variance": Kind.VARIANCE,
}
_MEDIAN = "median"
_PROBABILITIES = ("p", "pr", "prob")


def read_beliefs(
    text: str, variables: list[Symbol], domain: Domain, conventions: Conventions
) -> list[Belief]:
    """`variables` holds the prior's variable, then that of the data if there is a likelihood."""
    scope = Scope.of(domain, conventions)
    beliefs = []
    for whole in statements(text, variables, domain):
        trees = whole.parts if whole.kind == "and" else [whole]
        beliefs += [_belief(scope.spelling(tree), variables, scope, domain) for tree in trees]
    require_consistent(beliefs, domain)
    in_latest_words = {belief: belief for belief in beliefs}
    return list(in_latest_words.values())


def _belief(tree: Tree, variables: list[Symbol], scope: Scope, domain: Domain) -> Belief:
    word, argument = _left_side(tree, variables[0])
    value = _number(tree.parts[1], scope)
    x = variables[0]
    if argument:
        if word in _PROBABILITIES:
            return _probability(tree, argument, value, variables, scope, domain)
        x = scope.formula(argument)
        if x not in variables:
            raise _about_something_else(argument, variables)
    if word != _MEDIAN:
        return Belief(_SUMMARIES[word], x, value, tree)
    if domain[x].integer:
        raise tree.error(
            f"A median does not fix a probability for whole numbers. Write P({x} <= {value}) = 0.5."
        )
    return Belief(Kind.PROBABILITY, x, S.Half, tree, upper=value)


def _left_side(tree: Tree, x: Symbol) -> tuple[str, Tree | None]:
    """The word and the argument of `word(argument) = value`, or of `word = value`."""
    if tree.value != ("=",):
        raise _malformed(tree, x)
    head = tree.parts[0]
    arguments: tuple[Tree, ...] = ()
    if head.kind == "beside" and len(head.parts) == 2 and head.parts[1].kind == "group":
        head, group = head.parts
        arguments = group.parts
    if head.kind != "name":
        raise _malformed(tree, x)
    word = head.value.lower()
    is_summary = word in _SUMMARIES or word == _MEDIAN
    if len(arguments) == 1 and (is_summary or word in _PROBABILITIES):
        return word, arguments[0]
    if is_summary and not arguments:
        return word, None
    raise _malformed(tree, x)


def _probability(
    tree: Tree, event: Tree, value: Expr, variables: list[Symbol], scope: Scope, domain: Domain
) -> Belief:
    read = _single_value if event.value == ("=",) else _interval
    x, lower, upper = read(event, variables, scope, domain)
    as_stated = Belief(Kind.PROBABILITY, x, value, tree, lower, upper)
    if as_stated.is_certain:
        return as_stated
    # An end that cuts nothing off the support is dropped, so that equal events look alike.
    support = domain[x]
    if support.lower.is_number and comparable(lower) <= comparable(support.lower) - support.integer:
        lower = S.NegativeInfinity
    if support.upper.is_number and comparable(upper) >= comparable(support.upper):
        upper = S.Infinity
    return Belief(Kind.PROBABILITY, x, value, tree, lower, upper)


def _single_value(
    event: Tree, variables: list[Symbol], scope: Scope, domain: Domain
) -> tuple[Symbol, Expr, Expr]:
    """x = k, as k - 1 < x ≤ k. The event is empty unless k is a whole number."""
    left, right = event.parts
    x = scope.formula(left)
    if x not in variables:
        raise _about_something_else(event, variables)
    if not domain[x].integer:
        raise event.error(f"A single value of {x} has probability 0. State an interval.")
    return x, *_whole_ends(Range.point(_number(right, scope)))


def _interval(
    event: Tree, variables: list[Symbol], scope: Scope, domain: Domain
) -> tuple[Symbol, Expr, Expr]:
    """The event as lower < x ≤ upper."""
    ranged = scope.ranged(event)
    if ranged is None or ranged[0] not in variables:
        raise _about_something_else(event, variables)
    x, where = ranged
    if where.symbols:
        raise event.error("A belief needs numbers here.")
    if domain[x].integer:
        return x, *_whole_ends(where)
    return x, where.lower, where.upper


def _whole_ends(where: Range) -> tuple[Expr, Expr]:
    """The last whole number before a range, and the last one in it."""
    lower = sp.ceiling(where.lower) - 1 if where.lower_closed else sp.floor(where.lower)
    upper = sp.floor(where.upper) if where.upper_closed else sp.ceiling(where.upper) - 1
    return lower, upper


def _number(tree: Tree, scope: Scope) -> Expr:
    value = bare(scope.formula(tree))
    if free(value):
        raise tree.error("A belief needs a number here.")
    return value


def _malformed(tree: Tree, x: Symbol) -> NotationError:
    return tree.error(
        "Write a belief as 'mean = 0.2', 'sd = 0.1', 'mode = 0.1', 'median = 0.1', "
        f"'P({x} < 0.25) = 0.9' or '95% interval = (0.1, 0.4)'."
    )


def _about_something_else(tree: Tree, variables: list[Symbol]) -> NotationError:
    names = " or ".join(map(str, variables))
    message = f"A belief must be about {names}, as in P({variables[0]} < 0.25)."
    if len(variables) == 1:
        message += " For beliefs about data, pass a likelihood."
    return tree.error(message)
