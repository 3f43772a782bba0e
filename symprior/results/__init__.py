"""What a verb returns: derivations and distributions, with their numbers and pictures."""
