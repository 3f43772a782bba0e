import inspect
import os
import re
import shutil
import subprocess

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


def latex_complaints(folder, document):
    """The errors and overfull lines that pdflatex finds."""
    (folder / "all.tex").write_text(document, encoding="ascii")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-draftmode", "all.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    complaints = re.findall(r"^(?:!|Overfull \\hbox).*", log.stdout, re.MULTILINE)
    assert complaints or log.returncode == 0
    return complaints


def as_html(rst):
    """By docutils, with MathML. Any warning is an error."""
    from docutils.core import publish_parts
    from docutils.writers.html5_polyglot import Writer

    settings = {"halt_level": 2, "math_output": "MathML"}
    return publish_parts(rst, writer=Writer(), settings_overrides=settings)["body"]


def family_model(family):
    arguments = (
        f"{word}={name}" for word, name in zip(family.keywords, family.parameters, strict=True)
    )
    return f"x ~ {family.name}({', '.join(arguments)})"
