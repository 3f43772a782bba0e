"""Pictures of densities. matplotlib is imported only when one is drawn."""

from symprior.results.plots.picture import Picture
from symprior.results.plots.windows import Curve

__all__ = ["Curve", "Picture"]
