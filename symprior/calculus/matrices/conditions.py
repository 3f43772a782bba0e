"""Conditions on sizes as a statistician writes them: n > k, and none that another implies."""

import sympy as sp
from sympy.logic.boolalg import Boolean

from symprior.core.domain import Domain
from symprior.core.matrices import measures_in
from symprior.core.parts import conjuncts, multiply_out


def plainest(condition: Boolean, domain: Domain) -> Boolean:
    tests = list(conjuncts(condition))
    plain = [
        t for t in tests if isinstance(t, sp.Gt | sp.Ge | sp.Lt | sp.Le) and not measures_in(t)
    ]
    others = [test for test in tests if test not in plain]
    for test in sorted(plain, key=str):
        rest = [other for other in plain if other != test]
        if domain.assuming(sp.And(*rest)).truth(test):
            plain = rest
    return sp.And(*others, *(_with_positive_sides(test, domain) for test in plain))


def _with_positive_sides(test: Boolean, domain: Domain) -> Boolean:
    margin = multiply_out(test.gts - test.lts)
    constant, varying = margin.as_coeff_Add()
    is_strict = isinstance(test, sp.Gt | sp.Lt)
    if not is_strict and constant < 0 and domain.is_integer(margin) and varying.is_Add:
        margin, is_strict = margin + 1, True
    left = sp.Add(*(t for t in sp.Add.make_args(varying) if not t.could_extract_minus_sign()))
    if left == 0:
        return test
    return (sp.Gt if is_strict else sp.Ge)(left, left - margin)
