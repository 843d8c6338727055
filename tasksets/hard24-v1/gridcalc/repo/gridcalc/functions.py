"""The built-in functions.

Each takes `run`, which evaluates a node, and its arguments as nodes, so that it can leave
some of them unevaluated.
"""

from .address import span
from .errors import DIV0, CellError
from .values import is_number, number


def _spread(nodes):
    for node in nodes:
        if node[0] == "range":
            yield from (("cell", address) for address in span(node[1], node[2]))
        else:
            yield node


def _numbers(run, nodes):
    return [value for value in map(run, _spread(nodes)) if is_number(value)]


def _average(run, *nodes):
    numbers = _numbers(run, nodes)
    if not numbers:
        raise CellError(DIV0)
    return sum(numbers) / len(numbers)


def _count(run, *nodes):
    total = 0
    for node in _spread(nodes):
        try:
            total += is_number(run(node))
        except CellError:
            continue
    return total


def _if(run, condition, then, otherwise=("value", False)):
    return run(then if number(run(condition)) else otherwise)


def _iferror(run, node, fallback):
    try:
        return run(node)
    except CellError:
        return run(fallback)


def _iserror(run, node):
    try:
        run(node)
    except CellError:
        return True
    return False


def _round(run, node, digits=("value", 0)):
    return round(number(run(node)), int(number(run(digits))))


# name: (function, fewest arguments, most arguments)
FUNCTIONS = {
    "SUM": (lambda run, *nodes: sum(_numbers(run, nodes)), 1, 255),
    "MIN": (lambda run, *nodes: min(_numbers(run, nodes), default=0), 1, 255),
    "MAX": (lambda run, *nodes: max(_numbers(run, nodes), default=0), 1, 255),
    "AVERAGE": (_average, 1, 255),
    "COUNT": (_count, 1, 255),
    "ABS": (lambda run, node: abs(number(run(node))), 1, 1),
    "ROUND": (_round, 1, 2),
    "IF": (_if, 2, 3),
    "IFERROR": (_iferror, 2, 2),
    "ISERROR": (_iserror, 1, 1),
}
