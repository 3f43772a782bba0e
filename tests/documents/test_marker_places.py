"""A marker is refreshed wherever it stands, or else it is reported."""

import pytest

from tests.cli.helpers import run
from tests.documents.helpers import COMMAND, FORMULA, MARKERS, refreshed

OPENING, CLOSING = MARKERS.split("\n")
TEX = f"% symprior: {COMMAND}", "% /symprior"
RST = f".. symprior: {COMMAND}", ".. /symprior"


def filled(before, margin):
    lines = ["", "```math", *FORMULA.split("\n"), "```", "", CLOSING]
    return "\n".join([before + OPENING, *((margin + line).rstrip() for line in lines)])


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("before", "margin"),
    [
        ("\ufeff", ""),
        ("Text.[^1]\n\n[^1]: A note.\n\n    ", "    "),
        ("[^1]: One.\n[^long-name]: ", "    "),
        ("[^1]: A note.\n\n\t", "\t"),
        ('!!! note "Title"\n\n    ', "    "),
        ("!!! note\n    Text.\n\n\n    ", "    "),
        ('???+ tip\n\n    === "Tab"\n\n        ', "        "),
        ('=== "Tab"\n\n    - Item\n\n        ', "        "),
        ("Term\n:   Meaning.\n\n    ", "    "),
        ("- ", "  "),
        ("10. a\n    - b\n\n      ", "      "),
        ("> 1. ", ">    "),
        ("> > ", "> > "),
        ("> !!! note\n>     ", ">     "),
        ("- An item that runs\non lazily: ", "  "),
        ("The information is ", ""),
        ("<details>\n  ", "  "),
        ("A `stray backtick.\n\n", ""),
        ("- ```\n  code\n  ```\n\n", ""),
    ],
)
def test_output_stays_in_its_markdown_container(tmp_path, before, margin, newline):
    text = f"{before}{OPENING}\n{margin}{CLOSING}".replace("\n", newline)
    assert refreshed(tmp_path / "a.md", text) == filled(before, margin).replace("\n", newline)


@pytest.mark.parametrize("before", ["<div>\n    ", "A paragraph.\n      "])
def test_indentation_that_would_make_code_is_not_copied(tmp_path, before):
    assert refreshed(tmp_path / "a.md", f"{before}{OPENING}\n    {CLOSING}") == filled(before, "")


@pytest.mark.parametrize(
    "template",
    [
        "[^1]: A note.\n\n    It is {}.",
        "!!! note\n    It is {}.",
        "| a | b | c |\n|---|---|---|\n| ` | {} | ` |",
        "<table>\n    <tr><td>{}</td></tr>\n</table>",
        "# It is {}",
        "[It is {}](there)",
        "The tag `<code>` is before {} and `</code>` after.",
    ],
)
def test_markers_in_a_sentence(tmp_path, template):
    fresh = refreshed(tmp_path / "a.md", template.format(OPENING + CLOSING))
    assert fresh == template.format(f"{OPENING}$`1/r`${CLOSING}")


def test_a_formula_adds_no_bar_to_a_table(tmp_path):
    marker = "<!-- symprior: fisher 'y ~ Poisson(r)' --symbol 'r=\\|r\\|' -->"
    fresh = refreshed(tmp_path / "a.md", f"| a |\n|---|\n| {marker}{CLOSING} |")
    assert r"$`1/\Vert{}r\Vert{}`$" in fresh


@pytest.mark.parametrize(
    "opening",
    [
        '<!--SymPrior :fisher  "y ~ Poisson(r)"\t--brief-->',
        "<!--\xa0symprior: fisher\xa0“y ~ Poisson(r)” —brief -->",
        '> <!-- symprior: fisher\n> "y ~ Poisson(r)" –brief -->',
    ],
)
def test_case_spacing_and_smart_signs(tmp_path, opening):
    assert r"\frac{1}{r}" in refreshed(tmp_path / "a.md", f"{opening}\n<!--/ SYMPRIOR-->")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.rst", f"- {RST[0]}\n  {RST[1]}", "\n  .. math::\n"),
        ("a.rst", f"- Code::\n\n    x\n\n  {RST[0]}\n  {RST[1]}", "\n  .. math::\n"),
        ("a.rst", f"1. .. note::\n\n      {RST[0]}\n      {RST[1]}", "\n      .. math::\n"),
        ("a.rst", f":Field: Code::\n\n     x\n\n  {RST[0]}\n  {RST[1]}", "\n  .. math::\n"),
        ("a.tex", f"A line \\\\{TEX[0]}\n{TEX[1]}", "\n$1/r$%\n"),
        ("a.tex", f"% \\begin{{verbatim}}\n\t{TEX[0]}\n{TEX[1]}", "\n\t\\begin{align*}\n"),
    ],
)
def test_places_in_other_languages(tmp_path, name, text, expected):
    assert expected in refreshed(tmp_path / name, text)


