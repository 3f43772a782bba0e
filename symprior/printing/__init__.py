"""Sets steps as text, LaTeX, Markdown and reStructuredText.

From a page down to its marks:

    pages       a title, sentences and chains of steps, in each format
    glossary    the sentence that says what its special functions mean
    alignment   a chain of steps as rows, with their reasons
    breaking    a long formula as lines
    formula     functions, operators, names and conditions
    matrices    vectors, matrices and their measures
    arithmetic  numbers, sums, products and powers
    ordering    which term or factor comes first
    quotients   which factors go below the line
    joining     the brackets and gaps between factors
    decimals    when a rational is a decimal
    styles      the marks of text and of LaTeX, with `names` for symbols and `measure` for widths

`widths` and `spellings` read what users ask for, and `for_docutils` narrows LaTeX to what it knows.
"""
