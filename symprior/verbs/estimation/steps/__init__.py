"""The pages of `mle` and `laplace`."""
