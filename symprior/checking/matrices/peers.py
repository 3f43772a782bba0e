"""The families of vectors and matrices, as frozen distributions of SciPy."""

from typing import Any

import numpy as np

Frozen = Any  # SciPy has no public class for it


def peer(name: str, arguments: list[Any]) -> Frozen:
    """Each argument is a float, a flat vector or a matrix."""
    from scipy import stats  # slow to import

    first, *rest = arguments
    match name:
        case "MultivariateNormal":
            return stats.multivariate_normal(*arguments)
        case "MultivariateStudentT":
            return stats.multivariate_t(*rest, df=first)
        case "Wishart":
            return stats.wishart(*arguments)
        case "InverseWishart":
            return stats.invwishart(*arguments)
        case "Dirichlet":
            return stats.dirichlet(first)
        case "Multinomial":
            return stats.multinomial(round(first), *rest)
    return stats.dirichlet_multinomial(*rest, round(first))


def log_density(law: Frozen, x: np.ndarray) -> float:
    method = law.logpmf if hasattr(law, "logpmf") else law.logpdf
    return float(np.ravel(method(x))[0])
