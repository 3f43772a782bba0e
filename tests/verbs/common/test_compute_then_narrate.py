"""The mathematics never sees the page, and the narration only adds to it."""

import ast
from pathlib import Path

import pytest

import symprior
from symprior import verbs

ROOT = Path(verbs.__file__).parent
FILES = sorted(ROOT.rglob("*.py"))
NARRATION = [path for path in FILES if "steps" in (path.parent.name, path.stem)]
VERBS = [
    path
    for path in FILES
    if path.stem in (*symprior.__all__, "catalogue", "updates", "with_matrices")
]
MATHEMATICS = [path for path in FILES if path not in NARRATION + VERBS]
# A law keeps its family's label, and a result its statements.
NAMERS = ("naming.py", "laws.py", "new_observation.py", "normal.py", "result.py", "matrices.py")


def nodes(path, kind):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def short(path):
    return str(path.relative_to(ROOT))


@pytest.mark.parametrize("path", sorted(MATHEMATICS), ids=short)
def test_the_mathematics_imports_nothing_of_the_page(path):
    for imported in nodes(path, ast.ImportFrom):
        assert "steps" not in imported.module.split(".") or "checking" in imported.module
        if path.name not in NAMERS:
            names = {name.name for name in imported.names}
            assert names.isdisjoint({"Label", "Shown", "Statement", "named"})


@pytest.mark.parametrize("path", sorted(NARRATION), ids=short)
def test_the_narration_neither_changes_a_writer_nor_reads_the_page(path):
    for attribute in nodes(path, ast.Attribute):
        assert not isinstance(attribute.ctx, ast.Store)
        assert attribute.attr not in ("lines", "audits")
