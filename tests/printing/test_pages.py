import json
import os
import re
import subprocess

import pytest

import symprior
from symprior.cli.derivation_files import BUNDLED, derivations_in, files_in
from symprior.documents.generated import is_replaceable
from symprior.families import table
from symprior.printing.measure import columns
from symprior.printing.pages import standalone
from symprior.verbs.common import running
from tests.helpers import as_html, family_model, latex_complaints, program


def test_a_derivation_reads_like_a_textbook():
    steps = [
        " ".join(line.split())
        for line in str(symprior.jeffreys("y ~ Bernoulli(p)")).splitlines()
        if line
    ]
    assert steps[2:] == [
        "log f(y | p) = y log p + (1 - y) log(1 - p)",
        "∂²/∂p² log f = -y/p² - (1 - y)/(1 - p)²",
        "I(p) = -E[∂²/∂p² log f] Fisher information",
        "= E[y]/p² + (1 - E[y])/(1 - p)² linearity",
        "= 1/p + 1/(1 - p) E[y] = p",
        "= 1/(p(1 - p))",
        "g(p) ∝ √I(p) Jeffreys' rule",
        "= 1/√(p(1 - p))",
        "∫₀¹ p^(-1/2) (1 - p)^(-1/2) dp = B(1/2, 1/2) beta integral: exponents above -1",
        "= π",
        "So p ~ Beta(1/2, 1/2), a proper prior. Checked numerically.",
    ]


def test_jupyter_gets_markdown_and_an_unchecked_result_says_so():
    derived = symprior.fisher("y ~ Poisson(r)", check=False)
    assert derived._repr_markdown_().count("$$") == 2
    assert str(derived).endswith("Not checked.")


@pytest.fixture(scope="module")
def bundled():
    with pytest.MonkeyPatch.context() as patch:  # `symprior check` has a test of its own
        patch.setattr(running, "_require_confirmed", lambda *_: None)
        return [each for path in files_in(BUNDLED) for each, _ in derivations_in(path)]


@pytest.fixture(scope="module")
def everything(bundled):
    """Every bundled derivation, and every family's Jeffreys derivation."""
    fixed = {"Uniform": None, "LogUniform": None, "DiscreteUniform": None, "Pareto": "a"}
    fixed |= {"Hypergeometric": None, "Triangular": "c", "GeneralizedPareto": "sigma, xi"}
    usable = [family for family in table() if fixed.get(family.name, True)]
    return bundled + [
        symprior.jeffreys(family_model(f), wrt=fixed.get(f.name), check=False) for f in usable
    ]


# One test, so that parallel workers do not each derive everything.
def test_every_host_accepts_everything(request, tmp_path):
    program("pdflatex")
    node = program("node")
    if subprocess.run(
        [node, "-e", "require('katex')"], capture_output=True
    ).returncode and not os.environ.get("CI"):
        pytest.skip("KaTeX is not installed: npm install katex")
    derivations = request.getfixturevalue("everything")
    bodies = [
        d.latex(brief, label=f"eq:{k}{brief}")
        for k, d in enumerate(derivations)
        for brief in (False, True)
    ]
    assert latex_complaints(tmp_path, standalone("\n\n".join(bodies))) == []

    bundled = request.getfixturevalue("bundled")
    narrow = standalone("\n\n".join(d.latex(width=221) for d in bundled))
    in_columns = narrow.replace("{article}", "[twocolumn,a4paper]{article}")
    assert latex_complaints(tmp_path, in_columns) == []
    assert [
        line for d in bundled for line in d.text(width=60).split("\n") if columns(line) > 60
    ] == []

    stored = [page for d in bundled for page in (d.markdown(fences=True), d.rst())]
    assert [page for page in stored if not is_replaceable(page, "other", "")] == []

    html = as_html("\n\n".join(d.rst(width=w) for d in bundled for w in (None, 221)))
    assert html.count("<math") > 1000
    assert re.findall(r".*(?:\\|2ex|:math:).*", html) == []

    pages = "\n".join(d.markdown() for d in derivations)
    formulas = [
        display or inline
        for display, inline in re.findall(r"\$\$(.*?)\$\$|\$(.*?)\$", pages, re.DOTALL)
    ]
    script = (
        "for (const f of JSON.parse(fs.readFileSync(0))) "
        "require('katex').renderToString(f, {displayMode: true, strict: 'error'})"
    )
    parsed = subprocess.run(
        [node, "-e", script], input=json.dumps(formulas), capture_output=True, text=True
    )
    assert (parsed.stderr, len(formulas) > 500) == ("", True)
    assert r"\operatorname" not in pages
