"""Neither a typo nor a failed write loses a document's text."""

import errno
import os
import random
import signal
import subprocess
import sys
from functools import cache
from itertools import product

import pytest

from symprior import fisher
from symprior.checking.report import Finding, Report
from symprior.cli import markers
from symprior.documents import generated, saving
from tests.cli.helpers import run
from tests.documents.helpers import MARKERS, refreshed

SPELLINGS = {
    "a.md": ("<!-- symprior: {} -->", "<!-- /symprior -->"),
    "a.qmd": ("<!-- symprior: {} -->", "<!-- /symprior -->"),
    "a.tex": ("% symprior: {}", "% /symprior"),
    "a.rst": (".. symprior: {}", ".. /symprior"),
}
FISHER = 'fisher "y ~ Poisson(r)"'
COMMANDS = [FISHER, f"{FISHER} --brief", f"{FISHER} --format text"]
PROSE = [
    "Keep this sentence.",
    "keep these words",
    "**Keep this heading**",
    "Keep this:\n\n$$\nx = 1\n$$",
    "Keep this. Checked numerically.",
    "保留这句话。",
]


@pytest.fixture(autouse=True)
def derive_each_command_once(monkeypatch):
    derive = cache(lambda words, original=markers._derivations: original(list(words)))
    monkeypatch.setattr(markers, "_derivations", lambda words: derive(tuple(words)))


def two_regions(path, commands, prose, fill):
    """The lines of a document, and the numbers of those that hold its four markers."""
    opening, closing = SPELLINGS[path.name]
    regions = []
    for command, is_filled in zip(commands, fill, strict=True):
        if path.suffix == ".tex":
            command = command.removesuffix(" --format text")
        region = f"{opening.format(command)}\n{closing}"
        regions.append(refreshed(path, region) if is_filled else region)
    lines = f"{regions[0]}\n{prose}\n{regions[1]}".split("\n")
    return lines, [k for k, line in enumerate(lines) if "symprior" in line]


def mistyped(line, rng):
    at = rng.randrange(min(len(line), 16))
    return rng.choice(
        [
            "",
            line[:at] + line[at + 1 :],
            line[:at] + rng.choice("xo/ `%-\n") + line[at:],
            line[:at] + line[at + 1 : at + 2] + line[at] + line[at + 2 :],
            line[:at],
            line.replace("symprior", "".join(rng.sample("abcdefgh", 5))),
            line.replace("--", "–"),
            "    " + line,
        ]
    )


def test_random_typos_never_lose_prose(tmp_path):
    rng, statuses = random.Random(0), set()
    for _ in range(400):
        path, prose = tmp_path / rng.choice(list(SPELLINGS)), rng.choice(PROSE)
        spaced = rng.choice([prose, f"\n{prose}\n"])
        fill = rng.choices([True, False], k=2)
        lines, marked = two_regions(path, rng.choices(COMMANDS, k=2), spaced, fill)
        damaged = rng.choice([marked[1:3], rng.sample(marked, 2)])
        for k in [*damaged, *rng.sample(range(len(lines)), rng.randint(0, 1))]:
            if lines[k] and lines[k] not in prose:
                lines[k] = mistyped(lines[k], rng)
        text = "\n".join(lines)
        path.write_text(text, encoding="utf-8")
        statuses.add(run("docs", path).exit_code)
        assert prose in path.read_text(encoding="utf-8"), text
    assert statuses >= {0, 2}


@pytest.mark.parametrize("name", SPELLINGS)
def test_deleting_both_markers_around_prose_is_refused(tmp_path, name):
    path = tmp_path / name
    for commands, fill in product(product(COMMANDS, repeat=2), product([True, False], repeat=2)):
        lines, marked = two_regions(path, commands, "\nkeep these words\n", fill)
        text = "\n".join(line for k, line in enumerate(lines) if k not in marked[1:3])
        path.write_text(text, encoding="utf-8")
        result = run("docs", path)
        assert (result.exit_code, path.read_text(encoding="utf-8")) == (2, text)
        assert "text that symprior did not write" in result.stderr
    assert run("docs", path, "--check").exit_code == 1


@pytest.mark.parametrize("options", ["", "--format text"])
def test_merged_markers_in_a_sentence_are_refused(tmp_path, options):
    opening, closing = f"<!-- symprior: {FISHER} {options} -->", "<!-- /symprior -->"
    text = refreshed(tmp_path / "a.md", f"Both {opening}{closing} and {opening}{closing}.")
    text = text.replace(f"{closing} and {opening}", " and ")
    (tmp_path / "a.md").write_text(text)
    assert (run("docs", tmp_path).exit_code, (tmp_path / "a.md").read_text()) == (2, text)


