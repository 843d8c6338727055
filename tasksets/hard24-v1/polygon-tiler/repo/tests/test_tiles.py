import pytest

from tilecut import Grid, Layer, Tile, cut, mercator
from tilecut.encoding import decode, encode

GRID = Grid(span=1024, extent=256)
FULL = [(0, 0), (256, 0), (256, 256), (0, 256)]


def square(low, high):
    return [(low, low), (high, low), (high, high), (low, high)]


def test_square_across_four_tiles():
    pieces = cut(GRID, [square(200, 300)], 2)
    assert sorted(pieces) == [(2, 0, 0), (2, 0, 1), (2, 1, 0), (2, 1, 1)]
    assert pieces[2, 1, 1] == [square(0, 44)]


def test_closed_anticlockwise_input_with_a_point_on_an_edge():
    ring = [(90, 90), (90, 10), (50, 10), (10, 10), (10, 90), (90, 90)]
    assert cut(GRID, [ring], 2) == {(2, 0, 0): [square(10, 90)]}


def test_hole():
    piece = cut(GRID, [square(10, 90), square(40, 50)], 2)[2, 0, 0]
    assert piece[1] == [(40, 40), (40, 50), (50, 50), (50, 40)]


def test_tile_inside_a_hole_does_not_exist():
    pieces = cut(GRID, [square(100, 700), square(200, 600)], 2)
    assert len(pieces) == 8 and (2, 1, 1) not in pieces


def test_diamond_through_the_corners_of_a_tile_fills_it():
    diamond = [(384, 128), (640, 384), (384, 640), (128, 384)]
    assert cut(GRID, [diamond], 2)[2, 1, 1] == [FULL]


def test_speck_disappears():
    assert cut(GRID, [square(40, 41)], 0) == {}


def test_layer():
    layer = Layer(GRID, zooms=[0, 2])
    layer.add("park", [square(200, 300)])
    assert layer.area("park", 0) == layer.area("park", 2) == 10000
    assert layer.encoded(Tile(0, 0, 0))[0]["geometry"] == [9, 100, 100, 26, 50, 0, 0, 50, 49, 0, 15]


def test_tilejson():
    layer = Layer(GRID, zooms=[0, 1])
    layer.add("park", [square(200, 300)])
    assert layer.tilejson("{z}/{x}/{y}.mvt")["bounds"] == pytest.approx([-180, 0, 0, 85.0511287798])


def test_encoding_round_trip():
    polygon = [square(10, 90), square(40, 50)[::-1]]
    assert decode(encode(polygon)) == polygon


def test_mercator():
    assert mercator(0, 0, 1024) == (512, 512)
    assert mercator(-180, 90, 1024) == pytest.approx((0, 0), abs=1e-6)
