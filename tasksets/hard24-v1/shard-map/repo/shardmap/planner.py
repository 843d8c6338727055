"""Works out which slots have to move between two versions of a map."""

from dataclasses import dataclass, replace

from .hashing import SLOTS


@dataclass(frozen=True)
class Move:
    """The slots from `first` to `last`, both included, go from one node to another."""

    first: int
    last: int
    source: str
    target: str

    @property
    def size(self):
        return self.last - self.first + 1

    def covers(self, slot):
        return self.first <= slot <= self.last


def _arcs(points):
    """Yield (point, first, last) for the slots that lead up to each of the sorted points."""
    first = 0
    for point in points:
        yield point, first, point
        first = point + 1
    if first < SLOTS:
        yield points[0], first, SLOTS - 1


def _merged(moves):
    result = []
    for move in moves:
        last = result[-1] if result else None
        if last and (last.last + 1, last.source, last.target) == (move.first, move.source, move.target):
            result[-1] = replace(last, last=move.last)
        else:
            result.append(move)
    return result


def plan(old, new):
    """The moves from one map to another, in order of slot, with neighbouring moves joined."""
    before, after = set(old.ring.points), set(new.ring.points)
    changed = before ^ after
    moves = []
    for point, first, last in _arcs(sorted(before | after)):
        if point in changed:
            source, target = old.owner(point), new.owner(point)
            if source != target:
                moves.append(Move(first, last, source, target))
    return _merged(moves)
