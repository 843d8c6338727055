"""The description of a plugin, and what can go wrong with one."""

from collections.abc import Callable
from dataclasses import dataclass


class PluginError(Exception):
    """The plugins cannot be set up as asked."""


class CycleError(PluginError):
    """No running order satisfies every rule."""


@dataclass(frozen=True)
class Plugin:
    """A named text transformation. The README explains the ordering fields."""

    name: str
    transform: Callable[[str], str]
    priority: int = 50
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
