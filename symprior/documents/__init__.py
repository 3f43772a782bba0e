"""Finds the markers in a user's document, and rewrites only what symprior wrote between them.

`comments` finds all that looks like a marker. `markdown`, `latex` and `restructured` say where
each stands. `regions` pairs them, `generated` tells symprior's output from the user's text,
`rewriting` puts fresh output in place, and `saving` writes the file. `columns` reads how wide
a LaTeX document's lines are.
"""

from symprior.documents.columns import Layout, layout_of
from symprior.documents.files import Document, find
from symprior.documents.regions import Region
from symprior.documents.rewriting import listing, rewrite, verbatim
from symprior.documents.saving import require_finished_write, save

__all__ = [
    "Document",
    "Layout",
    "Region",
    "find",
    "layout_of",
    "listing",
    "require_finished_write",
    "rewrite",
    "save",
    "verbatim",
]
