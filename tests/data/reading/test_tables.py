"""Data as people type and save them are read as meant, or refused with the cause."""

import csv
import datetime
import io
import random
from collections import Counter

import numpy as np
import pytest

from symprior import NotationError, posterior
from symprior.data.reading.sources import names_in, read
from symprior.data.reading.tables import TextTable
from tests.cli.helpers import run

PRIOR = "r ~ Gamma(1, 1)"
EXPOSED = "y[i] ~ Poisson(r t[i]); i in 1..n; r > 0"


def count_and_sum(data, model="y ~ Exponential(r)"):
    """What the data add to the prior's shape and rate."""
    law = posterior(model, PRIOR, data=data, check=False).distribution
    return [float(value - 1) for value in law.params.values()]


class Series:
    """As much of a pandas column as is looked at."""

    ndim = 1

    def __init__(self, values, index, name=None):
        self.iloc, self.index, self.name = values, index, name

    def __len__(self):
        return len(self.iloc)

    def __array__(self, dtype=None, copy=None):
        return np.array(self.iloc, dtype)

    def items(self):
        return zip(self.index, self.iloc, strict=True)


@pytest.mark.parametrize(
    ("data", "values"),
    [
        ("1\u2009200, 3\u202f400", [1200, 3400]),
        ("1\u2009200\n3\u2009400.5", [1200, 3400.5]),
        ("120,135,150", [120, 135, 150]),
        ("1/2 25% 1e1", [0.5, 0.25, 10]),
        ("3, 4,\n5, 6", [3, 4, 5, 6]),
        ("1 2 3\n4 5", [1, 2, 3, 4, 5]),
        ("TRUE\nfalse\nTrue", [1, 0, 1]),
        ("Waiting times\n\nwait\n3\n4\n\n", [3, 4]),
        ('"x"\n3,5\n4', [3.5, 4]),
        ('"x"\n"1" 3\n"2" 4', [3, 4]),
        (",0\n0,3\n1,4", [3, 4]),
        ('y\n"1,200.5"\n2', [1200.5, 2]),
        ("y;z\n1.200,5;a\n2;b", [1200.5, 2]),
        ("rating,y\naverage,1\ngood,2\naverage,3", [1, 2, 3]),
        ("note,y,note\na,1,b\nc,2,d", [1, 2]),
        (Series([3, 4], ["north", "south"], "count"), [3, 4]),
        (np.array([(1, 9), (2, 9)], dtype=[("y", "f8"), ("z", "f8")]), [1, 2]),
    ],
)
def test_what_is_meant_is_read(data, values):
    assert count_and_sum(data) == [len(values), sum(values)]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("10³, 2", "power or a footnote"),
        (["10³"], "power or a footnote"),
        ("1½, 2", "not a number"),
        ("1,200, 3,400", "1200, or 1 and 200"),
        ("1,200", "1200, or 1 and 200"),
        ("1\u2009200", "1200, or 1 and 200"),
        ("1 200, 3 400", "one number, two observations"),
        ("3\t1\n4\t2\n5\t3\n", "3 rows of 2 columns, or 6 values"),
        ([[3, 1], [4, 2]], "2 rows of 2 columns, or 4 values"),
        ("A,3\nB,4", "'A', which is not a number"),
        ("3,,5", "Observation 2 is missing"),
        ("y\n3\n\n5", r"row 3, column y\) is missing"),
        ("Title\n\nz,y\n1,3\n2,NA", r"row 5, column y\) is missing"),
        ("wait\nabc\n3", r"row 2, column wait\) is 'abc'"),
        ("y\tz\n1,200\t1", "1200 or 1.2"),
        ("y;z\n1.200;1,5", "1.2 or 1200"),
        ("y;z\n1．200;1", "1.2 or 1200"),
        ("y;z\n1,5;1\n2.5;1", "one decimal mark"),
        ("y,y\n1,2", "two columns named y"),
        ("y,z\n1,2\ny,z\n3,4", "repeats the header"),
        ('y,note\n1,"open\n2,b\n3,c', "quotation marks"),
        ("site,y\nA,1\nB,2\nTotal,3", "Row 3 .* summary"),
        ("site,y\nA,1\nSubtotal,1\nB,2", "Row 2 .* summary"),
        ("site,y\nA,1\nB,2\n,3", "Row 3 .* summary"),
        ({"site": ["A", "B", "TOTAL:"], "y": [1, 2, 3]}, "Row 3 .* summary"),
        (Series([1, 2, 3], ["A", "B", "Total"]), "Row 3 .* summary"),
        ("y,count\n1,5\n2,3", "as many as its count"),
        (Series([5, 3], [1, 2], "count"), "how often"),
        (Counter([1, 1, 2]), "values with their counts"),
        ({"y": {0: 3, 1: 4}}, "values with their counts"),
        ({1, 2}, "distinct values"),
        (np.array(["NaT", 1], "m8[ns]"), "Observation 1 is missing"),
        ([1, np.timedelta64(3, "ns")], "Observation 2 .* unit"),
        (np.array(["2020-01-01"], "M8[D]"), "unit"),
        ([datetime.timedelta(1)], "unit"),
        ({"sum_y": 10}, "lack n"),
        ("sum_y\n10", "lack n"),
        (Series([10], ["sum_y"]), "lack n"),
        ({"r": [1, 2]}, "r has a prior"),
        ("y\n3\n".encode("utf-16").decode("utf-8", "replace"), "not plain text"),
    ],
)
def test_what_could_be_misread_is_refused(data, words):
    with pytest.raises(NotationError, match=words):
        count_and_sum(data)


