"""Domains and signs, expression nodes, steps, limits and errors."""
