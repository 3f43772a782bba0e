"""Expectations, probabilities, propriety and identities."""
