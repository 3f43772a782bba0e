"""Pictures of densities. matplotlib is imported only when one is drawn.

A `Picture` holds `Curve`s. `windows` chooses the part of a density to show and `heights` its scale.
`lines` draws one variable and `contours` two, and `views` keeps what the axes already show.
"""

from symprior.results.plots.curve import Curve
from symprior.results.plots.picture import Picture

__all__ = ["Curve", "Picture"]
