"""From what people type, save or hold in Python, to columns of floats.

`sources` is the way in. It hands text to `assignments`, `lists` or `layout` and `tables`, and
Python's objects to `held` or `columns`. `cells` reads one number, and `totals` refuses rows that
sum up the others. `names` and `selection` then say which column belongs to which symbol.
"""
