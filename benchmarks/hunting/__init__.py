"""The parts of benchmarks/hunt.py. Only `reading` and `verdicts` import symprior."""
