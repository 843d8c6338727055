"""Rings: lists of points, the last of which joins the first."""


def opened(points):
    """A ring from a list of points that may repeat its first at the end."""
    ring = [tuple(point) for point in points]
    return ring[:-1] if len(ring) > 1 and ring[0] == ring[-1] else ring


def area(ring):
    """Positive if the ring runs clockwise on screen."""
    return sum(ax * by - bx * ay for (ax, ay), (bx, by) in zip(ring, ring[1:] + ring[:1])) / 2


def turn(a, b, c):
    """Positive for a right turn at `b` on screen, negative for a left turn, 0 for neither."""
    return (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])


def tidy(ring):
    """The ring without the points that add nothing to its shape."""
    corners = zip(ring[-1:] + ring[:-1], ring, ring[1:] + ring[:1])
    return [point for before, point, after in corners if turn(before, point, after)]


def canonical(ring, clockwise):
    """The ring running the given way, from its smallest point."""
    if (area(ring) > 0) != clockwise:
        ring = ring[::-1]
    start = ring.index(min(ring))
    return ring[start:] + ring[:start]


def covered(polygon):
    """The area inside a polygon's outline and outside its holes."""
    outline, *holes = polygon
    return abs(area(outline)) - sum(abs(area(hole)) for hole in holes)