def test_a_deleted_fence_does_not_merge_two_regions(tmp_path):
    text = refreshed(tmp_path / "a.md", f"{MARKERS}\nKeep this.\n{MARKERS}")
    text = text.replace("```\n", "", 1)
    (tmp_path / "a.md").write_text(text)
    result = run("docs", tmp_path)
    assert (result.exit_code, (tmp_path / "a.md").read_text()) == (2, text)
    assert "inside code" in result.stderr


@pytest.mark.parametrize("name", SPELLINGS)
@pytest.mark.parametrize(
    "command",
    [
        *COMMANDS[:2],
        "derivation bernoulli_jeffreys",
        "derivation bernoulli_jeffreys 2 --brief",
        'posterior "y ~ Poisson(r)" jeffreys --data 3,0,5 --no-check',
        'probability "x > 9" "x ~ Normal(0, 1)" --value 15',
        'identity "sqrt(x^2) = x; x > 0"',
    ],
)
def test_output_gives_way_when_the_command_changes(tmp_path, name, command):
    path, empty = tmp_path / name, "\n".join(SPELLINGS[name])
    other = 'fisher "y ~ Bernoulli(p)" --brief'
    expected = refreshed(path, empty.format(other))
    old = refreshed(path, empty.format(command))
    assert refreshed(path, old.replace(command, other, 1)) == expected


def test_every_verdict_is_known_as_the_end_of_a_derivation():
    derivation = fisher("y ~ Poisson(r)")
    reports = [Report((Finding(verdict),)) for verdict in ("passed", "failed", "inconclusive")]
    for report in (None, *reports):
        derivation.report = report
        assert derivation.text().endswith(generated.VERDICTS)


@pytest.fixture
def linked(tmp_path):
    path = tmp_path / "a.md"
    path.write_text(f"{MARKERS}\n\nKeep this.\n")
    os.link(path, tmp_path / "twin.txt")
    return path


@pytest.mark.parametrize("failing_write", [1, 2])
@pytest.mark.parametrize(
    ("error", "status"), [(OSError(errno.ENOSPC, "No space"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failed_write_changes_nothing(linked, monkeypatch, failing_write, error, status):
    text, writes, overwrite = linked.read_text(), [], saving._overwrite

    def fail_halfway(path, content):
        writes.append(path)
        if len(writes) == failing_write:
            overwrite(path, content[: len(content) // 2])
            raise error
        overwrite(path, content)

    monkeypatch.setattr(saving, "_overwrite", fail_halfway)
    assert run("docs", linked).exit_code == status
    assert (linked.read_text(), linked.stat().st_nlink) == (text, 2)
    assert sorted(os.listdir(linked.parent)) == ["a.md", "twin.txt"]


def test_a_write_that_the_system_cuts_short_changes_nothing(linked):
    resource = pytest.importorskip("resource")
    text = linked.read_text()
    result = subprocess.run(
        [sys.executable, "-B", "-m", "symprior", "docs", linked],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(text) + 5,) * 2),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, linked.read_text()) == (2, text)
    assert "a.md: " in result.stderr


def test_a_killed_write_leaves_a_backup_that_the_next_run_names(linked):
    text = linked.read_text()
    program = f"""
import os, sys
from symprior.cli.main import main
from symprior.documents import saving

def die_halfway(path, content, overwrite=saving._overwrite):
    if path.name == "a.md":
        overwrite(path, content[:10])
        os.kill(os.getpid(), {int(signal.SIGTERM)})
    overwrite(path, content)

saving._overwrite = die_halfway
main(["docs", sys.argv[1]])
"""
    assert subprocess.run([sys.executable, "-c", program, linked]).returncode != 0
    backup = linked.with_name("a.md.symprior-backup")
    result = run("docs", linked, "--check")
    assert (result.exit_code, backup.read_text()) == (2, text)
    assert str(backup) in result.stderr
    linked.write_text(text)
    assert (run("docs", linked).exit_code, backup.exists()) == (0, False)


def test_an_edit_made_meanwhile_is_kept(linked, monkeypatch):
    def edit_and_derive(words, derive=markers._derivations):
        linked.write_text("Saved from an editor.")
        return derive(words)

    monkeypatch.setattr(markers, "_derivations", edit_and_derive)
    assert (run("docs", linked).exit_code, linked.read_text()) == (2, "Saved from an editor.")
