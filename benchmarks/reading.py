"""What reading a million rows costs, beside numpy.loadtxt.

loadtxt reads the same file, told how it is laid out, and also a bare file of just the numbers.

python benchmarks/reading.py
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from symprior.data.reading.sources import read

ROWS = 10**6


def seconds(work: Callable[[], Any]) -> float:
    """The best of five."""
    times = []
    for _ in range(5):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def columns_in(path: Path, names: list[str]) -> Any:
    table = read(path, names)
    if isinstance(table, np.ndarray):
        return [table]
    return table.columns([table.names.index(name) for name in names])


def main() -> None:
    rng = np.random.default_rng(0)
    counts, times = rng.integers(0, 2, ROWS), rng.exponential(3, ROWS).round(6)
    y, t = list(map(str, counts)), list(map(str, times))
    commas = [cell.replace(".", ",") for cell in t]
    truths = [("FALSE", "TRUE")[count] for count in counts]
    numbers = list(map(str, range(1, ROWS + 1)))
    quoted, sites = [f'"{number}"' for number in numbers], ["Orléans"] * ROWS
    # name → (header, delimiter, line end, columns)
    files = {
        "one value a line": ("", ",", "\n", [t]),
        "plain": ("y,t\n", ",", "\n", [y, t]),
        "pandas to_csv": (",y,t\n", ",", "\n", [numbers, y, t]),
        "R write.csv": ('"","y","t"\n', ",", "\n", [quoted, y, t]),
        "R write.csv2": ('"";"y";"t"\n', ";", "\n", [quoted, y, commas]),
        "R write.table": ('"y" "t"\n', " ", "\n", [quoted, y, t]),
        "TRUE and FALSE": ("y,t\n", ",", "\n", [truths, t]),
        "Excel, Windows-1252": ("Pannes;;\r\nsite;y;t\r\n", ";", "\r\n", [sites, y, commas]),
    }
    print(f"{'':20}{'symprior':>9}{'loadtxt, same file':>22}{'loadtxt, bare file':>22}")
    with tempfile.TemporaryDirectory() as folder:
        saved, bare = Path(folder, "saved.csv"), Path(folder, "bare.csv")
        for name, (header, delimiter, end, columns) in files.items():
            rows = [delimiter.join(row) + end for row in zip(*columns, strict=True)]
            saved.write_bytes((header + "".join(rows)).encode("cp1252"))
            names, used = (["y", "t"], [y, t]) if header else (["t"], [t])
            bare.write_text("\n".join(map(",".join, zip(*used, strict=True))))
            converters: dict[int, Any] = {}
            if columns[0] is truths:
                converters[0] = {"FALSE": 0.0, "TRUE": 1.0}.get
            if columns[-1] is commas:
                converters[2] = lambda cell: float(cell.replace(",", "."))
            on_the_same = partial(
                np.loadtxt,
                saved,
                delimiter=delimiter,
                skiprows=header.count("\n"),
                usecols=range(len(columns) - len(names), len(columns)),
                converters=converters,
                encoding="cp1252",
            )
            assert np.array_equal(columns_in(saved, names)[-1], times)
            ours = seconds(partial(columns_in, saved, names))
            theirs = [seconds(on_the_same), seconds(partial(np.loadtxt, bare, delimiter=","))]
            ratios = "".join(f"{each:13.2f} s {ours / each:5.1f}×" for each in theirs)
            print(f"{name:20}{ours:7.2f} s{ratios}", flush=True)


if __name__ == "__main__":
    main()
