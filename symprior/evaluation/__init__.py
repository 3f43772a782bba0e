"""Formulas as numbers.

There is one evaluator for each kind of answer. Each takes its special functions from the records
in `special`, and each package imports only from those below it.

    package      evaluator         its answer
    floats/      Floats            float64 arrays, with a bound on the error of each element
    points/      (none)            seeded points of a domain, at which to try a formula
    balls/       Balls             a rational, or a ball that is certain to hold the value
    precise/     Point             an mpmath number with the digits asked for, or NoValueError
    quadrature/  Arrays, Enclosures   an integrand at many places, and its range over whole cells

`walk` has what the evaluators on arrays share: the walk over the tree with its memory, the logic of
conditions, and the choice among cases. `conditions` has that logic for a single point.

Why floats are evaluated in two ways:

- They make opposite promises. `Floats` must never understate its error, and may give up on any
  element, which mpmath then redoes. So it has no rule for 0 · ∞, a sample or an integral, and it
  adds signed logarithms all at once, as its bound needs each term's share of the sum. `Arrays` has
  nothing to fall back on among a million abscissae. It must answer at poles and beyond the support,
  it adds in pairs to keep the digits of 1 + ε, and it spends no time on a bound at each node.
- The check needs both. A posterior's sum over the data is evaluated by `Arrays`, and is held
  against the product of the density over the raw data, which `Floats` evaluates.
"""
