"""Calculate cells and names on demand, and keep the values until an edit affects them."""

from .errors import NAME, CellError, CircularReference
from .evaluate import evaluate
from .graph import Graph


class Calculator:
    def __init__(self):
        self.evaluations = 0
        self._constants = {}
        self._formulas = {}
        self._values = {}
        self._graph = Graph()
        # The formulas being calculated, outermost first, each with the keys that it has used.
        self._running = {}

    def put(self, key, constant=None, formula=None):
        """Replace the content of a cell or a name."""
        self._constants.pop(key, None)
        self._formulas.pop(key, None)
        if formula is not None:
            self._formulas[key] = formula
        elif constant is not None:
            self._constants[key] = constant
        self._graph.replace(key, ())
        for affected in self._graph.downstream(key):
            self._values.pop(affected, None)

    def cell(self, address):
        """The value of a cell; None if it is empty."""
        return self._used(address, self._value(address))

    def name(self, name):
        """The value of a name."""
        if name not in self._formulas and name not in self._constants:
            raise CellError(NAME)
        return self._used(name, self._value(name))

    def _used(self, key, value):
        if self._running:
            next(reversed(self._running.values())).add(key)
        return value

    def _value(self, key):
        if key not in self._formulas:
            return self._constants.get(key)
        if key not in self._values:
            self._compute(key)
        return self._values[key]

    def _compute(self, key):
        if key in self._running:
            raise CircularReference(key)
        self.evaluations += 1
        self._running[key] = uses = set()
        try:
            value = evaluate(self, self._formulas[key])
        finally:
            del self._running[key]
        self._graph.replace(key, uses)
        self._values[key] = 0 if value is None else value
