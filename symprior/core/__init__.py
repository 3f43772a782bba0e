"""What every other package is written in.

symbols, nodes         indexed symbols, and the expression nodes that SymPy lacks
building, parts        expressions made safely, and taken apart
public_form            the plain SymPy that users get; `typed_form` is the text that they type
ranges, domain         what is known of the symbols; `assumptions` adds a result's conditions
signs, sign_rules      the signs that an expression can take, with `trial_points` to save work
model, conventions     factors on a domain, and how the user writes
steps                  the lines of a page
limits, errors         and `digits` and `pickling`
"""
