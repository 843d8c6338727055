"""Sutherland-Hodgman clipping to a box."""


def clip(ring, box):
    """The part of a ring inside a box. Where the ring is outside, the result follows the box's edge."""
    for axis, limit, side in ((0, box.left, 1), (0, box.right, -1), (1, box.top, 1), (1, box.bottom, -1)):
        ring = _clip_to_line(ring, axis, limit, side)
    return ring


def _clip_to_line(ring, axis, limit, side):
    kept = []
    for index, point in enumerate(ring):
        previous = ring[index - 1]
        inside = side * (point[axis] - limit) >= 0
        if inside != (side * (previous[axis] - limit) >= 0):
            kept.append(_crossing(previous, point, axis, limit))
        if inside:
            kept.append(point)
    return kept


def _crossing(a, b, axis, limit):
    # Work from the same end whichever way the edge runs, so that neighbouring polygons agree.
    a, b = sorted((a, b))
    across = 1 - axis
    value = a[across] + (b[across] - a[across]) * (limit - a[axis]) / (b[axis] - a[axis])
    return (limit, value) if axis == 0 else (value, limit)
