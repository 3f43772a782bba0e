"""Finds closed forms and conditions. Nothing here prints or checks."""
