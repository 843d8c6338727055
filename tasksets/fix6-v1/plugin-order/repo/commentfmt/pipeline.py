"""Run a site's plugins over a comment."""

from collections.abc import Iterable

from .ordering import running_order
from .registry import Registry


class Pipeline:
    def __init__(self, registry: Registry, names: Iterable[str]):
        self._plugins = running_order(registry.select(names))

    @property
    def names(self) -> list[str]:
        """The enabled plugins, in the order in which they run."""
        return [plugin.name for plugin in self._plugins]

    def run(self, text: str) -> str:
        """Give each plugin the output of the one before it."""
        for plugin in self._plugins:
            text = plugin.transform(text)
        return text
