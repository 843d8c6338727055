"""Brings a host's file into line with the settings that it should have."""

from dataclasses import dataclass

from .changes import compare
from .document import Document
from .errors import ConfigError

_PASSES = 3


@dataclass(frozen=True)
class Result:
    """The new text of the file, and the changes that the gateway will see."""

    text: str
    changes: list

    def log(self):
        return [change.describe() for change in self.changes]


def _spell(value):
    if isinstance(value, bool):
        return "on" if value else "off"
    return None if value is None else str(value)


def rollout(text, wanted):
    """Apply `wanted`, a mapping of paths to values, to a file's text. None removes a setting.

    The result is read back before it is returned, so that a host is never left with values other
    than those asked for.
    """
    original = Document(text)
    wanted = {path: _spell(value) for path, value in wanted.items()}
    for _ in range(_PASSES):
        document = Document(text)
        pending = {path: value for path, value in wanted.items() if document.get(path) != value}
        if not pending:
            return Result(text, compare(original, document))
        for path, value in pending.items():
            if value is None:
                document.remove(path)
            else:
                document.set(path, value)
        text = document.dumps()
    raise ConfigError(f"could not set {', '.join(pending)}")
