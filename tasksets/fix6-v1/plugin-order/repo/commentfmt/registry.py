"""The plugins that a site can choose from."""

from collections import deque
from collections.abc import Iterable

from .plugin import Plugin, PluginError


class Registry:
    def __init__(self, plugins: Iterable[Plugin] = ()):
        self._plugins: dict[str, Plugin] = {}
        for plugin in plugins:
            self.add(plugin)

    def add(self, plugin: Plugin) -> None:
        """Make a plugin available. Its name must be new."""
        if plugin.name in self._plugins:
            raise PluginError(f"{plugin.name} is already registered")
        self._plugins[plugin.name] = plugin

    def select(self, names: Iterable[str]) -> list[Plugin]:
        """The named plugins and everything they require, each once."""
        chosen: dict[str, Plugin] = {}
        wanted = deque(names)
        while wanted:
            name = wanted.popleft()
            if name not in self._plugins:
                raise PluginError(f"unknown plugin: {name}")
            if name not in chosen:
                chosen[name] = self._plugins[name]
                wanted.extend(chosen[name].requires)
        return list(chosen.values())
