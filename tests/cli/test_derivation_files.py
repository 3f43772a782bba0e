"""A derivation file imports the modules beside it, as it does under `python`."""

import sys

import pytest

from symprior.cli.derivation_files import derivations_in
from tests.cli.helpers import in_a_process

FILE = """
from symprior import fisher
from {module} import MODEL

def derive():
    from late import CLAIM
    yield fisher(MODEL), CLAIM
"""
PROBLEMS = {"a": ("y ~ Poisson(r)", "1/r"), "b": ("y ~ Bernoulli(p)", "1/(p(1 - p))")}


def write_project(folder, module, model, claim):
    (folder / "package").mkdir(parents=True)
    (folder / "mine.py").write_text(FILE.format(module=module))
    (folder / "late.py").write_text(f"CLAIM = {claim!r}")
    (folder / "shared.py").write_text(f"MODEL = {model!r}")
    (folder / "package" / "base.py").write_text(f"MODEL = {model!r}")
    (folder / "package" / "models.py").write_text("from .base import MODEL")
    return folder / "mine.py"


@pytest.mark.parametrize("module", ["shared", "package.models"])
def test_modules_of_one_name_in_two_folders_are_kept_apart(tmp_path, module):
    search_path = list(sys.path)
    for name, (model, claim) in PROBLEMS.items():
        ((derivation, found),) = derivations_in(
            write_project(tmp_path / name, module, model, claim)
        )
        assert found == claim and derivation.compare(claim)
    assert sys.path == search_path
    assert not {"late", "shared", "package", "package.base"} & set(sys.modules)


def test_a_folder_with_modules_and_packages(tmp_path):
    for name, problem in PROBLEMS.items():
        write_project(tmp_path / name, "package.models", *problem)
    result = in_a_process("check", tmp_path)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "All 2 derivations passed.")


def test_a_link_imports_from_beside_its_target(tmp_path):
    link = tmp_path / "link.py"
    link.symlink_to(write_project(tmp_path / "a", "shared", *PROBLEMS["a"]))
    assert [claim for _, claim in derivations_in(link)] == ["1/r"]
