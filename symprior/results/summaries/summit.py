"""The mode of a density in several variables: the top of the peak with the highest of some draws.

The draws find the peaks that hold mass, and the scale of each variable. Nelder and Mead's method
then climbs, as it needs no derivative and a density may have kinks and edges.
"""

import numpy as np

from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.parts import split
from symprior.evaluation.floats.lambdified import Function
from symprior.special.rounding import Array

_FIRST_STEP = 0.2  # in interquartile ranges
_STOPPING = {"xatol": 1e-8, "fatol": 1e-11, "maxfev": 3000}


@np.errstate(all="ignore")
def joint_mode(model: Model, draws: Array) -> tuple[float, ...]:
    """`draws` has a column for each variable."""
    from scipy.optimize import minimize  # slow to import

    if any(model.domain[x].integer for x in model.variables):
        raise UndecidedError("A joint mode needs continuous variables. Take a marginal first.")
    _, kernel = split(model.density, *model.variables)
    log_density = Function(kernel, model.domain, model.variables, density=True, log=True)
    start = draws[np.nanargmax(log_density(*draws.T))]
    scales = np.ptp(np.quantile(draws, [0.25, 0.75], axis=0), axis=0)

    def depth(step: Array) -> float:
        return -float(np.nan_to_num(log_density(*(start + step * scales)), nan=-np.inf))

    no_step = np.zeros(len(start))
    simplex = np.vstack([no_step, _FIRST_STEP * np.eye(len(start))])
    options = {**_STOPPING, "initial_simplex": simplex}
    climb = minimize(depth, no_step, method="Nelder-Mead", options=options)
    if not climb.success:
        raise UndecidedError("No mode was found: the density may have no highest point.")
    return tuple((start + climb.x * scales).tolist())
