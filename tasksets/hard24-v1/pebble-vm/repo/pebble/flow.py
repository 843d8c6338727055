"""Questions about where control can go."""

from .bytecode import JUMPS


def successors(code, index):
    """The instructions that can run straight after the one at `index`."""
    op, arg = code[index]
    if op == "RETURN":
        return []
    if op == "JUMP":
        return [arg]
    return [index + 1, arg] if op in JUMPS else [index + 1]


def reachable(code):
    """The indexes of the instructions that can run, in order."""
    seen = set()
    pending = [0]
    while pending:
        index = pending.pop()
        if index not in seen:
            seen.add(index)
            pending += successors(code, index)
    return sorted(seen)


def loops(code):
    """Each loop as (head, tail): the target and the index of a backward jump."""
    return [(arg, index) for index, (op, arg) in enumerate(code) if op in JUMPS and arg <= index]


def loop_around(loops, index):
    """The loop that the instruction at `index` belongs to, or None."""
    around = [(head, tail) for head, tail in loops if head <= index <= tail]
    return min(around, key=lambda loop: loop[1] - loop[0], default=None)
