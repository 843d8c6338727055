"""Geometry as the command integers of a Mapbox vector tile."""

MOVE_TO, LINE_TO, CLOSE_PATH = 1, 2, 7


def encode(polygon):
    """Each point is given relative to the one before, across rings too."""
    numbers, (x, y) = [], (0, 0)
    for ring in polygon:
        for index, point in enumerate(ring):
            if index == 0:
                numbers.append(_command(MOVE_TO, 1))
            elif index == 1:
                numbers.append(_command(LINE_TO, len(ring) - 1))
            numbers += [_zigzag(point[0] - x), _zigzag(point[1] - y)]
            x, y = point
        numbers.append(_command(CLOSE_PATH, 1))
    return numbers


def decode(numbers):
    """The polygon that `encode` was given."""
    polygon, (x, y), stream = [], (0, 0), iter(numbers)
    for command in stream:
        kind, count = command & 7, command >> 3
        if kind == CLOSE_PATH:
            continue
        if kind == MOVE_TO:
            polygon.append([])
        elif kind != LINE_TO:
            raise ValueError(f"unknown command {kind}")
        for _ in range(count):
            x, y = x + _unzigzag(next(stream)), y + _unzigzag(next(stream))
            polygon[-1].append((x, y))
    return polygon


def _command(kind, count):
    return count << 3 | kind


def _zigzag(value):
    return 2 * value if value >= 0 else -2 * value - 1


def _unzigzag(number):
    return -(number + 1) // 2 if number % 2 else number // 2
