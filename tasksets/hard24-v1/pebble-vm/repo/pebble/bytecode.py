"""The instruction set of a stack machine.

CONST n pushes a number. LOAD and STORE take a variable's number from the code generator, which
becomes a slot before the code runs. BINARY takes an operator, CALL a function's name, and a jump
the index of an instruction. The others are DUP, POP, PRINT and RETURN.
"""

from dataclasses import dataclass
from typing import NamedTuple

JUMPS = ("JUMP", "JUMP_IF_FALSE", "JUMP_IF_TRUE")
VARIABLE_OPS = ("LOAD", "STORE")
FRAME_SLOTS = 16
MAIN = "<main>"


class Instruction(NamedTuple):
    op: str
    arg: object = None


@dataclass(frozen=True)
class Function:
    """The arguments arrive in the first `arity` slots."""

    arity: int
    slots: int
    code: tuple


@dataclass(frozen=True)
class Program:
    functions: dict


def disassemble(program):
    lines = []
    for name, function in program.functions.items():
        lines.append(f"{name}: {function.slots} slots")
        for index, (op, arg) in enumerate(function.code):
            lines.append(f"{index:4} {op}" + ("" if arg is None else f" {arg}"))
    return "\n".join(lines)
