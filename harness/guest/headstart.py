"""Work that every pytest run repeats on pytest itself, done once before the fork. It is half of a small run.

This uses pytest's private API, which is why its version is pinned. No test can tell the difference.
"""

import os
from pathlib import Path
from types import ModuleType
from typing import Any

from _pytest import config
from _pytest.fixtures import FixtureFunctionDefinition, FixtureManager

_READ_WHILE_BUILDING = ("PYTEST_DEBUG", "TOX_ENV_DIR", "_ARGCOMPLETE")

_get_config, _parse_factories = config.get_config, FixtureManager.parsefactories
_built: list[config.Config] = []
_fixtures: dict[object, dict[str, object]] = {}


def install() -> None:
    config.get_config = get_config
    FixtureManager.parsefactories = parsefactories  # type: ignore[method-assign]


def build_config() -> None:
    """Register the built-in plugins and their options. Each fork uses up its own copy."""
    _built.append(_get_config())


def get_config(args: Any = None, plugins: Any = None, *, prog: str | None = None) -> config.Config:
    built = _built.pop() if _built else None
    blocks_a_plugin = any(word.startswith("-p") for word in args or ()) and any(
        "no:" in word for word in args
    )
    if built is None or blocks_a_plugin or any(map(os.environ.get, _READ_WHILE_BUILDING)):
        return _get_config(args, plugins, prog=prog)
    built.invocation_params = built.InvocationParams(args=args or (), plugins=plugins, dir=Path.cwd())
    built._parser.prog = prog or built._parser.prog
    return built


def parsefactories(self: FixtureManager, *arguments: Any, **named: Any) -> None:
    """Search each of pytest's own plugins for fixtures once, not attribute by attribute in every run."""
    holder = named.get("holder")
    owner = holder if isinstance(holder, ModuleType | type) else type(holder)
    if (owner.__name__ if isinstance(owner, ModuleType) else owner.__module__).startswith("_pytest."):
        if owner not in _fixtures:
            found = {name: getattr(owner, name, None) for name in dir(owner)}
            _fixtures[owner] = {k: v for k, v in found.items() if type(v) is FixtureFunctionDefinition}
        if not _fixtures[owner]:
            return
        if isinstance(owner, ModuleType):
            named["holder"] = ModuleType(owner.__name__)
            vars(named["holder"]).update(_fixtures[owner])
    _parse_factories(self, *arguments, **named)
