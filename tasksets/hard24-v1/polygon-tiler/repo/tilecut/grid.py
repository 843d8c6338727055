"""The pyramid of tiles."""

import math
from dataclasses import dataclass
from typing import NamedTuple


class Tile(NamedTuple):
    zoom: int
    x: int
    y: int

    def __str__(self):
        return f"{self.zoom}/{self.x}/{self.y}"


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points):
        xs, ys = zip(*points)
        return cls(min(xs), min(ys), max(xs), max(ys))


@dataclass(frozen=True)
class Grid:
    span: float
    extent: int = 4096

    def tile_size(self, zoom):
        """The side of a tile, in world units."""
        if zoom < 0:
            raise ValueError("the zoom cannot be negative")
        return self.span / 2**zoom

    def box(self, tile):
        size = self.tile_size(tile.zoom)
        return Box(tile.x * size, tile.y * size, (tile.x + 1) * size, (tile.y + 1) * size)

    def covering(self, box, zoom):
        """The tiles that share some area with a box, row by row."""
        size, count = self.tile_size(zoom), 2**zoom
        columns = range(max(0, math.floor(box.left / size)), min(count, math.ceil(box.right / size)))
        rows = range(max(0, math.floor(box.top / size)), min(count, math.ceil(box.bottom / size)))
        return [Tile(zoom, x, y) for y in rows for x in columns]

    def to_pixels(self, tile, points):
        """World points as the nearest pixels of a tile. Halves round up."""
        box, scale = self.box(tile), self.extent / self.tile_size(tile.zoom)
        return [(_nearest((x - box.left) * scale), _nearest((y - box.top) * scale)) for x, y in points]

    def outline(self):
        """The ring of a whole tile, in pixels."""
        return [(0, 0), (self.extent, 0), (self.extent, self.extent), (0, self.extent)]


def _nearest(value):
    return math.floor(value + 0.5)
