"""Results that hold vectors or matrices.

links         the law of one variable, given later ones, and its numbers
chains        draws and the mode of several links
cut_normals   draws from a normal kernel that is cut
distribution  a chain of links
values        a formula at numbers and arrays, and as a function of them
derivation    the results of the verbs, with their check
claim_reading a claim's text, in the names on the page
comparing     a claim against such a result
"""
