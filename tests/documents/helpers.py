from tests.cli.helpers import run

COMMAND = 'fisher "y ~ Poisson(r)" --brief'
MARKERS = f"<!-- symprior: {COMMAND} -->\n<!-- /symprior -->"
FORMULA = "\\begin{aligned}\nI(r) &= \\frac{1}{r}\n\\end{aligned}"


def refreshed(path, text, *options):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    result = run("docs", path, *options)
    assert result.exit_code == 0, result.stderr
    assert run("docs", path, "--check", *options).exit_code == 0
    return path.read_bytes() if isinstance(text, bytes) else path.read_bytes().decode()
