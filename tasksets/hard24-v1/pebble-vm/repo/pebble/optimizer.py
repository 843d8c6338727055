"""Make code shorter and quicker without changing what it does."""

from .bytecode import JUMPS, Instruction
from .flow import reachable


def optimize(code):
    return drop_unreachable(thread_jumps(code))


def thread_jumps(code):
    """Send a jump that lands on an unconditional jump straight to where that one goes."""
    return [Instruction(op, _destination(code, arg) if op in JUMPS else arg) for op, arg in code]


def _destination(code, target):
    seen = set()
    while code[target].op == "JUMP" and target not in seen:
        seen.add(target)
        target = code[target].arg
    return target


def drop_unreachable(code):
    """Remove the instructions that cannot run, and renumber the jumps."""
    moved = {old: new for new, old in enumerate(reachable(code))}
    kept = [code[old] for old in moved]
    return [Instruction(op, moved[arg] if op in JUMPS else arg) for op, arg in kept]
