"""Text to models. It works on the trees of `syntax`, and leaves all integration to `families`.

`models.Reading` takes these steps in turn, each for all the texts together:

    names     the statements in one spelling, and which names are symbols
    texts     each statement for what it says: a distribution, a range or a constraint. `laws` reads
              a call of a family, with `arguments`, `joint` and `weighted`
    domains   all that is said and implied of the symbols, as one Domain, with `ranges`, `samples`,
              `defaults` and `supports`. `arrays` stands in for `samples` in a hierarchical model
    factors   each density on that domain, as a Factor

`premises` seeks a point at which an argument is out of range, or a density is not real or negative.
"""
