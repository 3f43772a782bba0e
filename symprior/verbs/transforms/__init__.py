"""Changes of variables: the verb `transform`.

    maps               reads the old density and the equations of the map
    change             picks one of the next three, and names the new density
    one_variable       a continuous variable, branch by branch
    whole_numbers      a whole-number variable, mass by mass
    several_variables  a joint density, on the parts of its support that `charts` finds

Each of the last four returns a frozen record, which the module of the same name in `steps/` writes.
`definitions` says what the result means, for the check.

    sample_laws        the law of a sample's statistic, by one of the next two
    extremes           the largest and the smallest
    sums               the sum of any number of terms

`steps/samples` writes these, and `sample_definitions` says what they mean.
"""
