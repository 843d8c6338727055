"""A named set of features, cut at several zooms."""

from . import rings
from .encoding import encode
from .projection import from_geojson, geographic
from .tiler import cut


class Layer:
    def __init__(self, grid, zooms):
        self.grid = grid
        self.zooms = sorted(set(zooms))
        self._tiles = {}

    def add(self, name, polygon):
        """Add a polygon in world coordinates. A feature may be made of several."""
        for zoom in self.zooms:
            for tile, piece in cut(self.grid, polygon, zoom).items():
                self._tiles.setdefault(tile, []).append((name, piece))

    def add_geojson(self, name, geometry):
        for polygon in from_geojson(geometry, self.grid.span):
            self.add(name, polygon)

    def tiles(self, zoom):
        """The tiles that hold something, in order."""
        return sorted(tile for tile in self._tiles if tile.zoom == zoom)

    def features(self, tile):
        """The (name, rings) pairs of a tile, in drawing order."""
        return list(self._tiles.get(tile, ()))

    def encoded(self, tile):
        return [{"name": name, "geometry": encode(piece)} for name, piece in self.features(tile)]

    def area(self, name, zoom):
        """The area that a feature covers as drawn at a zoom, in world units."""
        pieces = [piece for tile in self.tiles(zoom) for other, piece in self._tiles[tile] if other == name]
        pixel = self.grid.tile_size(zoom) / self.grid.extent
        return sum(map(rings.covered, pieces)) * pixel**2

    def tilejson(self, url):
        """The description from which a map client loads this layer. `url` has {z}, {x} and {y} in it."""
        if not self._tiles:
            raise ValueError("the layer is empty")
        boxes = [self.grid.box(tile) for tile in self.tiles(max(self._tiles).zoom)]
        west, north = geographic(min(b.left for b in boxes), min(b.top for b in boxes), self.grid.span)
        east, south = geographic(max(b.right for b in boxes), max(b.bottom for b in boxes), self.grid.span)
        return {
            "tilejson": "2.2.0",
            "tiles": [url],
            "minzoom": self.zooms[0],
            "maxzoom": self.zooms[-1],
            "bounds": [west, south, east, north],
        }

    def heaviest(self, zoom, count=10):
        """The (tile, number of points) of the tiles that cost most to draw."""
        points = [
            (tile, sum(len(ring) for _, piece in self._tiles[tile] for ring in piece))
            for tile in self.tiles(zoom)
        ]
        return sorted(points, key=lambda item: -item[1])[:count]
