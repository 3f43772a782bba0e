"""What every page has: letters for its functions, a title, and an opening line."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sympy import Basic, Symbol

from symprior.core.model import Model
from symprior.core.nodes import Label, Shown, Statement, named
from symprior.core.parts import size
from symprior.core.steps import Part, Phrase, Relation, Work, phrase

_SPARE_LETTERS = "fghqFGHQ"
_LONGEST_IN_A_TITLE = 16  # the size of the typed densities together
_LONGEST_IN_A_SENTENCE = 36  # the size of a family with its arguments


class Narration(NamedTuple):
    """A finished page. Its `work` is under the assumptions of the result."""

    title: Phrase
    work: Work
    headline: Statement


def letter(preferred: str, work: Work) -> str:
    """A letter for a function that no symbol has taken."""
    taken = {s.name for s in work.domain.ranges}
    return next((name for name in preferred + _SPARE_LETTERS if name not in taken), preferred[0])


def marginal_label(work: Work, variables: Iterable[Basic], given: Iterable[Basic] = ()) -> Label:
    """m(y), for a density with its parameters averaged out."""
    is_taken = any(s.name == "m" for s in work.domain.ranges)
    return Label.of("M" if is_taken else "m", variables, given)


def where(*models: Model) -> Phrase:
    """The models in a title, unless a typed density would make it too long."""
    statements = [s for model in models for s in model.statements]
    typed_densities = [s.right for s in statements if not isinstance(s.right, Label)]
    if not statements or sum(map(size, typed_densities)) >= _LONGEST_IN_A_TITLE:
        return ()
    return phrase(", where ", statements)


def introduce(
    work: Work,
    model: Model,
    letters: str = "f",
    given: Sequence[Symbol] | None = None,
    role: str = "",
    also_called: Shown | None = None,
    relation: Relation = "=",
) -> Shown:
    """Open with the density and its support, as they were read. Return the density, named."""
    domain = model.domain
    if given is None:
        given = [p for p in model.parameters if not domain[p].integer]
    notes: list[Part] = [role] if role else []
    symbols = (*model.variables, *model.parameters)
    notes += [domain[x].shown(x) for x in symbols if x not in domain.definitions]
    for x in model.variables:
        notes += [phrase("a point mass at ", Statement.of(x, "=", a)) for a in domain[x].atoms]
    density = named(letter(letters, work), model.density, model.variables, given)
    reason = calling_it(also_called, notes)
    work.state(density, model.density, reason, relation=relation, variables=model.variables)
    work.add_variables(model.variables)
    return density


def calling_it(name: Shown | None, reason: Part) -> Phrase:
    """The reason of a line, with the name by which later lines refer to its formula, if any."""
    reason = phrase(reason)
    if name is None:
        return reason
    if not reason:
        return phrase("call this ", name)
    return phrase(reason, "; call this ", name)


def write_conclusion(work: Work, laws: Sequence[Statement], *ending: Part) -> None:
    """End with "So x ~ F.", and any further words. Long laws, or several, take a line each."""
    if len(laws) == 1 and size(laws[0].right) <= _LONGEST_IN_A_SENTENCE:
        work.remark("So ", laws[0], ". ", *ending)
        return
    for law in laws:
        work.state(law.left, law.right, relation="~")
    if phrase(*ending):
        work.remark(*ending)
