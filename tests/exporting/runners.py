"""Runs exported functions in the real tools. Each takes calls, and gives a number for each."""

import csv
import importlib.util
import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import program


@dataclass(frozen=True)
class Calls:
    """Several points for one function, each as its arguments in order."""

    name: str
    code: str
    points: list[tuple]
    moved: int = 0  # the argument in which a slope is taken


def defined(code, name="density"):
    names = {}
    exec(code, names)
    return names[f"log_{name}"]


def pymc():
    if importlib.util.find_spec("pymc") is None and not os.environ.get("CI"):
        pytest.skip("PyMC is not installed")
    return importlib.import_module("pymc")


def in_python(calls, folder):
    return [float(defined(c.code, c.name)(*point)) for c in calls for point in c.points]


def in_pymc(calls, folder, mode="FAST_COMPILE"):
    pymc()
    import pytensor

    values = [defined(c.code, c.name)(*point) for c in calls for point in c.points]
    return [float(value) for value in pytensor.function([], values, mode=mode)()]


def _for_r(value):
    array = np.asarray(value)
    numbers = f"c({', '.join(map(repr, array.ravel(order='F').tolist()))})"
    return numbers if array.ndim < 2 else f"array({numbers}, c{array.shape})"


def run_r(script, folder):
    path = Path(folder) / "script.R"
    path.write_text(f"options(warn = 2)\n{script}")
    done = subprocess.run([program("Rscript"), path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [float(word) for word in done.stdout.split()]


def in_r(calls, folder):
    lines = [c.code for c in calls]
    for c in calls:
        for point in c.points:
            arguments = ", ".join(map(_for_r, point))
            lines.append(f'cat(sprintf("%.17g\\n", log_{c.name}({arguments})))')
    return run_r("\n".join(lines), folder)


def compiled(source, folder):
    """By conda-forge's cmdstan_model. Without optimisation it takes a third of the time."""
    path = Path(folder) / "model.stan"
    path.write_text(source)
    done = subprocess.run([program("cmdstan_model"), path, "O=0"], capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-3000:]
    return path.with_suffix("")


def run_stan(model, *arguments):
    """The columns of its output."""
    output = model.with_suffix(".csv")
    words = [model, *arguments, "output", f"file={output}", "sig_figs=17", "random", "seed=1"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = list(csv.reader(line for line in output.open() if not line.startswith("#")))
    return dict(zip(rows[0], np.array(rows[1:], dtype=float).T, strict=True))


def _for_stan(value, kind):
    text = json.dumps(np.asarray(value, dtype=int if "int" in kind else float).tolist())
    if kind.startswith("array"):
        return text.replace("[", "{").replace("]", "}")
    return f"{text}'" if kind == "vector" else text


def _stan_call(calls, point, shift):
    """`shift` is added to the argument that is moved, if that is real."""
    name, head = re.search(rf"real ({calls.name}_lp.f)\((.*?)\) {{", calls.code, re.DOTALL).groups()
    kinds = [word.rpartition(" ")[0].strip() for word in re.split(r",(?![,\]])", head)]
    texts = [_for_stan(value, kind) for value, kind in zip(point, kinds, strict=True)]
    if kinds[calls.moved] in ("real", "vector", "matrix"):
        texts[calls.moved] += f" + {shift}"
    return f"{name}({texts[0]} | {', '.join(texts[1:])})"


def in_stan(calls, folder, slopes=False):
    """All in one model. With `slopes`, also the derivative as one argument is shifted."""
    bodies = [c.code.strip().removeprefix("functions {").removesuffix("}") for c in calls]
    pairs = [(c, point) for c in calls for point in c.points]
    values = [f"v[{k}] = {_stan_call(*pair, f'z[{k}]')};" for k, pair in enumerate(pairs, 1)]
    count = len(pairs)
    model = compiled(
        f"functions {{{''.join(bodies)}}} parameters {{ vector[{count}] z; }}\n"
        f"transformed parameters {{ vector[{count}] v;\n" + "\n".join(values) + "\n}\n"
        f"model {{ for (k in 1:{count}) if (!is_inf(v[k])) target += v[k]; }}",
        folder,
    )
    zeros = Path(folder) / "zeros.json"
    zeros.write_text(json.dumps({"z": [0] * count}))
    columns = run_stan(model, "sample", "algorithm=fixed_param", "num_samples=1", "init=0")
    found = [columns[f"v.{k}"][0] for k in range(1, count + 1)]
    if not slopes:
        return found
    gradient = run_stan(model, "log_prob", f"constrained_params={zeros}")
    return found, [gradient[f"g_z.{k}"][0] for k in range(1, count + 1)]


RUNNERS = {"python": in_python, "r": in_r, "pymc": in_pymc, "stan": in_stan}
