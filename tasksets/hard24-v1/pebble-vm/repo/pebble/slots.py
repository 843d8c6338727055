"""Fit a function's variables into the slots of a frame."""

from . import flow
from .bytecode import FRAME_SLOTS, VARIABLE_OPS, Function, Instruction
from .errors import CompileError


def allocate(name, arity, code):
    """The finished function. Each variable takes the lowest slot that is free when it starts."""
    free_from = []
    slots = {}
    for variable, (start, end) in _lifetimes(code, arity).items():
        slot = next((slot for slot, free in enumerate(free_from) if free <= start), len(free_from))
        free_from[slot : slot + 1] = [end]
        slots[variable] = slot
    if len(free_from) > FRAME_SLOTS:
        raise CompileError(f"{name} needs {len(free_from)} slots, and a frame has {FRAME_SLOTS}")
    placed = (Instruction(op, slots[arg] if op in VARIABLE_OPS else arg) for op, arg in code)
    return Function(arity, len(free_from), tuple(placed))


def _lifetimes(code, arity):
    """For each variable, in order of starting: the half-open range of code in which it is needed."""
    spans = {parameter: (-1, 0) for parameter in range(arity)}
    for index, (op, variable) in enumerate(code):
        if op in VARIABLE_OPS:
            start, _ = spans.get(variable, (index, None))
            spans[variable] = start, index + 1
    loops = flow.loops(code)
    return {variable: (start, _through_loops(start, end, loops)) for variable, (start, end) in spans.items()}


def _through_loops(start, end, loops):
    """The end of a lifetime, given that a value from before a loop is needed on every pass."""
    loop = flow.loop_around(loops, end - 1)
    if loop and start < loop[0]:
        return loop[1]
    return end
