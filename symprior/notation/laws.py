"""The right-hand side of '~' when it names a distribution: a family, or one built from others."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.normal_form import without_kinks
from symprior.calculus.algebra.recurrences import is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.solving import smooth_pieces
from symprior.calculus.integrals.integration import integrate
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import build, power, substitute, typed
from symprior.core.nodes import Label
from symprior.core.ranges import COUNTS, POSITIVE_REALS, UNIT_INTERVAL, Range
from symprior.core.symbols import fresh
from symprior.families import by_name, plain
from symprior.notation.arguments import match_arguments, require_one_meaning
from symprior.notation.formulas import Scope
from symprior.notation.templates import X, keyword, template, with_keyword
from symprior.notation.trees import Tree
from symprior.notation.weighted import as_mixture


@dataclass(frozen=True)
class Need:
    """An argument, and the range that it must lie in."""

    value: Expr
    range: Range
    tree: Tree
    limits: tuple[Expr, ...] = ()  # ends of the range at which a prior may have mass


@dataclass(frozen=True)
class Law:
    """`density` waits for the domain, as a truncated law has an integral to do."""

    label: Label
    supports: dict[Symbol, Range]
    density: Callable[[Domain], Expr]
    needs: list[Need] = field(default_factory=list)
    family: str | None = None
    is_density: bool = True  # a likelihood under censoring by a column is not


def read_law(tree: Tree, variables: list[Symbol], scope: Scope) -> Law | None:
    """None if the tree is a typed density."""

    def is_law(part: Tree) -> bool:
        names = {name for argument in part.parts for name in keyword(argument)[1].names()}
        is_known = part.kind == "call" and plain(part.value) in (*by_name(), *BUILT, *JOINT)
        is_product = part.value in scope.symbols and len(part.parts) == 1
        return is_known and not is_product and names.isdisjoint(v.name for v in variables)

    call = tree.unbracketed.as_call()
    is_constant = {v.name for v in variables}.isdisjoint(_without_keywords(tree))
    if call is not None and is_constant and call.value not in scope.symbols:
        require_one_meaning(call)
    if call is None or not is_law(call):
        call = as_mixture(tree, is_law) if is_constant else None
    if call is None:
        return None
    name = plain(call.value)
    if name in JOINT:
        return JOINT[name](call, variables, scope)
    if len(variables) != 1:
        raise call.error(
            f"{call.value} is a distribution of one variable. Give each variable its own statement."
        )
    return BUILT.get(name, _named)(call, variables[0], scope)


def _without_keywords(tree: Tree) -> list[str]:
    """The names in a tree, other than the p of p=0.5."""
    if tree.kind == "name":
        return [tree.value]
    return [name for part in tree.parts for name in _without_keywords(keyword(part)[1])]


def _named(call: Tree, x: Symbol, scope: Scope) -> Law:
    family = by_name()[plain(call.value)]
    model, (form, given) = template(family), match_arguments(family, call, scope)
    values = {**model.defaults, **{p: scope.formula(tree) for p, tree in given.items()}}
    needs = [
        Need(values[p], form.ranges[p].substitute(values), tree, model.limits.get(p, ()))
        for p, tree in given.items()
    ]
    shown = []
    for part, p in zip(call.parts, given, strict=True):
        word = keyword(part)[0] or (p.name if p not in model.parameters else None)
        shown.append(with_keyword(word, values[p]) if word else values[p])
    label = Label.of(family.name, shown)
    values |= {p: substitute(value, values) for p, value in form.values.items()}
    return Law(
        label,
        {x: model.support.substitute(values)},
        lambda _: substitute(model.density, {**values, X: x}),
        needs,
        family.name,
    )


def _inner(tree: Tree, x: Symbol, scope: Scope) -> Law:
    law = read_law(tree, [x], scope)
    if law is None:
        raise tree.error("A named distribution, such as Poisson(r), is expected here.")
    if not law.is_density:
        raise tree.error("Censoring by an event must be the outermost part of a distribution.")
    return law


def _point(call: Tree, x: Symbol, scope: Scope) -> Law:
    if len(call.parts) != 1:
        raise call.error("Write Point(value).")
    value = scope.formula(call.parts[0])
    return Law(Label.of("Point", [value]), {x: Range.point(value, integer=True)}, lambda _: S.One)


def _mixture(call: Tree, x: Symbol, scope: Scope) -> Law:
    if len(call.parts) < 4 or len(call.parts) % 2:
        raise call.error("Write Mixture(w, F, 1 - w, G): each weight before its distribution.")
    weights = [scope.formula(tree) for tree in call.parts[::2]]
    _require_total_of_one(weights, call, None)
    laws = [_inner(tree, x, scope) for tree in call.parts[1::2]]
    ranges = [law.supports[x] for law in laws]
    kinds = {r.integer for r in ranges if not r.is_point}
    if len(kinds) > 1:
        raise call.error("A mixture cannot hold both a continuous and a whole-number family.")
    integer = False not in kinds and (bool(kinds) or all(r.lower.is_Integer for r in ranges))
    if integer and not all(r.lower.is_Integer for r in ranges if r.is_point):
        raise call.error("The points of a discrete mixture must be whole numbers.")
    atoms = (
        ()
        if integer
        else tuple(
            dict.fromkeys(a for r in ranges for a in ((r.lower,) if r.is_point else r.atoms))
        )
    )
    lower, upper = sp.Min(*(r.lower for r in ranges)), sp.Max(*(r.upper for r in ranges))
    support = Range(
        lower,
        upper,
        integer,
        any(r.lower_closed for r in ranges),
        any(r.upper_closed for r in ranges),
        atoms,
    )

    def density(domain: Domain) -> Expr:
        _require_total_of_one(weights, call, domain)
        parts = []
        for weight, law, where in zip(weights, laws, ranges, strict=True):
            part = weight * law.density(domain.with_ranges({x: where}))
            inside = sp.Eq(x, where.lower) if where.is_point else sp.And(*where.conditions(x))
            parts.append(
                part if domain.inside(x).truth(inside) else sp.Piecewise((part, inside), (0, True))
            )
        spread = sp.Add(*(part for part, r in zip(parts, ranges, strict=True) if not r.is_point))

        def mass(point: Expr) -> Expr:
            counted = []
            for part, where in zip(parts, ranges, strict=True):
                has_mass = where.integer or sp.Or(*(sp.Eq(point, atom) for atom in where.atoms))
                counted.append(sp.Piecewise((part, has_mass), (0, True)))
            return without_kinks(substitute(sp.Add(*counted), {x: point}), domain)

        points = atoms or dict.fromkeys(r.lower for r in ranges if r.is_point)
        masses = [(mass(p), sp.Eq(x, p)) for p in points]
        if not integer and spread.has(sp.Piecewise):
            with suppress(UndecidedError):  # the order of the ends may depend on the parameters
                *first, last = smooth_pieces(spread, x, domain.with_ranges({x: support.interior}))
                return sp.Piecewise(*masses, *((f, x < r.upper) for r, f in first), (last[1], True))
        return _flattened(sp.Piecewise(*masses, (spread, True)), domain.with_ranges({x: support}))

    label = Label.of(
        "Mixture", [item for w, law in zip(weights, laws, strict=True) for item in (w, law.label)]
    )
    return Law(
        label,
        {x: support},
        density,
        [
            n
            for w, law in zip(_shares(weights, call.parts[::2]), laws, strict=True)
            for n in (w, *law.needs)
        ],
    )


def _require_total_of_one(weights: list[Expr], call: Tree, domain: Domain | None) -> None:
    """Without a domain, only numbers can be judged."""
    total = sp.Add(*weights)
    if (domain or total.is_number) and not is_zero(total - 1, domain or Domain()):
        raise call.error(
            f"The weights add up to {typed(total)}. Make them add up to 1, as w and 1 - w do."
        )


def _flattened(density: Expr, domain: Domain) -> Expr:
    """One list of cases, without those that cannot arise."""
    if len(density.atoms(sp.Piecewise)) < 2:
        return density
    rows, earlier = [], S.false
    for value, test in sp.piecewise_fold(density).args:
        if simplest(test & ~earlier, domain) != S.false:
            rows.append((value, test))
        earlier |= test
    return sp.Piecewise(*rows[:-1], (rows[-1][0], True))


def _shares(values: list[Expr], trees: Any) -> list[Need]:
    """Probabilities that add up to 1: each symbol among them takes from what the others leave."""
    needs, left = [], S.One
    for value, tree in zip(values, trees, strict=True):
        needs.append(
            Need(
                value,
                Range(S.Zero, left) if value.is_Symbol and value != left else UNIT_INTERVAL,
                tree,
            )
        )
        left -= value
    return needs


def _limited(call: Tree, x: Symbol, scope: Scope) -> Law:
    """Truncated or Censored."""
    name = plain(call.value).capitalize()
    words = [keyword(part) for part in call.parts[1:]]
    if name == "Censored" and [str(word).lower() for word, _ in words] == ["event"]:
        return _right_censored(_inner(call.parts[0], x, scope), words[0][1], x, scope)
    trees = {
        (word or ("lower", "upper")[k % 2]).lower(): tree for k, (word, tree) in enumerate(words)
    }
    if (
        not trees
        or len(trees) != len(words)
        or not set(trees) <= {"lower", "upper"}
        or (len(words) == 1 and not words[0][0])
    ):
        raise call.error(f"Write {name}(F, lower=..., upper=...), with one limit or both.")
    law = _inner(call.parts[0], x, scope)
    whole = law.supports[x]
    cuts = {
        end: value
        for end, tree in trees.items()
        if not (value := scope.formula(tree, infinite=True)).is_infinite
    }
    cuts = {end: value for end, value in cuts.items() if value != getattr(whole, end)}
    lower, upper = cuts.get("lower", whole.lower), cuts.get("upper", whole.upper)
    if whole.atoms:
        raise call.error(f"{name} needs a distribution without point masses.")
    censored = name == "Censored"
    support = Range(
        lower, upper, whole.integer, "lower" in cuts or whole.lower_closed,
        "upper" in cuts or whole.upper_closed,
        tuple(cuts.values()) if censored and not whole.integer else (),
    )  # fmt: skip

    def density(domain: Domain) -> Expr:
        f = law.density(domain.with_ranges({x: whole}))

        def mass(a: Expr, b: Expr) -> Expr:
            return tidy(
                integrate(
                    f, x, domain.with_ranges({x: Range(a, b, whole.integer)}), exists=True
                ).value,
                domain,
            )

        if not censored:
            return f / mass(lower, upper)
        tails = {"lower": (whole.lower, lower), "upper": (upper, whole.upper)}
        rows = [(mass(*tails[end]), sp.Eq(x, value)) for end, value in cuts.items()]
        if len(cuts) == 2 and not domain.positive(upper - lower):  # the limits may coincide
            rows.insert(0, (S.One, sp.Eq(lower, upper)))
        return sp.Piecewise(*rows, (f, True))

    room = {
        "lower": Range(whole.lower, whole.upper, whole.integer),
        "upper": Range(lower, whole.upper, whole.integer),
    }
    label = Label.of(name, [law.label, *(with_keyword(end, v) for end, v in cuts.items())])
    return Law(
        label,
        {x: support},
        density,
        [*law.needs, *(Need(v, room[end], trees[end]) for end, v in cuts.items())],
    )


def _right_censored(law: Law, tree: Tree, x: Symbol, scope: Scope) -> Law:
    """The density at x where the event was seen, and otherwise the chance of lasting beyond x."""
    event, whole = scope.formula(tree), law.supports[x]
    if not event.is_Symbol or whole.atoms:
        raise tree.error("Write event= with the name of a column of 0 and 1, and no point masses.")

    def density(domain: Domain) -> Expr:
        f, later = law.density(domain), fresh("tsuv", domain.ranges)
        beyond = Range(x + int(whole.integer), whole.upper, whole.integer)
        inside = domain.inside(x).with_ranges({later: beyond})
        survival = integrate(substitute(f, {x: later}), later, inside, exists=True).value
        return sp.Piecewise((f, sp.Eq(event, 1)), (tidy(survival, inside), True))

    label = Label.of("Censored", [law.label, with_keyword("event", event)])
    needs = [*law.needs, Need(event, Range(S.Zero, S.One, integer=True), tree)]
    return Law(label, law.supports, density, needs, is_density=False)


def _listed(parts: tuple[Tree, ...]) -> tuple[Tree, ...]:
    """The items of a vector, which may be given one by one or in brackets."""
    return parts[0].parts if len(parts) == 1 and parts[0].kind == "group" else parts


def _probabilities(
    trees: tuple[Tree, ...], call: Tree, scope: Scope
) -> tuple[list[Expr], list[Need]]:
    if not 2 <= len(trees) <= 8:
        raise call.error(f"{call.value} takes from 2 to 8 classes.")
    values = [scope.formula(tree) for tree in trees]
    rest = 1 - sp.Add(*values[:-1])
    if values[-1].is_Symbol and values[-1] != rest and values[-1] not in rest.free_symbols:
        scope.definitions[values[-1].name] = values[-1] = rest
    elif not is_zero(values[-1] - rest, Domain()):
        raise trees[-1].error(
            f"The probabilities must add up to 1, so the last must be {typed(rest)}."
        )
    return values, _shares(values, trees)


def _simplex(
    call: Tree, variables: list[Symbol], classes: int, whole: Expr, integer: bool, scope: Scope
) -> tuple[list[Expr], dict[Symbol, Range]]:
    """All the parts, and the ranges of all but the last, which is what the others leave."""
    if len(variables) not in (classes, classes - 1):
        raise call.error(
            f"There are {classes} classes, so name {classes} variables, or {classes - 1}."
        )
    kept = variables[: classes - 1]
    parts = [*kept, whole - sp.Add(*kept)]
    scope.definitions |= {v.name: parts[-1] for v in variables[classes - 1 :]}
    return parts, {v: Range(S.Zero, whole - sp.Add(*kept[:k]), integer) for k, v in enumerate(kept)}


def _multinomial(call: Tree, variables: list[Symbol], scope: Scope) -> Law:
    chances, needs = _probabilities(_listed(call.parts[1:]), call, scope)
    n = scope.formula(call.parts[0])
    counts, supports = _simplex(call, variables, len(chances), n, True, scope)
    density = build(sp.factorial, n) * sp.Mul(
        *(power(p, y) / build(sp.factorial, y) for p, y in zip(chances, counts, strict=True))
    )
    needs.insert(0, Need(n, COUNTS, call.parts[0]))
    return Law(
        Label.of("Multinomial", [n, *chances]), supports, lambda _: density, needs, "Multinomial"
    )


def dirichlet_density(parts: list[Expr], shapes: list[Expr]) -> Expr:
    constant = build(sp.gamma, sp.Add(*shapes)) / sp.Mul(*(build(sp.gamma, a) for a in shapes))
    return constant * sp.Mul(*(power(p, a - 1) for p, a in zip(parts, shapes, strict=True)))


def _dirichlet(call: Tree, variables: list[Symbol], scope: Scope) -> Law:
    needs = [Need(scope.formula(tree), POSITIVE_REALS, tree) for tree in _listed(call.parts)]
    if not 2 <= len(needs) <= 8:
        raise call.error("Dirichlet takes from 2 to 8 classes.")
    shapes = [need.value for need in needs]
    parts, supports = _simplex(call, variables, len(shapes), S.One, False, scope)
    return Law(
        Label.of("Dirichlet", shapes),
        supports,
        lambda _: dirichlet_density(parts, shapes),
        needs,
        "Dirichlet",
    )


def _categorical(call: Tree, x: Symbol, scope: Scope) -> Law:
    chances, needs = _probabilities(_listed(call.parts), call, scope)
    density = sp.Piecewise(
        *((p, sp.Eq(x, k)) for k, p in enumerate(chances[:-1], 1)), (chances[-1], True)
    )
    return Law(
        Label.of("Categorical", chances),
        {x: Range(S.One, sp.Integer(len(chances)), True)},
        lambda _: density,
        needs,
    )


def _bivariate_normal(call: Tree, variables: list[Symbol], scope: Scope) -> Law:
    if len(variables) != 2 or len(call.parts) != 5:
        raise call.error("Write (x, y) ~ BivariateNormal(mean1, mean2, sd1, sd2, correlation).")
    for tree in (tree for tree in call.parts[2:4] if tree.is_square):
        raise tree.error("BivariateNormal takes standard deviations here, and not variances.")
    ranges = [
        Range(),
        Range(),
        POSITIVE_REALS,
        POSITIVE_REALS,
        replace(UNIT_INTERVAL, lower=S.NegativeOne),
    ]
    needs = [
        Need(scope.formula(tree), where, tree)
        for tree, where in zip(call.parts, ranges, strict=True)
    ]
    m1, m2, s1, s2, rho = values = [need.value for need in needs]
    u, v = (variables[0] - m1) / s1, (variables[1] - m2) / s2
    density = sp.exp(-(u**2 - 2 * rho * u * v + v**2) / (2 * (1 - rho**2))) / (
        2 * sp.pi * s1 * s2 * sp.sqrt(1 - rho**2)
    )
    return Law(
        Label.of("BivariateNormal", values),
        dict.fromkeys(variables, Range()),
        lambda _: density,
        needs,
    )


BUILT: dict[str, Callable[[Tree, Symbol, Scope], Law]] = {
    "mixture": _mixture, "point": _point, "truncated": _limited, "censored": _limited,
    "categorical": _categorical, "dirac": _point,
}  # fmt: skip
JOINT: dict[str, Callable[[Tree, list[Symbol], Scope], Law]] = {
    "multinomial": _multinomial, "dirichlet": _dirichlet, "bivariatenormal": _bivariate_normal,
}  # fmt: skip
