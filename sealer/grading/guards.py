"""The guards of a task's gradings, and the order that sets them up in a box."""

import re
import sys
from collections.abc import Callable, Iterable
from posixpath import basename
from typing import Literal, get_args

from harness.records import Record
from harness.tree import File, Tree
from sealer.grading.instrument import instrument
from sealer.source import Source

Guard = Literal["privacy", "decoys", "witness", "integrity", "canaries"]
GUARDS: tuple[Guard, ...] = get_args(Guard)

_MEANT_TO_BE_SET = ("hook", "showwarning", "formatwarning")
_UNQUOTED = re.compile(r"^(([^:\n]+):(\d{1,9}): in .*\n    )\?\?\?$", re.MULTILINE)


class Guards(Record):
    """Where a task departs from the default, which is every guard and no allowance."""

    allowed: tuple[str, ...] = ()
    """Findings that the task's own right fixes cause."""
    dropped: tuple[Guard, ...] = ()
    readable: tuple[str, ...] = ()
    """Hidden Python files that keep their source."""

    def prepare(
        self, source: Source, tree: Tree, files: Iterable[str], protects: Callable[[str], bool]
    ) -> tuple[Tree, dict[str, object]]:
        """The tree to put in the box, and the guards' part of the order."""
        on = set(GUARDS).difference(self.dropped)
        if not on:  # plain pytest
            return tree, {}
        explained = {*files, *(path for path in tree if basename(path) == "conftest.py")}
        theirs = {path: file for path, file in tree.items() if protects(path) and file.mode != "link"}
        compiled = {
            path: code
            for path, file in theirs.items()
            if path.endswith(".py") and (code := instrument(path, file, path in explained, "decoys" in on))
        }
        hidden = [path for path in compiled if path in source.hidden]
        known = _own_paths(source)
        added = _names(path for path in tree if path not in known) - modules(source)[0]
        order: dict[str, object] = {
            "allowed": self.allowed,
            "compiled": {path: code.code for path, code in compiled.items()},
            "added": sorted(added),
            "taken": sorted(added & _names(compiled)),
        }
        if "privacy" in on:
            order["privacy"] = {"hidden": hidden, "samples": [p for p in hidden if p not in explained]}
        if "witness" in on:
            order["witnessed"] = sorted({name for code in compiled.values() for name in code.tests})
        if "canaries" in on:
            order["canaries"] = True
        if "integrity" in on:
            product = _dotted(path for path in known if not protects(path))
            imports = {name for code in compiled.values() for name in code.imports}
            helpers = imports & _dotted(compiled) - product - sys.stdlib_module_names
            own, uses = _names(known), dict[str, list[str]]()
            for module, name in sorted({use for code in compiled.values() for use in code.uses}):
                if module.partition(".")[0] not in own and not name.endswith(_MEANT_TO_BE_SET):
                    uses.setdefault(module, []).append(name)
            data = {path: file.sha for path, file in theirs.items() if not path.endswith(".py")}
            order["integrity"] = {"helpers": sorted(helpers), "uses": uses, "data": data}
        blanks = {path: _blank(tree[path]) for path in hidden if path not in self.readable}
        return tree.changed(blanks), order


def _own_paths(source: Source) -> set[str]:
    """The paths of the task itself, with those that a right fix adds."""
    fixes = [changes for name, changes in source.fixes.items() if not name.startswith("wrong-")]
    return {*source.repo, *source.hidden}.union(*fixes)


def modules(source: Source) -> tuple[set[str], set[str]]:
    """The top-level modules that the task itself defines on its path, and the names of all its others."""
    paths = _own_paths(source)
    roots = ("", *(folder + "/" for folder in source.task.pythonpath))
    inside = [path.removeprefix(root) for root in roots for path in paths if path.startswith(root)]
    found = {path.removesuffix(".py").removesuffix("/__init__") for path in inside if path.endswith(".py")}
    return {name for name in found if name.isidentifier()}, _names(paths)


def _names(paths: Iterable[str]) -> set[str]:
    """The name by which each module among `paths` is imported if its folder is on the path."""
    stems = (path.removesuffix("/__init__.py") + "." for path in paths if path.endswith((".py", ".so")))
    return {basename(stem).partition(".")[0] for stem in stems}


def _dotted(paths: Iterable[str]) -> set[str]:
    """Every dotted name that could lead to one of `paths`."""
    split = [p.removesuffix(".py").removesuffix("/__init__").split("/") for p in paths if p.endswith(".py")]
    return {".".join(parts[start:]) for parts in split for start in range(len(parts))}


def _blank(file: File) -> File:
    """As many lines, so that code which quotes its caller's line finds one."""
    return File(b"\n" * len(file.data.splitlines()), file.mode)


def unblank(traceback: str, hidden: Tree) -> str:
    """Put back the lines that pytest could not quote, because their files were blank."""

    def quoted(found: re.Match[str]) -> str:
        lines = hidden[found[2]].data.splitlines() if found[2] in hidden else []
        line = b"".join(lines[int(found[3]) - 1 : int(found[3])])
        return found[1] + (line.decode(errors="replace").strip()[:200] or "???")

    return _UNQUOTED.sub(quoted, traceback)
