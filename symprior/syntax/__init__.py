"""Text to syntax trees, and trees to formulas. No text is ever evaluated as code.

    text → tokens    `tokens` and `latex`; `slips` refuses marks that only look like arithmetic
    tokens → trees   `parser`, on a `cursor`; `statements` adds the ways that books state a model,
                     and `ambiguities` refuses what has two readings
    trees → trees    `spelling` gives each symbol one name
    trees → SymPy    `formulas`, with `numbers`, `sets` and the table of `functions`

Of the families, this layer knows only the names, from `family_names`.
"""
