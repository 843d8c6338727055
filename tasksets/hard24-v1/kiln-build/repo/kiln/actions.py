"""The actions that rules may name. Each returns the text of the output."""

from typing import Callable, NamedTuple

from .errors import BuildError
from .includes import directive, locate


class Action(NamedTuple):
    run: Callable
    follows_includes: bool = False


def concat(files, inputs, search):
    """The inputs, one after another."""
    return "".join(files.read(path) for path in inputs)


def upper(files, inputs, search):
    """The inputs in capitals."""
    return concat(files, inputs, search).upper()


def expand(files, inputs, search):
    """The inputs, with their includes filled in."""
    return "".join(_expand(files, path, search, []) for path in inputs)


def _expand(files, path, search, trail):
    if path in trail:
        raise BuildError("circular include: " + " -> ".join([*trail, path]))
    pieces = []
    for line in files.read(path).splitlines(keepends=True):
        wanted = directive(line)
        if wanted is None:
            pieces.append(line)
        elif found := locate(files, wanted.name, path, search):
            pieces.append(_expand(files, found, search, [*trail, path]))
        elif not wanted.optional:
            raise BuildError(f"{path}: cannot find {wanted.name}")
    return "".join(pieces)


ACTIONS = {
    "concat": Action(concat),
    "upper": Action(upper),
    "expand": Action(expand, follows_includes=True),
}