@pytest.mark.parametrize(
    ("name", "opening", "closing"),
    [
        ("a.md", f"<!-- symprio: {COMMAND} -->", "<!-- /symprio -->"),
        ("a.md", f"<!-- simprior: {COMMAND} -->", CLOSING),
        ("a.md", f"<!-- symprior {COMMAND} -->", "<!-- end symprior -->"),
        ("a.md", f"<!– symprior: {COMMAND} –>", "<!– /symprior –>"),
        ("a.md", f"<!—symprior: {COMMAND} —>", "<!—/symprior—>"),
        ("a.md", f"<!--- symprior: {COMMAND} --->", "<!--- /symprior --->"),
        ("a.md", f"<-- sym-prior: {COMMAND} -->", "<!-- \\symprior -->"),
        ("a.md", f"[//]: # (symprior: {COMMAND})", "[//]: # (/symprior)"),
        ("a.md", *TEX),
        ("a.tex", OPENING, CLOSING),
        ("a.tex", f"% sympiror: {COMMAND}", "% /sympiror"),
        ("a.tex", f"symprior: {COMMAND}", "/symprior"),
        ("a.rst", f".. symprior:: {COMMAND}", ".. /symprior::"),
        ("a.rst", f"..symprior: {COMMAND}", "../symprior"),
        ("a.rst", f"… symprior: {COMMAND}", "… /symprior"),
    ],
)
def test_a_misspelt_pair_fails_the_check(tmp_path, name, opening, closing):
    (tmp_path / name).write_text(f"Text.\n\n{opening}\n{closing}\n", encoding="utf-8")
    result = run("docs", tmp_path, "--check")
    assert result.exit_code == 2
    assert f"{name}:3: this looks like a marker" in result.stderr


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.md", f"    {OPENING}\n    {CLOSING}", "indentation"),
        ("a.md", f"```\n{MARKERS}", "line 1 is never closed"),
        ("a.md", f"<pre>\n{MARKERS}\n</pre>", "<pre>"),
        ("a.md", f"<details>\n```\n{MARKERS}\n```\n</details>", "HTML block"),
        ("a.md", f"<!-- symprio: {COMMAND} -->", "looks like a marker"),
        ("a.tex", f"% {TEX[0]}\n% {TEX[1]}", "another comment"),
        ("a.tex", f"\\{TEX[0]}\n\\{TEX[1]}", "escaped"),
        ("a.rst", f"| {RST[0]} |\n| {RST[1]} |", "does not start its line"),
    ],
)
def test_a_marker_that_may_be_an_example_gets_a_warning(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    result = run("docs", tmp_path)
    assert (result.exit_code, (tmp_path / name).read_text()) == (0, text)
    assert f"Warning: {tmp_path / name}:" in result.stderr and words in result.stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"!!! note\n\n    ```\n    {OPENING}\n    ```\n\n[^1]: `{CLOSING}`"),
        ("a.md", f'> - ~~~\n>   {OPENING}\n>   ~~~\n\n!!! tip "``{OPENING}``"'),
        (
            "a.md",
            "symprior fisher is a verb.\n<!-- prior: posterior -->\n<!-- symprior is good -->",
        ),
        ("a.md", "symprior: a calculus. See [it](../symprior) or example.org/symprior."),
        ("a.tex", "% symprior docs a.tex\n% /symprior/cli has the code\n\\symprior"),
        (
            "a.rst",
            f"Write ``{RST[0]}``.\n\n.. _symprior:\n\n.. module:: symprior\n\nSee ../symprior",
        ),
    ],
)
def test_examples_and_mentions_pass_in_silence(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    result = run("docs", tmp_path, "--check")
    assert (result.exit_code, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"| a |\n|---|\n| {OPENING} |\n| {CLOSING} |", "on the same line"),
        (f"A stray ` and {OPENING}{CLOSING}.", "stray backtick"),
        (f"<div>\n    {OPENING}\n    {CLOSING}\n    <p>Text</p>\n</div>", "indented HTML"),
    ],
)
def test_a_place_that_cannot_hold_the_output_is_refused(tmp_path, text, words):
    (tmp_path / "a.md").write_text(text)
    result = run("docs", tmp_path)
    assert (result.exit_code, (tmp_path / "a.md").read_text()) == (2, text)
    assert words in result.stderr
