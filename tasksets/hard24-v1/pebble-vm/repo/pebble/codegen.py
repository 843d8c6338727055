"""Turn the statements of one function into instructions."""

from collections import ChainMap
from itertools import count

from .bytecode import Instruction
from .errors import CompileError


def generate(parameters, statements, arities):
    """The code of a function. Each variable gets a number of its own, the parameters first."""
    generator = _Generator(arities)
    for name in parameters:
        generator.declare(name)
    generator.block([*statements, ("return", ("number", 0))])
    return generator.code


class _Generator:
    def __init__(self, arities):
        self.arities = arities
        self.code = []
        self.scope = ChainMap()
        self.numbers = count()
        # For each open loop: its first instruction, and the jumps that leave it.
        self.loops = []

    def emit(self, op, arg=None):
        self.code.append(Instruction(op, arg))
        return len(self.code) - 1

    def land(self, *jumps):
        """Point jumps at the next instruction."""
        for index in jumps:
            self.code[index] = self.code[index]._replace(arg=len(self.code))

    def declare(self, name):
        self.scope[name] = next(self.numbers)
        return self.scope[name]

    def lookup(self, name):
        if name not in self.scope:
            raise CompileError(f"unknown variable {name}")
        return self.scope[name]

    def block(self, statements):
        self.scope = self.scope.new_child()
        for statement in statements:
            self.statement(statement)
        self.scope = self.scope.parents

    def statement(self, node):
        match node:
            case ("let" | "assign" as kind, name, value):
                self.expression(value)
                self.emit("STORE", self.declare(name) if kind == "let" else self.lookup(name))
            case ("print" | "return" | "discard" as kind, value):
                self.expression(value)
                self.emit("POP" if kind == "discard" else kind.upper())
            case ("if", test, then, otherwise):
                self.expression(test)
                skip = self.emit("JUMP_IF_FALSE")
                self.block(then)
                if otherwise:
                    over = self.emit("JUMP")
                    self.land(skip)
                    self.block(otherwise)
                    skip = over
                self.land(skip)
            case ("while", test, body):
                head = len(self.code)
                self.expression(test)
                self.loops.append((head, [self.emit("JUMP_IF_FALSE")]))
                self.block(body)
                self.emit("JUMP", head)
                self.land(*self.loops.pop()[1])
            case (word,) if not self.loops:
                raise CompileError(f"{word} outside a loop")
            case ("break",):
                self.loops[-1][1].append(self.emit("JUMP"))
            case ("continue",):
                self.emit("JUMP", self.loops[-1][0])

    def expression(self, node):
        match node:
            case ("number", value):
                self.emit("CONST", value)
            case ("variable", name):
                self.emit("LOAD", self.lookup(name))
            case ("binary", "and" | "or" as word, left, right):
                self.expression(left)
                self.emit("DUP")
                decided = self.emit("JUMP_IF_FALSE" if word == "and" else "JUMP_IF_TRUE")
                self.emit("POP")
                self.expression(right)
                self.land(decided)
            case ("binary", symbol, left, right):
                self.expression(left)
                self.expression(right)
                self.emit("BINARY", symbol)
            case ("call", name, arguments):
                if self.arities.get(name) != len(arguments):
                    raise CompileError(f"no function {name} takes {len(arguments)} arguments")
                for argument in arguments:
                    self.expression(argument)
                self.emit("CALL", name)
