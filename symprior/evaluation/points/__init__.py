"""Seeded points of a domain, at which to try a formula."""
