"""Models of several levels: the verbs `conditional`, `marginal` and `gibbs`.

A joint density stays a list of `pieces`, each a product over some indices. To find the density of
θⱼ given some variables, with the others integrated out:

    models        reads the model, and `question` what is asked of it
    singling      splits each product into the factor for j, and those for the other indices
    elimination   integrates each latent variable out of the pieces that hold it
    kernels       multiplies the pieces that hold a variable, with its sums taken apart
    integrals     hands a kernel to the calculus, with plain symbols for its sums
    laws          normalises and names the last kernel, with `squares`
    propriety     decides whether a density of several unknowns has finite mass
    bounds        shows that for all data, where proper priors do for almost all
    conditioning  takes these steps in turn

`letters` names what a page abbreviates, and `definitions` says what each result means. `updates`
serves `posterior` and `predictive` where a model is more than one sample.
"""
