"""What each result means, written from the input as it was read, for the check to hold it to.

Nothing here calls the calculus. Each function takes the finished derivation last, so that what is
checked is what the user gets.
"""
