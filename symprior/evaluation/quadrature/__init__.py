"""Integrals and sums in floats, for many values of the symbols at once, led by interval bounds.

A *row* is one set of values for all that lies outside the integral. The range of each row is
divided into *pieces*, on each of which x = anchor ± eᵗ, and those are cut into *cells* in t.

    integrands           what is read off the formula before any number goes into it
    anchored_pieces      the range, as pieces
    mesh                 the pieces, as cells that are either smooth or negligible
    gauss                the cells, added up
    delicate_sums        a sum that cancels under a root, where floats would leave 0/0
    importance_sampling  a rough value in many variables

Two evaluators serve them. Each is extended to a sum over data in `data_sums`, and then to the
pieces of a range:

    values at places     evaluator.Arrays         samples.Samples     on signed_logs
    ranges over cells    enclosures.Enclosures    bounds.Bounds       on intervals and jets
"""
