import os
import subprocess
import sys

from click.testing import CliRunner

from symprior.cli.main import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def in_a_process(*arguments, **environment):
    command = [sys.executable, "-m", "symprior", *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | environment
    )
