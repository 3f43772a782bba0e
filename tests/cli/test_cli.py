import json
import signal
import subprocess
import sys
import time

import pytest

from tests.cli.helpers import in_a_process, run


def test_help_does_not_import_sympy():
    result = in_a_process("--help", PYTHONPROFILEIMPORTTIME="1")
    assert "jeffreys" in result.stdout
    assert "click" in result.stderr and "sympy" not in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["fisher", "y ~ Bernouli(p)"], 2, "Did you mean Bernoulli"),
        (["fisher", "x ~ Uniform(0, t)"], 3, "moves with t"),
        (["expect", "x", "x ~ Cauchy(0, 1)"], 3, "does not exist"),
        (
            ["probability", "y <= 5", "y ~ BetaBinomial(20, 1.41, 10.15)", "--claim", "0.934"],
            1,
            "0.892",
        ),
        (["posterior", "y ~ Poisson(r)", "jeffreys", "--data", "1,5 2,5"], 2, "ambiguous"),
        (["posterior", "y ~ Poisson(r)", "jeffreys", "--data", "@missing.txt"], 2, "missing.txt"),
        (
            ["fisher", "(x, y) ~ BivariateNormal(a, b, c, d, r)", "--timeout", "0.01"],
            3,
            "within 0.01 s",
        ),
        (["families", "Gama"], 2, "Did you mean Gamma"),
    ],
)
def test_errors_go_to_standard_error_with_their_status(arguments, status, words):
    result = run(*arguments)
    assert (result.exit_code, words in result.stderr) == (status, True)


def test_a_formula_may_start_with_a_minus_sign():
    assert run("expect", "-log(p)", "p ~ Uniform(0, 1)", "--brief").stdout == "E[-log p] = 1\n"


def test_claims_and_identities_set_the_exit_status():
    assert run("fisher", "y ~ Bernoulli(p)", "--claim", "1/(p(1-p))").exit_code == 0
    assert run("identity", "sqrt(x^2) = x; x > 0").exit_code == 0
    result = run("identity", "sqrt(x^2) = x; x in R")
    assert (result.exit_code, "at x = -" in " ".join(result.stdout.split())) == (1, True)


def test_json_output():
    record = json.loads(run("jeffreys", "y ~ Bernoulli(p)", "--format", "json").stdout)
    assert record["distribution"]["params"] == {"a": "1/2", "b": "1/2"}
    assert (record["check"], record["steps"][3]["reason"]) == ("passed", "Fisher information")


def test_a_posterior_with_numbers_has_a_summary_and_a_plot(tmp_path):
    (tmp_path / "counts.txt").write_bytes(b"\xef\xbb\xbf3\r\n0\r\n5\r\n")
    result = run(
        "posterior",
        "y ~ Poisson(r)",
        "jeffreys",
        "--data",
        f"@{tmp_path}/counts.txt",
        "--plot",
        tmp_path / "p.png",
    )
    assert "r   2.83333" in result.stdout and "(1.2607, 5.03183)" in result.stdout
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_families_are_listed():
    assert len(run("families").stdout.splitlines()) > 40
    assert "shape" in run("families", "inv_gamma").stdout
    assert "precision" in run("families", "mvn").stdout


@pytest.mark.slow
def test_output_does_not_depend_on_the_hash_seed():
    commands = [("jeffreys", "x ~ Weibull(shape=k, scale=s)"),
        ("propriety", "x ~ 1/(x^p + x^q); x > 0; p > 0; q > 0"),
                ("posterior", "y[i] ~ Normal(m, s); i in 1..n", "(m, s) ~ 1/s")]  # fmt: skip
    for command in commands:
        outputs = {
            in_a_process(*command, "--format", "latex", "--no-check", PYTHONHASHSEED=seed).stdout
            for seed in "12"
        }
        assert len(outputs) == 1 and "align" in outputs.pop()


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_an_interrupt_stops_cleanly():
    script = (
        "import symprior, symprior.cli.main as cli, sys, time\n"
        "symprior.fisher = lambda *a, **k: (print('ready', flush=True), time.sleep(60))\n"
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "cli.main(['fisher', 'x'])"
    )
    process = subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    process.stdout.readline()
    time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == ("Stopped.\n", 130)


@pytest.mark.parametrize("name", ["negative-binomial", "Negative Binomial", "NEGATIVE_BINOMIAL"])
def test_a_family_is_found_however_its_words_are_joined(name):
    assert run("families", name).stdout.startswith("NegativeBinomial(")


def test_a_plain_command_does_without_scipy():
    command = ["-X", "importtime", "-m", "symprior", "jeffreys", "y ~ Bernoulli(p)"]
    done = subprocess.run([sys.executable, *command], capture_output=True, encoding="utf-8")
    assert done.stdout.endswith("Checked numerically.\n")
    assert " sympy\n" in done.stderr
    assert " scipy\n" not in done.stderr
