import os
import random

import pytest

from tests.cli.helpers import run
from tests.documents.helpers import COMMAND, FORMULA, MARKERS, refreshed


@pytest.mark.parametrize(
    ("name", "options", "text", "expected"),
    [
        ("a.md", (), MARKERS, MARKERS.replace("\n", f"\n\n```math\n{FORMULA}\n```\n\n")),
        ("a.qmd", (), MARKERS, MARKERS.replace("\n", f"\n\n$$\n{FORMULA}\n$$\n\n")),
        (
            "a.md",
            ("--format", "markdown"),
            MARKERS,
            MARKERS.replace("\n", f"\n\n$$\n{FORMULA}\n$$\n\n"),
        ),
        (
            "a.Rmd",
            (),
            f"It is {MARKERS.replace(chr(10), 'old')}.",
            f"It is {MARKERS.replace(chr(10), '$1/r$')}.",
        ),
        (
            "a.tex",
            (),
            f"% symprior: {COMMAND}\nold\n% /symprior\n",
            f"% symprior: {COMMAND}\n\\begin{{align*}}\nI(r) &= "
            f"\\frac{{1}}{{r}}\n\\end{{align*}}\n% /symprior\n",
        ),
        (
            "a.rst",
            (),
            f".. symprior: {COMMAND}\n.. /symprior\n",
            f".. symprior: {COMMAND}\n\n.. math::\n\n   "
            f"{FORMULA.replace(chr(10), chr(10) + '   ')}\n\n.. /symprior\n",
        ),
    ],
)
def test_each_kind_of_document(tmp_path, name, options, text, expected):
    assert refreshed(tmp_path / name, text, *options) == expected


def test_numbers_labels_symbols_and_bundled_derivations(tmp_path):
    number = '<!-- symprior: probability "x < 0" "x ~ Normal(1, 1)" --value 3 -->'
    assert (
        refreshed(tmp_path / "a.md", f"{number}<!-- /symprior -->")
        == f"{number}\n0.159<!-- /symprior -->"
    )
    text = refreshed(
        tmp_path / "a.tex", f"% symprior: {COMMAND} --label eq:i --symbol 'r=\\rho'\n% /symprior"
    )
    assert "\\frac{1}{\\rho}" in text and "\\label{eq:i}" in text
    assert "Beta" in refreshed(
        tmp_path / "b.md", "<!-- symprior: derivation bernoulli_jeffreys 1 -->\n<!-- /symprior -->"
    )


def test_every_byte_outside_the_markers_is_kept(tmp_path):
    before, after = b"\xef\xbb\xbfcaf\xe9 \t\r\n\r\n", b"\r\nmixed\nends "
    fresh = refreshed(tmp_path / "a.md", before + MARKERS.replace("\n", "\r\n").encode() + after)
    assert fresh.startswith(before) and fresh.endswith(after)
    assert b"\n" not in fresh[len(before) : -len(after)].replace(b"\r\n", b"")


def test_mode_and_links_are_kept(tmp_path):
    real, link, twin = (tmp_path / name for name in ("real.md", "link.md", "twin.md"))
    real.write_text(MARKERS)
    real.chmod(0o640)
    link.symlink_to(real)
    assert run("docs", link).exit_code == 0
    assert (link.is_symlink(), real.stat().st_mode & 0o777, "frac" in real.read_text()) == (
        True,
        0o640,
        True,
    )
    real.write_text(MARKERS)
    os.link(real, twin)
    assert run("docs", tmp_path).exit_code == 0
    assert real.samefile(twin) and "frac" in twin.read_text()
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"```\n{MARKERS}\n```"),
        ("a.md", f"````markdown\n```\n{MARKERS}\n```\n````\n~~~\n{MARKERS}"),
        ("a.md", "Write `<!-- symprior: x -->` to start.\n\n    <!-- symprior: x -->\n"),
        (
            "a.tex",
            "\\begin{verbatim}\n% symprior: x\n\\end{verbatim}\n\\verb|% symprior: x| 5\\% "
            "symprior: x",
        ),
        ("a.rst", "Like this::\n\n   .. symprior: x\n\n.. code-block:: rst\n\n   .. symprior: x\n"),
    ],
)
def test_markers_shown_as_code_are_left_alone(tmp_path, name, text):
    assert refreshed(tmp_path / name, text) == text


def test_a_marker_in_a_list_keeps_its_indent(tmp_path):
    fresh = refreshed(tmp_path / "a.md", "1.  Item\n\n    " + MARKERS.replace("\n", "\n    "))
    assert "\n    ```math\n" in fresh and fresh.endswith("\n    <!-- /symprior -->")


@pytest.mark.parametrize(
    ("marker", "status", "words"),
    [
        (f"<!-- symprior: {COMMAND} -->", 2, "not closed"),
        ("<!-- /symprior -->", 2, "closes nothing"),
        ("<!-- symprior: check evil.py --><!-- /symprior -->", 2, "not a command"),
        (f"<!-- symprior: {COMMAND} --plot out.png --><!-- /symprior -->", 2, "--plot"),
        ("<!-- symprior: derivation ../cli/main --><!-- /symprior -->", 2, "no bundled derivation"),
        (
            "<!-- symprior: posterior 'y ~ Poisson(r)' jeffreys --data @a.md --><!-- /symprior -->",
            2,
            "not a number",
        ),
        (
            f"<!-- symprior: {COMMAND} --symbol 'r=\\input{{a}}' --><!-- /symprior -->",
            2,
            "only the mathematics",
        ),
        ('<!-- symprior: fisher "y ~ --><!-- /symprior -->', 2, "cannot be read"),
        (f"<!-- symprior: {COMMAND} --claim r --><!-- /symprior -->", 1, "claim is different"),
    ],
)
def test_a_bad_marker_names_its_line_and_changes_nothing(tmp_path, marker, status, words):
    path, text = tmp_path / "a.md", f"{MARKERS}\n\n{marker}\n"
    path.write_text(text)
    result = run("docs", path)
    assert (result.exit_code, path.read_text(), os.listdir(tmp_path)) == (status, text, ["a.md"])
    assert "a.md:4:" in result.stderr and words in result.stderr


def test_check_shows_a_diff_and_writes_nothing(tmp_path):
    edited = refreshed(tmp_path / "a.md", MARKERS).replace("{1}{r}", "{2}{r}")
    (tmp_path / "a.md").write_text(edited)
    result = run("docs", tmp_path, "--check")
    assert (result.exit_code, (tmp_path / "a.md").read_text()) == (1, edited)
    assert "-I(r) &= \\frac{2}{r}\n+I(r) &= \\frac{1}{r}" in result.stdout


def test_mangled_documents_give_a_status_and_settle(tmp_path):
    pieces = ["<!-- symprior:", "<!-- /symprior -->", "-->", COMMAND, f"\n{MARKERS}\n",
        "% symprior:", "% /symprior", "\n.. /symprior",
              "\n.. symprior: ", "\n", "\r\n", "```", "`", '"', "    ", "- ", "--value 0", "--help",
              "é"]  # fmt: skip
    rng, statuses = random.Random(0), set()
    for _ in range(300):
        path = tmp_path / rng.choice(["a.md", "a.tex", "a.rst"])
        path.write_bytes(" ".join(rng.choices(pieces, k=rng.randint(1, 7))).encode())
        statuses.add(status := run("docs", path).exit_code)
        assert status or run("docs", path, "--check").exit_code == 0, path.read_bytes()
    assert statuses == {0, 2}
