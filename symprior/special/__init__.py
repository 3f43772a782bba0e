"""What is known of each function that a formula can hold.

`record.py` describes a record's fields, and `table.py` gathers the records, which are in files by
kin. To add a function, add a record to one of those files. If SymPy lacks the function, its class
goes into `additions.py`, with an `fdiff`: the check differentiates by SymPy's rules, and not by
the record.
"""
