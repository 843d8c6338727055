"""From one polygon to its pieces."""

from . import rings
from .clip import clip
from .grid import Box


def cut(grid, polygon, zoom):
    """Map each tile that a polygon covers some of to its rings there, outline first."""
    polygon = [rings.opened(ring) for ring in polygon]
    if not polygon or any(len(ring) < 3 for ring in polygon):
        raise ValueError("a polygon needs rings of at least three points")
    pieces = {}
    for tile in grid.covering(Box.around(polygon[0]), zoom):
        if piece := _cut_polygon(grid, polygon, tile):
            pieces[tile] = piece
    return pieces


def _cut_polygon(grid, polygon, tile):
    outline = _cut_ring(grid, polygon[0], tile)
    if not outline:
        return None
    holes = filter(None, (_cut_ring(grid, hole, tile) for hole in polygon[1:]))
    piece = [rings.canonical(outline, True), *(rings.canonical(hole, False) for hole in holes)]
    return piece if rings.covered(piece) > 0 else None


def _cut_ring(grid, ring, tile):
    pixels = grid.to_pixels(tile, clip(ring, grid.box(tile)))
    shape = rings.tidy(pixels)
    if not shape and all(corner in pixels for corner in grid.outline()):
        # A ring that goes round the whole tile must not leave a blank square in the map.
        return grid.outline()
    return shape if rings.area(shape) else None
