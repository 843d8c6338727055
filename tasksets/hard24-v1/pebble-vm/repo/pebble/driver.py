"""From source to output."""

from . import optimizer
from .bytecode import Program
from .codegen import generate
from .machine import execute
from .parser import parse
from .slots import allocate


def compile_source(source, optimize=True):
    parsed = parse(source)
    arities = {name: len(parameters) for name, (parameters, _) in parsed.items()}
    functions = {}
    for name, (parameters, statements) in parsed.items():
        code = generate(parameters, statements, arities)
        if optimize:
            code = optimizer.optimize(code)
        functions[name] = allocate(name, len(parameters), code)
    return Program(functions)


def run(source, optimize=True, max_steps=100_000):
    """Compile and run a program. Returns the values that it prints."""
    return execute(compile_source(source, optimize), max_steps)
