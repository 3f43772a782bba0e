"""Results of hierarchical models, which hold elements of arrays and sums over indices.

At given values such a density is an ordinary one, and all its numbers come from that.

    distribution   keeps the values as they come, and makes the ordinary density when it is asked
    cases          the density with its family, under one test
    verdict        when it is proper, which may be more often than its closed form holds
    from_kernel    the density at values where that form fails
    each_element   draws, densities and moments for every j at once
    function       the lambdified density
    comparing      a claim, at small sizes
    derivation     the results of `conditional` and of `gibbs`
"""
