"""`symprior check`, on the bundled derivations and on a user's files."""

import pytest

from symprior.cli.derivation_files import BUNDLED, files_in
from tests.cli.helpers import in_a_process, run


def test_the_bundled_derivations_are_found_from_an_empty_folder(tmp_path, monkeypatch):
    """One file stands for them here. `.ci/run` checks them all, from the wheel."""
    monkeypatch.chdir(tmp_path)
    assert len(files_in(BUNDLED)) > 10
    result = in_a_process("check", BUNDLED / "lindley_paradox.py")
    assert (result.returncode, "passed " in result.stdout) == (0, True), result.stdout


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("def derive():\n    yield fisher('y ~ Poisson(r)'), '1/r'", 0, "passed"),
        ("def derive():\n    return fisher('y ~ Poisson(r)')", 0, "passed"),
        ("def derive():\n    yield fisher('y ~ Poisson(r)'), 'r'", 1, "the claim is"),
        ("def derive():\n    yield 1/0", 1, "mine.py:3: ZeroDivisionError"),
        ("x = 1", 1, "no derive()"),
    ],
)
def test_checking_a_users_file(tmp_path, body, status, words):
    (tmp_path / "mine.py").write_text(f"from symprior import fisher\n{body}\n")
    result = in_a_process("check", tmp_path / "mine.py")
    assert (result.returncode, words in result.stdout, "Traceback" in result.stderr) == (
        status,
        True,
        False,
    )


def test_checking_an_empty_folder_fails(tmp_path):
    assert run("check", tmp_path).exit_code == 1
