"""A family's arguments, matched to its parameters, unless the call can be read in two ways."""

from collections import defaultdict

from sympy import Symbol

from symprior.core.symbols import symbol
from symprior.families import Family, clashes, plain
from symprior.notation.formulas import Scope
from symprior.notation.templates import Form, Template, keyword, template
from symprior.notation.trees import Tree
from symprior.printing.names import Name

_SYNONYMS = {
    "variance": "var", "sigma2": "var", "prec": "precision", "tau": "precision",
    "phi": "precision", "kappa": "precision", "concentration": "precision", "mu": "mean",
    "theta": "scale", "alpha": "shape", "beta": "rate",
}  # fmt: skip
_PRECISIONS = ("tau", "lambda", "phi", "kappa", "prec", "precision")
_VARIANCES = ("sigma2", "sigmasq", "var", "variance")


def require_one_meaning(call: Tree) -> None:
    """Refuse a call that other books or programs read otherwise, and give each replacement."""
    arguments = list(map(keyword, call.parts))
    positional = [value for word, value in arguments if word is None]
    for clash in clashes():
        if plain(call.value) not in map(plain, clash.names.split()):
            continue
        places = [place.partition("=") for place in clash.positions.split()]
        given = {plain(word): value for word, value in arguments if word}
        given |= {place[0]: value for place, value in zip(places, positional, strict=False)}
        if set(clash.keywords.split()) <= set(given) and (clash.keywords or positional):
            typed = defaultdict(lambda: "...", {name: usual or "..." for name, _, usual in places})
            typed |= {name: _as_factor(value) for name, value in given.items()}
            ways = [f"{way.format_map(typed)} for {who}" for way, who in clash.readings.items()]
            raise call.error(f"This has more than one meaning. Write {', or '.join(ways)}.")


def _as_factor(tree: Tree) -> str:
    return str(tree) if tree.kind in ("name", "number", "call", "group") else f"({tree})"


def match_arguments(family: Family, call: Tree, scope: Scope) -> tuple[Form, dict[Symbol, Tree]]:
    """The form that the call uses, and the argument for each of its keywords."""
    model = template(family)
    usage = f"{family.name}({', '.join(k + '=...' for k in family.keywords)})"
    names = _keywords(model)
    given: dict[Symbol, Tree] = {}
    for k, (word, value) in enumerate(map(keyword, call.parts)):
        if word is None and family.keywords_only:
            pairs = zip(family.keywords, call.parts, strict=False)
            raise call.error(
                "Books and software disagree on the order of these parameters. Name them, as "
                f"{family.name}({', '.join(f'{key}={keyword(part)[1]}' for key, part in pairs)})."
            )
        is_late = k >= len(model.parameters) or any(keyword(p)[0] for p in call.parts[:k])
        if word is None and is_late:
            raise value.error(f"This argument has no place. Write {usage}.")
        if word is not None and plain(word) not in names:
            known = [*family.keywords, *_further(model)]
            raise call.parts[k].error(
                f"{family.name} has no parameter {word}. It takes {', '.join(known)}."
            )
        parameter = names[plain(word)] if word else model.parameters[k]
        if word is None and parameter.name == family.spread:
            parameter = _spread(model, call, value, scope)
        if parameter in given:
            raise call.parts[k].error("This parameter is given twice.")
        given[parameter] = value
    for form in model.forms:
        if set(form.ranges) - set(model.defaults) <= set(given) <= set(form.ranges):
            return form, given
    raise call.error(f"These arguments do not fix a {family.name} distribution. Write {usage}.")


def _further(model: Template) -> dict[str, Symbol]:
    """The keywords of the other parametrisations."""
    return {p.name: p for form in model.forms[1:] for p in form.ranges if p not in model.parameters}


def _keywords(model: Template) -> dict[str, Symbol]:
    further = _further(model)
    synonyms = {old: further[new] for old, new in _SYNONYMS.items() if new in further}
    own = {
        plain(word): symbol(p)
        for p, words in model.family.parameters.items()
        for word in (p, *words.split())
    }
    return synonyms | own | further


def _spread(model: Template, call: Tree, value: Tree, scope: Scope) -> Symbol:
    """A positional spread is a variance where it is written with squares."""
    family, variance = model.family, _further(model).get("var")
    word = family.parameters[family.spread].split()[0]
    squares = set(scope.spelling.squares.values())
    meaning = scope.definitions.get(value.value) if value.kind == "name" else None
    is_hidden = isinstance(meaning, Tree) and _has_square(meaning, squares)
    if variance and value.value not in squares and (is_hidden or _may_be_variance(value)):
        raise value.error(f"This is ambiguous. Write var={value} or {word}={value}.")
    if not _has_square(value, squares):
        if variance and len(call.parts) > 1 and value.value != "1":
            scope.plain_spreads.append((value, word))
        return symbol(family.spread)
    if variance is None:
        raise value.error(
            f"This is ambiguous: in this place {family.name} takes a scale, not its square. Write "
            f"{word}=sqrt({value}) or {word}={value}."
        )
    if not _is_variance(value, squares):
        raise value.error(f"This is ambiguous. Write var={value} or {word}={value}.")
    scope.variances.append(value)
    return variance


def require_one_convention(scope: Scope) -> None:
    """Beside N(μ, σ²), the 10 of N(0, 10) may be a variance too."""
    if scope.variances and scope.plain_spreads:
        value, word = scope.plain_spreads[0]
        raise value.error(
            f"This is ambiguous, as {scope.variances[0]} is a variance. Write var={value} or "
            f"{word}={value}."
        )


def _may_be_variance(tree: Tree) -> bool:
    """10^6, σ·σ and one over a precision are how a variance is often written."""
    tree = tree.unbracketed
    if tree.kind == "^":
        base, exponent = tree.parts[0], tree.parts[1].unbracketed
        is_inverse = exponent.kind == "negate" and base.kind == "name"
        return (base.value == "10" and not tree.is_square) or (is_inverse and _is_precision(base))
    if tree.kind not in ("*", "beside"):
        return False
    names = [part.value for part in tree.parts if part.kind == "name"]
    below = [part.parts[0] for part in tree.parts if part.kind == "invert"]
    is_plain = not any(part.kind == "call" for part in tree.walk())
    return len(set(names)) < len(names) or (
        is_plain and not names and any(map(_is_precision, below))
    )


def _is_precision(tree: Tree) -> bool:
    return any(Name.of(name).stem in _PRECISIONS for name in tree.names())


def _has_square(tree: Tree, squares: set[str]) -> bool:
    """Whether it holds a square that is not under a root or another function."""
    if tree.kind == "name":
        return tree.value in squares or plain(tree.value) in _VARIANCES
    is_arithmetic = tree.kind in ("*", "beside", "+", "group", "invert")
    return tree.is_square or (is_arithmetic and any(_has_square(p, squares) for p in tree.parts))


def _is_variance(tree: Tree, squares: set[str], is_whole: bool = True) -> bool:
    """σ², g σ²/n and 1 + τ² are, but 1/τ² and σ (1 + x²) may not be."""
    tree = tree.unbracketed
    if tree.kind == "+":
        terms = [term for term in tree.parts if term.names() or not is_whole]
        return all(_is_variance(term, squares, is_whole=False) for term in terms)
    if tree.kind in ("*", "beside"):
        return any(_is_variance(factor, squares, is_whole=False) for factor in tree.parts)
    return tree.is_square or (tree.kind == "name" and tree.value in squares)
