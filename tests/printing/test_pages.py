import json
import os
import re
import subprocess

import pytest

import symprior
from symprior.cli.derivation_files import BUNDLED, derivations_in, files_in
from symprior.families import table
from symprior.printing.pages import standalone
from symprior.verbs.common import running
from tests.helpers import family_model, program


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
def everything():
    """Every bundled derivation, and every family's Jeffreys derivation."""
    with pytest.MonkeyPatch.context() as patch:  # `symprior check` has a test of its own
        patch.setattr(running, "_require_confirmed", lambda *_: None)
        found = [each for path in files_in(BUNDLED) for each, _ in derivations_in(path)]
    fixed = {"Uniform": None, "LogUniform": None, "DiscreteUniform": None, "Pareto": "a"}
    fixed |= {"Hypergeometric": None, "Triangular": "c", "GeneralizedPareto": "sigma, xi"}
    usable = [family for family in table() if fixed.get(family.name, True)]
    return found + [
        symprior.jeffreys(family_model(f), wrt=fixed.get(f.name), check=False) for f in usable
    ]


def test_everything_compiles_in_latex_and_parses_in_katex(request, tmp_path):
    pdflatex, node = program("pdflatex"), program("node")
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
    (tmp_path / "all.tex").write_text(standalone("\n\n".join(bodies)), encoding="ascii")
    log = subprocess.run(
        [pdflatex, "-interaction=nonstopmode", "all.tex"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert re.findall(r"^(?:!|Overfull \\hbox).*", log.stdout, re.MULTILINE) == []
    assert log.returncode == 0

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
