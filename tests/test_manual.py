import re
import shlex
import shutil
from pathlib import Path

import pytest

from symprior import propriety
from tests.cli.helpers import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code[:40])
def test_python_examples(code):
    names = {}
    exec(code, names)
    for derivation, claim in names.get("derive", list)():
        assert derivation.compare(claim)


@pytest.mark.parametrize("line", "".join(blocks("console")).splitlines())
def test_commands(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(*shlex.split(line)[1:]).exit_code == 0


@pytest.mark.parametrize("model", "".join(blocks("model")).splitlines())
def test_models(model):
    assert bool(propriety(model).result) == ("1/(p(1-p))" not in model)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [(s, text) for s, kind in ((".md", "markdown"), (".tex", "latex")) for text in blocks(kind)],
)
def test_markers(suffix, text, tmp_path):
    path = (tmp_path / "example").with_suffix(suffix)
    path.write_text(text)
    assert run("docs", path).exit_code == 0
    assert len(path.read_text(encoding="utf-8")) > len(text)


def test_an_edited_formula_makes_a_page_stale(tmp_path):
    copy = Path(shutil.copy(ROOT / "README.md", tmp_path))
    assert run("docs", copy, "--check").exit_code == 0
    copy.write_bytes(copy.read_bytes().replace(b"= 1/(p(1 - p))", b"= 2/(p(1 - p))"))
    assert run("docs", copy, "--check").exit_code == 1


def test_ci_runs_the_readmes_test_command():
    command = next(line for line in blocks("sh")[0].splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci/run").read_text()
