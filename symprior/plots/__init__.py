"""Pictures of densities. matplotlib is imported only when one is drawn."""

from symprior.plots.picture import Picture
from symprior.plots.windows import Curve

__all__ = ["Curve", "Picture"]
