"""Decide who gets a module's name when both the repo and a library have it, however warm the process is."""

import builtins
import sys
from collections.abc import Container, Sequence
from importlib.machinery import FrozenImporter, ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from sys import _getframe
from types import ModuleType, SimpleNamespace
from typing import Any

from . import origins

_ALIAS = "_repo_"


def _fixed(name: str) -> bool:
    """Python finds these before it looks at any folder."""
    return name in sys.builtin_module_names or name == "encodings" or bool(FrozenImporter.find_spec(name))


def evict(names: set[str]) -> None:
    """Forget loaded modules that the task's own repo defines, as `python -m pytest` would import those."""
    if names := {name for name in names if name in sys.modules and not _fixed(name)}:
        for loaded in [loaded for loaded in sys.modules if loaded.partition(".")[0] in names]:
            del sys.modules[loaded]


def unshadow(added: list[str], taken: list[str], tests: Container[str]) -> None:
    """A module that the submission added under a name in use is the one that the submission imports.

    The name is a library's, or is `taken` by one of the `tests`, which the agent may never have seen.
    """
    libraries = {n for n in added if not _fixed(n) and PathFinder.find_spec(n, origins.LIBRARY_PATH)}
    if not (names := libraries.union(name for name in taken if not _fixed(name))):
        return
    usual_import = builtins.__import__

    def in_repo(name: str) -> ModuleSpec | None:
        for folder in sys.path:
            spec = None if folder in origins.LIBRARY_PATH else PathFinder.find_spec(name, [folder])
            if spec and spec.origin and origins.relative(spec.origin) not in tests:
                return spec
        return None

    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name in libraries:
            return PathFinder.find_spec(name, origins.LIBRARY_PATH)
        if name not in names and (plain := name.removeprefix(_ALIAS)) in names and (own := in_repo(plain)):
            return spec_from_file_location(name, own.origin)
        return None

    def import_(
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if (
            not level
            and top in names
            and origins.of_code(_getframe(1).f_code) == "submission"
            and in_repo(top)
        ):
            name = _ALIAS + name
        return usual_import(name, globals, locals, fromlist, level)

    sys.meta_path.insert(0, SimpleNamespace(find_spec=find_spec))
    builtins.__import__ = import_