def test_a_last_row_that_sums_every_column_is_refused():
    with pytest.raises(NotationError, match=r"Row 4 .* sum of the rows"):
        count_and_sum("site,y,t\nA,3,1.5\nB,0,2.5\nC,5,2\nYhteensä,8,6", EXPOSED)


def from_r(rows, delimiter, mark, corner):
    def cell(value):
        if isinstance(value, str):
            return '"' + value.replace('"', '\\"' if delimiter == " " else '""') + '"'
        return str(value).upper().replace(".", mark)

    named = [[*corner, *rows[0]], *([str(k), *row] for k, row in enumerate(rows[1:], 1))]
    return "".join(delimiter.join(map(cell, row)) + "\n" for row in named).encode()


def from_pandas(rows, delimiter):
    text = io.StringIO()
    named = [["", *rows[0]], *([k, *row] for k, row in enumerate(rows[1:]))]
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(named)
    return text.getvalue().encode()


def from_excel(rows, delimiter, mark, encoding):
    def cell(value):
        return value if isinstance(value, str) else str(value).upper().replace(".", mark)

    text, blank = io.StringIO(), [""] * len(rows[0])
    padded = [["Pannes, été 2024", *blank[1:]], blank, *rows, blank]
    csv.writer(text, delimiter=delimiter).writerows(map(cell, row) for row in padded)
    return text.getvalue().encode(encoding)


DIALECTS = {
    "write.csv": lambda rows: from_r(rows, ",", ".", [""]),
    "write.csv2": lambda rows: from_r(rows, ";", ",", [""]),
    "write.table": lambda rows: from_r(rows, " ", ".", []),
    "write.table with tabs": lambda rows: from_r(rows, "\t", ".", []),
    "to_csv": lambda rows: from_pandas(rows, ","),
    "to_csv with tabs": lambda rows: from_pandas(rows, "\t"),
    "Excel in UTF-8": lambda rows: from_excel(rows, ",", ".", "utf-8-sig"),
    "Excel in Windows-1252": lambda rows: from_excel(rows, ";", ",", "cp1252"),
}
NOTES = ["Orléans", "a, b", "c; d", "y", "t", 'the "old" one', "", "NA", "1.5", "no. 7", "#2"]


def random_table(rng, count):
    digits = rng.choice([1, 3, 17])
    kinds = {
        "y": rng.choice([lambda: rng.randint(0, 2000), lambda: rng.random() < 0.5]),
        "t": lambda: round(rng.uniform(-9, 9), digits) * rng.choice([1, 1, 1, 1e-9]),
        "durée": rng.random,
        "site": lambda: rng.choice(NOTES),
    }
    names = ["y", "t", *rng.sample(["durée", "site"], rng.randint(0, 2))]
    rng.shuffle(names)
    return [names, *([kinds[name]() for name in names] for _ in range(count))]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_table_reads_back_the_same(dialect, tmp_path):
    rng, path = random.Random(dialect), tmp_path / "table.csv"
    for count in [*(rng.randint(1, 12) for _ in range(40)), 600, 600, 600]:
        header, *rows = random_table(rng, count)
        path.write_bytes(DIALECTS[dialect]([header, *rows]))
        table = read(path, ["y", "t"])
        columns = table.columns([table.names.index(name) for name in "yt"])
        expected = [[row[header.index(name)] for row in rows] for name in "yt"]
        assert [column.tolist() for column in columns] == expected, path.read_bytes()
        assert {"y", "t"} <= set(names_in(path))


@pytest.mark.parametrize(
    ("late", "words"),
    [
        ("3;", r"row 5002, column t\) is missing"),
        ("3;nan", r"row 5002, column t\) is missing"),
        ("3;2.5", "one decimal mark"),
        ("3;1;1", "Observation 5001 has 3 values"),
    ],
)
def test_a_fault_far_down_a_table_is_placed(late, words):
    text = "y;t\n" + "1;0,5\n" * 5000 + late + "\n1;0,5" * 5000
    with pytest.raises(NotationError, match=words):
        count_and_sum(text, EXPOSED)


def test_a_long_table_is_not_read_cell_by_cell(monkeypatch):
    monkeypatch.delattr(TextTable, "_rows")
    assert count_and_sum("y;t\n" + "TRUE;0,5\nFALSE;2\n" * 20_000, EXPOSED) == [20_000, 50_000]


def test_a_file_is_the_same_in_python_and_on_the_command_line(tmp_path):
    path = tmp_path / "pumps.csv"
    path.write_bytes("site;y;t\r\nOrléans;3;1,5\r\nNîmes;5;2,5\r\n".encode("cp1252"))
    assert count_and_sum(path, EXPOSED) == [8, 4]
    outcome = run("posterior", EXPOSED, PRIOR, "--data", f"@{path}", "--claim", "Gamma(9, 5)")
    assert outcome.exit_code == 0
    with pytest.raises(NotationError, match=r"absent\.csv"):
        count_and_sum(tmp_path / "absent.csv")


def test_names_are_found_without_reading_values():
    values = iter([1, 2])
    assert names_in(values) is None and list(values) == [1, 2]
    assert names_in("3, 0, 5") is None and names_in("3 1\n4 2") is None
    assert names_in({"θ": None, "y": None}) == ["theta", "y"]
    assert names_in("Title\ny\n3", ["y"]) == ["y"]
