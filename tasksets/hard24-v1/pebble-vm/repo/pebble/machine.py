"""Run bytecode."""

import operator

from .bytecode import MAIN
from .errors import RunError

_OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}


def execute(program, max_steps):
    """The values that the program prints."""
    printed, stack, callers = [], [], []
    function = program.functions[MAIN]
    slots, position = [0] * function.slots, 0
    for _ in range(max_steps):
        op, arg = function.code[position]
        position += 1
        match op:
            case "CONST":
                stack.append(arg)
            case "LOAD":
                stack.append(slots[arg])
            case "STORE":
                slots[arg] = stack.pop()
            case "BINARY":
                right = stack.pop()
                if right == 0 and arg in ("/", "%"):
                    raise RunError("division by zero")
                stack.append(int(_OPERATORS[arg](stack.pop(), right)))
            case "JUMP":
                position = arg
            case "JUMP_IF_FALSE" | "JUMP_IF_TRUE":
                if bool(stack.pop()) == (op == "JUMP_IF_TRUE"):
                    position = arg
            case "DUP":
                stack.append(stack[-1])
            case "POP":
                stack.pop()
            case "PRINT":
                printed.append(stack.pop())
            case "CALL":
                callers.append((function, slots, position))
                function = program.functions[arg]
                slots, position = [0] * function.slots, 0
                for slot in reversed(range(function.arity)):
                    slots[slot] = stack.pop()
            case "RETURN":
                if not callers:
                    return printed
                function, slots, position = callers.pop()
    raise RunError(f"still running after {max_steps} steps")
