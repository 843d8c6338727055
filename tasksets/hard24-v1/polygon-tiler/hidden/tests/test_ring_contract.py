import pytest

from tilecut import Grid, Layer, cut

GRID = Grid(span=1024, extent=256)
WORLD, MIDDLE = (0, 0, 0), (2, 1, 1)
SQUARE = [(10, 10), (50, 10), (50, 50), (10, 50)]
FULL = [(0, 0), (256, 0), (256, 256), (0, 256)]
BEVELLED = [(40, 40), (199, 40), (200, 41), (200, 200), (40, 200)]
# Each wraps round the tile MIDDLE without covering any of it.
HORSESHOE = [(200, 200), (600, 200), (600, 240), (240, 240), (240, 530), (600, 530), (600, 600), (200, 600)]
ELBOW = [(200, 200), (600, 200), (600, 256), (256, 256), (256, 600), (200, 600)]
HUGGING = [(200, 200), (600, 200), (600, 256), (256, 256), (256, 512), (600, 512), (600, 600), (200, 600)]


def variants(ring):
    """The same ring from each of its points, in both directions."""
    for points in (ring, ring[::-1]):
        for start in range(len(points)):
            yield points[start:] + points[:start]


def test_lake_keeps_its_area():
    layer = Layer(GRID, zooms=[0, 2])
    layer.add("lake", [BEVELLED])
    assert (layer.area("lake", 0), layer.area("lake", 2)) == (25600, 25599.5)


SHAPES = {
    "bevel": BEVELLED,
    "cluster": [(40, 40), (199, 39), (200, 39), (201, 40), (201, 41), (200, 200), (41, 200), (40, 199)],
    "bevel on an edge": [(40, 40), (120, 40), (121, 41), (200, 40), (200, 200), (40, 200)],
    "pier": [(40, 40), (200, 40), (200, 119), (300, 119), (300, 120), (200, 120), (200, 200), (40, 200)],
    "pointed pier": [(40, 40), (200, 40), (200, 119), (300, 120), (200, 121), (200, 200), (40, 200)],
    "bent inlet": [
        (40, 40), (200, 40), (200, 119), (121, 119), (121, 80), (120, 80), (120, 120), (200, 120), (200, 200), (40, 200)
    ],
    "pier at a corner": [(40, 41), (4, 5), (5, 4), (41, 40), (200, 40), (200, 200), (40, 200)],
    "pier along an edge": [(40, 40), (300, 40), (300, 41), (200, 41), (200, 200), (40, 200)],
}


@pytest.mark.parametrize("name", SHAPES)
def test_detail_below_a_pixel_leaves_the_plain_square(name):
    for ring in variants(SHAPES[name]):
        assert cut(GRID, [ring], 0) == {WORLD: [SQUARE]}


def test_hole_keeps_its_corner():
    for hole in variants(BEVELLED):
        piece = cut(GRID, [[(0, 0), (400, 0), (400, 400), (0, 400)], hole], 0)[WORLD]
        assert piece[1:] == [[(10, 10), (10, 50), (50, 50), (50, 10)]]


def test_triangle_survives():
    for ring in variants([(40, 40), (199, 40), (200, 41), (40, 200)]):
        assert cut(GRID, [ring], 0) == {WORLD: [[(10, 10), (50, 10), (10, 50)]]}


def test_slivers_disappear():
    straight = [(40, 40), (200, 40), (200, 41), (40, 41)]
    bent = [(40, 40), (200, 40), (200, 200), (199, 200), (199, 41), (40, 41)]
    for ring in [*variants(straight), *variants(bent)]:
        assert cut(GRID, [ring], 0) == {}


def test_vertices_on_a_tile_edge():
    for ring in variants([(256, 300), (400, 350), (256, 400), (100, 350)]):
        assert cut(GRID, [ring], 2) == {
            (2, 0, 1): [[(100, 94), (256, 44), (256, 144)]],
            MIDDLE: [[(0, 44), (144, 94), (0, 144)]],
        }


@pytest.mark.parametrize("shape", [HORSESHOE, ELBOW, HUGGING], ids=["horseshoe", "elbow", "hugging"])
def test_tile_in_a_bay_does_not_exist(shape):
    for ring in variants(shape):
        assert MIDDLE not in cut(GRID, [ring], 2)


def test_hole_that_wraps_round_a_tile_leaves_it_full():
    for hole in variants(HORSESHOE):
        assert cut(GRID, [[(100, 100), (700, 100), (700, 700), (100, 700)], hole], 2)[MIDDLE] == [FULL]


def test_no_spike_along_the_tile_edge():
    hook = [(200, 200), (600, 200), (600, 240), (240, 240), (240, 400), (300, 400), (300, 450), (200, 450)]
    for ring in variants(hook):
        assert cut(GRID, [ring], 2)[MIDDLE] == [[(0, 144), (44, 144), (44, 194), (0, 194)]]


def test_covered_tile_is_full():
    for ring in variants([(384, 128), (640, 384), (384, 640), (128, 384)]):
        pieces = cut(GRID, [ring], 2)
        assert (pieces[MIDDLE], len(pieces)) == ([FULL], 5)
