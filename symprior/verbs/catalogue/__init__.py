"""Each named family's entry in the catalogue: its information, priors and posteriors."""
