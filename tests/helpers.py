import inspect
import os
import shutil

import pytest
import sympy as sp


def value(expr, **point):
    """A public SymPy result at a point, by SymPy's own arithmetic."""
    numbers = {
        sp.Symbol(name.rstrip("_")): sp.nsimplify(v, rational=True) for name, v in point.items()
    }
    result = sp.sympify(expr, strict=True).subs(numbers)
    if isinstance(result, sp.MatrixBase):
        return [[float(entry) for entry in row] for row in result.tolist()]
    return float(result) if isinstance(result, sp.Expr) else bool(result)


def call(derivation, **point):
    """The lambdified result, given more symbols than it may need."""
    function = derivation.lambdify()
    return function(**{name: point[name] for name in inspect.signature(function).parameters})


def program(name):
    """An outside program. Without it a test is skipped, except in CI."""
    path = shutil.which(name)
    if path is None and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    assert path, f"{name} must be installed in CI"
    return path


def family_model(family):
    arguments = (
        f"{word}={name}" for word, name in zip(family.keywords, family.parameters, strict=True)
    )
    return f"x ~ {family.name}({', '.join(arguments)})"
