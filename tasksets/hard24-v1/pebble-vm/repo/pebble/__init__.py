"""A small language for billing rules."""

from .bytecode import Program, disassemble
from .driver import compile_source, run
from .errors import CompileError, RunError

__all__ = ["CompileError", "Program", "RunError", "compile_source", "disassemble", "run"]
