"""The files in stored/version1 were filled by release 0.1.0. Never refresh them."""

import re
import shutil
from pathlib import Path

import pytest

from symprior import documents
from symprior.documents.regions import regions_in
from tests.cli.helpers import in_a_process, run

STORED = Path(__file__).parent / "stored" / "version1"
REGION_COUNTS = {"notes.md": 7, "report.qmd": 2, "paper.tex": 3, "manual.rst": 2}


def outside_the_regions(path):
    document = documents.Document.read(path)
    regions, _ = regions_in(document, ())
    starts = [0, *(region.closing.start for region in regions)]
    ends = [*(region.opening.end for region in regions), None]
    return [document.text[start:end] for start, end in zip(starts, ends, strict=True)]


@pytest.mark.parametrize("name", REGION_COUNTS)
def test_the_same_output_leaves_a_stored_document_unchanged(name):
    document = documents.Document.read(STORED / name)

    def same_output(region):
        text = document.text[region.opening.end : region.closing.start]
        if region.inline:
            return text.strip().removesuffix("%")
        return "\n".join(line[len(region.place.margin) :] for line in text.split("\n")).strip()

    rewrite = documents.rewrite(document, ["fisher", "posterior"], same_output)
    assert (rewrite.fresh, rewrite.objections) == (document, [])


@pytest.mark.parametrize("name", REGION_COUNTS)
def test_stored_output_gives_way_to_that_of_another_command(tmp_path, name):
    path = Path(shutil.copy(STORED / name, tmp_path))
    text = path.read_text(encoding="utf-8").replace("y ~ Poisson(r)", "y ~ Poisson(w)")
    path.write_text(text.replace("bernoulli_jeffreys", "bernoulli_jeffreys 1"), encoding="utf-8")
    before = outside_the_regions(path)
    result = run("docs", path)
    assert result.exit_code == 0, result.stderr
    assert outside_the_regions(path) == before
    assert len(before) == REGION_COUNTS[name] + 1
    assert not re.search(r"I\(r\)|1/r", path.read_text(encoding="utf-8"))


def test_a_stored_derivation_file_passes():
    result = in_a_process("check", STORED / "geometric.py")
    assert "All 2 derivations passed." in result.stdout
