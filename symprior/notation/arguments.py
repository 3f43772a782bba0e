"""A family's arguments, matched to its parameters, unless the call can be read in two ways."""

from collections import defaultdict

from sympy import Symbol

from symprior.core.symbols import symbol
from symprior.families.clashes import clashes_of
from symprior.families.entries import Parametrisation
from symprior.families.family import Family
from symprior.notation.spreads import spread_parameter
from symprior.syntax.family_names import plain
from symprior.syntax.formulas import Scope
from symprior.syntax.trees import Tree

# Other words for the keywords of a family's further parametrisations.
_SYNONYMS = {
    "variance": "var", "sigma2": "var", "prec": "precision", "tau": "precision",
    "phi": "precision", "kappa": "precision", "concentration": "precision", "mu": "mean",
    "theta": "scale", "alpha": "shape", "beta": "rate",
}  # fmt: skip


def require_one_meaning(call: Tree) -> None:
    """Refuse a call that other books or programs read otherwise, and give each replacement."""
    positional = [value for keyword, value in call.arguments if keyword is None]
    as_typed = {keyword: value for keyword, value in call.arguments if keyword}
    named = {plain(keyword): value for keyword, value in as_typed.items()} | as_typed
    for clash in clashes_of(call.value):
        given = named | dict(zip(clash.positional, positional, strict=False))
        if set(clash.keywords.split()) <= set(given) and (clash.keywords or positional):
            typed: dict[str, str] = defaultdict(lambda: "...")
            typed |= {name: default for name, default in clash.positional.items() if default}
            typed |= {name: _as_factor(value) for name, value in given.items()}
            ways = [f"{way.format_map(typed)} for {who}" for way, who in clash.readings.items()]
            raise call.error(f"This has more than one meaning. Write {', or '.join(ways)}.")


def _as_factor(tree: Tree) -> str:
    if tree.kind in ("name", "number", "call", "group"):
        return str(tree)
    return f"({tree})"


def match_arguments(
    family: Family, call: Tree, scope: Scope
) -> tuple[Parametrisation, dict[Symbol, Tree]]:
    """The parametrisation that the call uses, and the argument for each of its parameters."""
    given: dict[Symbol, Tree] = {}
    for k, part in enumerate(call.parts):
        keyword, value = part.as_argument()
        if keyword:
            parameter = _by_keyword(family, keyword, part)
        else:
            parameter = _by_position(family, k, call, scope)
        if parameter in given:
            raise part.error("This parameter is given twice.")
        given[parameter] = value
    for parametrisation in family.parametrisations:
        allowed = set(parametrisation.ranges)
        required = allowed - set(family.default_values)
        if required <= set(given) <= allowed:
            return parametrisation, given
    raise call.error(
        f"These arguments do not fix a {family.name} distribution. Write {_usage(family)}."
    )


def _by_keyword(family: Family, keyword: str, argument: Tree) -> Symbol:
    if keyword in family.parameters:  # the hypergeometric has both N and n
        return symbol(keyword)
    further = family.further_keywords
    synonyms = {word: further[usual] for word, usual in _SYNONYMS.items() if usual in further}
    own = {plain(word): p for p, words in family.parameters.items() for word in (p, *words.split())}
    parameters = synonyms | {word: symbol(p) for word, p in own.items()} | further
    if plain(keyword) not in parameters:
        known = ", ".join([*family.keywords, *further])
        raise argument.error(f"{family.name} has no parameter {keyword}. It takes {known}.")
    return parameters[plain(keyword)]


def _by_position(family: Family, k: int, call: Tree, scope: Scope) -> Symbol:
    if family.keywords_only:
        pairs = zip(family.keywords, call.arguments, strict=False)
        named = ", ".join(f"{keyword}={argument.value}" for keyword, argument in pairs)
        raise call.error(
            "Books and software disagree on the order of these parameters. Name them, as "
            f"{family.name}({named})."
        )
    follows_keyword = any(part.is_assignment for part in call.parts[:k])
    if follows_keyword or k >= len(family.symbols):
        raise call.parts[k].error(f"This argument has no place. Write {_usage(family)}.")
    parameter = family.symbols[k]
    if parameter.name == family.spread:
        return spread_parameter(family, call, call.parts[k], scope)
    return parameter


def _usage(family: Family) -> str:
    return f"{family.name}({', '.join(f'{keyword}=...' for keyword in family.keywords)})"
