"""One family's entry in the catalogue: its density, information, priors and posteriors."""

from symprior.core import limits
from symprior.core.errors import UndecidedError
from symprior.core.parts import is_open
from symprior.families import Family
from symprior.results.derivation import Derivation
from symprior.verbs.catalogue.posteriors import posterior_propriety
from symprior.verbs.catalogue.steps import narrate_entry
from symprior.verbs.common.arguments import read
from symprior.verbs.common.running import run
from symprior.verbs.information.definitions import of_family
from symprior.verbs.information.matrix import Information, information
from symprior.verbs.information.priors import Prior, by_berger_bernardo, by_jeffreys_rule

_SECONDS = 4 * limits.SECONDS  # an entry is several derivations


def entry(family: Family) -> Derivation:
    """The results alone. The steps that lead to them are checked, but not printed."""
    return run(lambda: _entry(family), _SECONDS, check=True)


def _entry(family: Family) -> Derivation:
    arguments = zip(family.keywords, family.parameters, strict=True)
    (model,) = read(f"x ~ {family.name}({', '.join(map('='.join, arguments))})").models
    (x,) = model.variables
    continuous = [p for p in model.parameters if not model.domain[p].integer]
    moving = [p for p in continuous if p in model.domain[x].symbols]
    regular = [p for p in continuous if p not in moving]
    fisher = information(model, regular) if regular else None
    jeffreys, reference = _priors(fisher)
    priors = {prior.law.model.density: prior for prior in (reference, jeffreys) if prior}
    proofs = {density: posterior_propriety(model, prior) for density, prior in priors.items()}
    work = narrate_entry(model, moving, fisher, jeffreys, reference, proofs)
    derivation = Derivation((family.name,), work, model.density, model.statements[0])
    return derivation.defined_by(of_family, model)


def _priors(fisher: Information | None) -> tuple[Prior | None, Prior | None]:
    """The Jeffreys and the reference prior, each if it has a closed form."""
    if fisher is None or is_open(fisher.matrix):
        return None, None
    jeffreys = by_jeffreys_rule(fisher)
    if len(fisher.parameters) == 1:
        return jeffreys, jeffreys
    try:
        return jeffreys, by_berger_bernardo(fisher)
    except UndecidedError:
        return jeffreys, None
