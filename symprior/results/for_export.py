"""Each kind of density, as `exporting` takes it, with the inputs of its lambdified function."""

import inspect
import re
from itertools import takewhile
from typing import Any

from sympy import Expr, S, Symbol

from symprior.core.domain import Domain
from symprior.core.steps import Step
from symprior.core.symbols import is_index, is_indexed, stem
from symprior.data.meaning.arrays import Known, keywords_of
from symprior.evaluation.floats.lambdified import Function
from symprior.exporting.program import Density, Input, Shape
from symprior.results.presentation import Presentation, propriety_in_words


def names_in(function: Any) -> list[str]:
    return list(inspect.signature(function).parameters)


def plain_density(value: Expr, function: Function, shown: Presentation) -> Density:
    pairs = zip(function.symbols, names_in(function), strict=True)
    inputs = [Input(x, name, (None,) if x in function.data else ()) for x, name in pairs]
    return described(value, shown.work.domain, inputs, shown)


def described(value: Expr, domain: Domain, inputs: list[Input], shown: Presentation) -> Density:
    law, conditions = shown.law, shown.work.conditions
    assert law is not None
    notes = []
    if law.model.normalised:
        notes.append("This is the logarithm of its density.")
    else:
        state = shown.sentence(propriety_in_words(law))
        notes.append(f"This is the logarithm of its density, up to a constant ({state}).")
    if conditions != S.true:
        notes.append(f"It holds if {shown.sentence((conditions,))}.")
    if any(domain[x].atoms for x in shown.variables):
        notes.append("At a point mass it is the logarithm of that mass.")
    if shown.report is None or not shown.report.passed:
        notes.append(shown.verdict_in_words)
    title, note = (_signs_in_words(t, domain) for t in (_with_the_model(shown), " ".join(notes)))
    return Density(value, domain, shown.variables, inputs, conditions, title, [note])


def _signs_in_words(text: str, domain: Domain) -> str:
    """Σ and Π would be spelt as letters. They are such only if the model has that letter."""
    for sign, letter, word in (("Σ", "Sigma", "sum"), ("Π", "Pi", "prod")):
        is_letter = any(x.name.startswith(letter) for x in domain.ranges)
        text = re.sub(f"{sign}(?=[ᵢⱼₖ])" if is_letter else sign, word, text)
    return text


def _with_the_model(shown: Presentation) -> str:
    """A title leaves out a long model, which the first lines of the page then give."""
    title = shown.sentence(shown.title)
    steps = [line for line in shown.work.lines if isinstance(line, Step)]
    if ", where " in title or not steps:
        return title
    stated = list(takewhile(lambda step: step.relation == "~", steps)) or steps[:1]
    return f"{title}, where {'; '.join(shown.line(step).text for step in stated)}"


def indexed_input(x: Symbol, name: str, domain: Domain) -> Input:
    if is_index(x) or not is_indexed(x):
        return Input(x, name)
    shape: Shape = tuple(domain[subscript].upper for subscript in x.subscripts)
    return Input(x, name, shape)


def indexed_values(known: Known) -> list[tuple[Input, Any]]:
    symbols = keywords_of(known.domain)
    values: list[tuple[Input, Any]] = [(Input(x, stem(x)), v) for x, v in known.numbers.items()]
    for name, array in known.arrays.items():
        own = indexed_input(symbols[name], name, known.domain)
        values.append((own, array))
    return values
