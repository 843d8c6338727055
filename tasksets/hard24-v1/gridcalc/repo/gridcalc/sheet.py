"""The public face of the engine."""

from .address import CELL, Address, span
from .calculator import Calculator
from .errors import CYCLE, CellError, CircularReference
from .parser import parse


class Sheet:
    def __init__(self, cells=None, names=None):
        self._calculator = Calculator()
        for name, content in (names or {}).items():
            self.define(name, content)
        for address, content in (cells or {}).items():
            self.set(address, content)

    @property
    def evaluations(self):
        """How many times a formula has been run."""
        return self._calculator.evaluations

    def set(self, address, content):
        """Fill a cell, or empty it with None. A malformed formula leaves it as it was."""
        self._put(Address.parse(address), content)

    def define(self, name, content):
        """Define a name, or remove it with None. Case does not matter."""
        if not name.isidentifier() or CELL.fullmatch(name):
            raise ValueError(f"not a valid name: {name!r}")
        self._put(name.upper(), content)

    def get(self, address):
        """The value of a cell, or the code of its error."""
        return self._show(Address.parse(address))

    def values(self, corner, opposite):
        """The values of a rectangle, row by row, in one list."""
        return [self._show(address) for address in span(Address.parse(corner), Address.parse(opposite))]

    def _put(self, key, content):
        if isinstance(content, str) and content.startswith("="):
            self._calculator.put(key, formula=parse(content[1:]))
        else:
            self._calculator.put(key, constant=content)

    def _show(self, address):
        try:
            return self._calculator.cell(address)
        except CellError as error:
            return error.code
        except CircularReference:
            return CYCLE
