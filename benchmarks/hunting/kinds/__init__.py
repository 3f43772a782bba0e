"""The kinds of model. Each module lists RECIPES: functions from a random source to a Question.

A new verb needs only a recipe that calls it. A new kind is a module, named in KINDS.
"""

import math
from random import Random

import numpy as np

from hunting.judge import JudgeError
from hunting.kinds import (
    beliefs,
    conditioning,
    conflict,
    degenerate,
    divergences,
    edges,
    equalities,
    estimates,
    factors,
    hierarchies,
    improper,
    kinks,
    masses,
    matrices,
    offsets,
    peaks,
    plain,
    ranges,
    scales,
    summaries,
    windows,
)
from hunting.question import Question

KINDS = {
    "plain": plain.RECIPES,
    "peaks": peaks.RECIPES,
    "conflict": conflict.RECIPES,
    "windows": windows.RECIPES,
    "kinks": kinks.RECIPES,
    "edges": edges.RECIPES,
    "ranges": ranges.RECIPES,
    "equalities": equalities.RECIPES,
    "degenerate": degenerate.RECIPES,
    "masses": masses.RECIPES,
    "scales": scales.RECIPES,
    "offsets": offsets.RECIPES,
    "beliefs": beliefs.RECIPES,
    "summaries": summaries.RECIPES,
    "conditioning": conditioning.RECIPES,
    "hierarchies": hierarchies.RECIPES,
    "matrices": matrices.RECIPES,
    "improper": improper.RECIPES,
    "divergences": divergences.RECIPES,
    "factors": factors.RECIPES,
    "estimates": estimates.RECIPES,
}
ROTA = ["plain", "plain", *KINDS]  # about a fifth is plain


def kind_of(seed: int) -> str:
    return ROTA[seed % len(ROTA)]


def generate(kind: str, seed: int) -> Question:
    rng = Random(f"{kind} {seed}")
    recipe = rng.choice(KINDS[kind])
    with np.errstate(all="ignore"):  # far nodes overflow to a density of 0
        question = recipe(rng)
    if not question.probes and not question.raises:
        raise JudgeError(f"There is nothing to read from {question.call}.")
    for probe in question.probes:
        if not math.isfinite(probe.expected):
            raise JudgeError(f"{probe.code} is judged {probe.expected} in {question.call}.")
    return question
