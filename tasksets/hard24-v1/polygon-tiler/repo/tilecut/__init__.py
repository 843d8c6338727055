"""Cut polygons into vector map tiles."""

from .grid import Grid, Tile
from .layer import Layer
from .projection import mercator
from .tiler import cut

__all__ = ["Grid", "Layer", "Tile", "cut", "mercator"]
