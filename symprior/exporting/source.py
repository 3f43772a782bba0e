"""A density as source text."""

from symprior.exporting.arrays import PyMC, Python
from symprior.exporting.building import program_for
from symprior.exporting.languages import language_named
from symprior.exporting.printer import Printer
from symprior.exporting.program import Density
from symprior.exporting.r import R
from symprior.exporting.stan import Stan

_PRINTERS: dict[str, type[Printer]] = {"stan": Stan, "r": R, "python": Python, "pymc": PyMC}


def source_for(density: Density, language_name: str, name: str) -> str:
    language = language_named(str(language_name))
    printer = _PRINTERS[language.key](language, program_for(density, language, name))
    return "\n".join(printer.source()) + "\n"
