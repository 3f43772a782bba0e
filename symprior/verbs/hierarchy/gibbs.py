"""The verb `gibbs`."""

from typing import Any

import sympy as sp

from symprior.checking.definitions import Definition
from symprior.core import limits
from symprior.core.symbols import stem
from symprior.results.derivation import Derivation
from symprior.results.indexed.derivation import Sampler
from symprior.verbs.common.arguments import Source, has_matrices
from symprior.verbs.common.definitions import on_support
from symprior.verbs.common.running import run
from symprior.verbs.hierarchy.definitions import Sizes, of_conditioning, of_joint
from symprior.verbs.hierarchy.models import read_hierarchy
from symprior.verbs.hierarchy.question import known_of, observed_in, variables_named
from symprior.verbs.hierarchy.scheme import Scheme, scheme_of
from symprior.verbs.hierarchy.steps.results import distribution_of, sizes_of
from symprior.verbs.hierarchy.steps.sampler import narrate_sampler


def gibbs(
    model: Source,
    *,
    observed: Any = None,
    data: Any = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """Every unknown's full conditional on one page, and whether their joint is proper.

    Parameters
    ----------
    model : str, Derivation or Distribution
        The distribution of every variable, with the range of each index.
    observed : str or list of str, optional
        The variables that are seen, beside those that the data name.
    data : mapping, table, str or path, optional
        Numbers and arrays by name. Every conditional is given them.
    timeout : float or None, optional
        The seconds allowed for the derivation and its check, or None for no limit.
    check : bool, optional
        Whether to confirm the result numerically before it is returned.

    Returns
    -------
    Derivation
        Its ``quantities`` have each `Distribution` by name, without its index. Its ``proper`` says
        of the joint posterior True, False, the condition, or None if that is undecided.

    Raises
    ------
    NotationError
        If the input cannot be read, has a cycle, or has an index that may be out of range.
    ImproperError
        If a full conditional has infinite mass.
    UndecidedError
        If no method applies, or the time runs out.
    CheckError
        If the result fails its check.

    See Also
    --------
    conditional : One conditional, also with variables integrated out.

    Examples
    --------
    Under the prior 1/τ every conditional is proper, but the posterior is not.

    >>> from symprior import gibbs
    >>> model = "y[j] ~ Normal(theta[j], 1); theta[j] ~ Normal(0, tau); j in 1..J; tau ~ 1/tau"
    >>> sampler = gibbs(model, observed="y")
    >>> sampler.quantities["theta"].name, sampler.proper
    ('Normal', False)
    """
    if has_matrices(model):
        from symprior.verbs.matrices.gibbs import matrix_gibbs

        return run(lambda: matrix_gibbs(model, observed, data), timeout, check)
    return run(lambda: _gibbs(model, observed, data), timeout, check)


def _gibbs(source: Source, observed: Any, data: Any) -> Derivation:
    hierarchy = read_hierarchy(source)
    named = () if observed is None else variables_named(observed, hierarchy)
    known = known_of(data, hierarchy, named)
    seen = tuple(dict.fromkeys([*named, *observed_in(known, hierarchy)]))
    scheme = scheme_of(hierarchy, seen, known)
    page, summary = narrate_sampler(scheme)
    laws = {
        ", ".join(map(stem, each.targets)): distribution_of(each) for each in scheme.conditionals
    }
    conditions = sp.And(*(each.conditions for each in scheme.conditionals))
    sampler = Sampler(
        page.title,
        page.work,
        scheme.joint,
        page.headline,
        extras=laws,
        instances=_sizes(scheme).where(conditions),
        summary=summary,
        propriety=scheme.at_data,
    )
    return sampler.defined_by(_of_scheme, scheme)


def _sizes(scheme: Scheme) -> Sizes:
    return Sizes(scheme.hierarchy, scheme.stated, frozenset(map(stem, scheme.unknowns)))


def _of_scheme(scheme: Scheme, derivation: Derivation) -> list[Definition]:
    definitions = of_joint(scheme.propriety, scheme.collapse, scheme.barren, _sizes(scheme))
    for each, law in zip(scheme.conditionals, derivation.extras.values(), strict=True):
        definitions += of_conditioning(each, on_support(law.model), sizes_of(each))
    return definitions
