"""Refreshed documents, as their own renderers show them."""

import re
import subprocess

import pytest

from tests.cli.helpers import run
from tests.documents.helpers import refreshed
from tests.helpers import as_html, latex_complaints, program

FISHER = 'fisher "y ~ Poisson(r)"'
OPENING, CLOSING = f"<!-- symprior: {FISHER} -->", "<!-- /symprior -->"
STUDENT = '% symprior: fisher "x ~ StudentT(nu)" --no-check {}\n% /symprior'


def on_github(path, text):
    command = [program("cmark-gfm"), "--extension", "table"]
    html = subprocess.run(command, input=refreshed(path, text).encode(), capture_output=True).stdout
    return html.decode().replace("<!-- raw HTML omitted -->", "")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("before", ["", "Text.\n\n  ", "- ", "> ", "> 1. ", "- a\n\n  "])
def test_a_marker_may_open_a_sentence(tmp_path, before, newline):
    text = f"{before}{OPENING}{CLOSING} is *it*, as is {OPENING}{CLOSING}.\n".replace("\n", newline)
    path = tmp_path / "a.md"
    assert "$<code>1/r</code>$ is <em>it</em>, as is $<code>1/r</code>$." in on_github(path, text)
    filled = path.read_bytes().decode()
    assert refreshed(path, filled.replace("(r)", "(w)")) == filled.replace("(r)", "(w)").replace(
        "1/r", "1/w"
    )


def test_the_users_words_below_such_a_marker_are_kept(tmp_path):
    text = f"{OPENING}\nMy own words{CLOSING} go on."
    (tmp_path / "a.md").write_text(text)
    assert (run("docs", tmp_path).exit_code, (tmp_path / "a.md").read_text()) == (2, text)


def test_a_marker_that_cuts_its_paragraph_gets_a_warning(tmp_path):
    (tmp_path / "a.md").write_text(f"It is\n{OPENING}{CLOSING}.\n\n{OPENING}{CLOSING} it is.")
    assert re.findall(r"md:(\d+): .* ends the paragraph", run("docs", tmp_path).stderr) == ["2"]


def test_bars_stay_in_their_cell(tmp_path):
    marker = r'<!-- symprior: expect "\|x\| \|a\|" "x ~ Laplace(0, 1); a in R" -->'
    html = on_github(tmp_path / "a.md", f"| a | b |\n|---|---|\n| {marker}{CLOSING} | next |")
    assert re.findall("<td>(.*)</td>", html) == [r"$<code>\vert{}a\vert{}</code>$", "next"]


@pytest.mark.parametrize(("before", "margin"), [("", ""), ("- ", "  "), ("> ", "> ")])
def test_a_marker_after_words_gives_displays_and_no_code(tmp_path, before, margin):
    html = on_github(tmp_path / "a.md", f"{before}It is {OPENING}\n{margin}{CLOSING}")
    assert set(re.findall("<pre>(<code.*?>)", html)) == {'<code class="language-math">'}


@pytest.mark.parametrize(
    ("after", "ending"),
    [
        ("when", ""), ("  (as known)", ""), (r"\emph{if}", ""), ("% note\nwhen", ""),
        (", so", "%"), (r"\footnote{So.}", "%"), (r"\ when", "%"), ("% note\n.", "%"),
    ],
)  # fmt: skip
def test_a_space_follows_a_result_in_latex_if_a_word_does(tmp_path, after, ending):
    text = refreshed(
        tmp_path / "a.tex", f"It is % symprior: {FISHER}\n$old$%\n% /symprior\n{after}"
    )
    assert text.split("\n")[1] == "$1/r$" + ending


@pytest.mark.parametrize(
    ("preamble", "options"),
    [
        (r"\documentclass[twocolumn]{article}", ""),
        ("% \\documentclass[a4paper]{book}\n\\documentclass[12pt,\n twocolumn]{article}", ""),
        (r"\documentclass{article}\setlength{\textwidth}{7cm}", "--width 7cm"),
    ],
)
def test_formulas_fit_the_column(tmp_path, preamble, options):
    body = STUDENT.format(options)
    text = (
        f"{preamble}\\usepackage{{amsmath,amssymb}}\\begin{{document}}\n{body}\n\\end{{document}}"
    )
    assert latex_complaints(tmp_path, refreshed(tmp_path / "a.tex", text)) == []


def test_docutils_sets_a_quantity_and_signs_in_words(tmp_path):
    command = 'posterior "y[i] ~ Poisson(r); i in 1..n" "r ~ Gamma(a, b)" --quantity mean'
    own = r'--symbol "a=\text{5\# of a\_b}" --symbol "b=b_1\dots"'
    html = as_html(refreshed(tmp_path / "a.rst", f".. symprior: {command} {own}\n.. /symprior"))
    mathematics = html[html.index("<math") :]
    assert "\\" not in mathematics and "#" in mathematics and "…" in mathematics
