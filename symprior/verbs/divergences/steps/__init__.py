"""Writes the pages of divergences, entropies and penalised-complexity priors."""
