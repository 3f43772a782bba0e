"""The arguments of a call such as MultivariateNormal(m, precision=P)."""

import re

from symprior.core.records import record
from symprior.families.matrices.table import Slot, parameters_of
from symprior.syntax.family_names import family_file, family_names, matrix_family, plain
from symprior.syntax.trees import Tree

NORMAL = "MultivariateNormal"


@record
class MatrixCall:
    name: str
    arguments: list[tuple[Slot, Tree]]  # in positional order
    is_inverted: bool  # a precision stands for the covariance


def may_be_multivariate_normal(call: Tree) -> bool:
    """Normal(m, V) is, if V is a matrix."""
    return family_names().get(plain(call.value)) == "Normal" and len(call.parts) == 2


def family_of(call: Tree) -> str | None:
    return NORMAL if re.fullmatch(r"N_\w+", call.value) else matrix_family(call.value)


def matched(name: str, call: Tree) -> MatrixCall:
    parameters = parameters_of(name)
    slots = list(parameters.values())
    places = {plain(word): k for k, words in enumerate(parameters) for word in words.split()}
    inverted = family_file("matrices.toml")[name].get("inverted", "").split()
    places |= dict.fromkeys(inverted, len(slots) - 1)
    usage = f"Write {name}({', '.join(f'{words.split()[0]}=...' for words in parameters)})."
    given: dict[int, Tree] = {}
    arguments = call.arguments
    if len(arguments) > len(slots) and slots[-1] in (Slot.POSITIVE_VECTOR, Slot.SIMPLEX):
        listed = call.made("group", "[]", *call.parts[len(slots) - 1 :])
        arguments = [*arguments[: len(slots) - 1], listed.as_argument()]
    for k, (keyword, value) in enumerate(arguments):
        place = k if keyword is None else places.get(plain(keyword))
        if place is None or place in given:
            raise value.error(f"This argument has no place. {usage}")
        given[place] = value
    if sorted(given) != list(range(len(slots))):
        raise call.error(f"These arguments do not fix a {name} distribution. {usage}")
    is_inverted = any(keyword and plain(keyword) in inverted for keyword, _ in arguments)
    return MatrixCall(name, [(slot, given[k]) for k, slot in enumerate(slots)], is_inverted)
