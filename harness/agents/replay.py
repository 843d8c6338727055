"""Agents that know their answer already: the controls, and patches made elsewhere."""

import base64
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from harness.events import Message, Stop
from harness.tool import Tool
from harness.tree import Changes, File, Tree

UNUSABLE_PATCH = "The patch does not apply"
_SCRATCH = "replay.b64"


@dataclass(frozen=True)
class Replay:
    """Makes its changes through the tool and runs the tests, within the budget like any agent."""

    changes: Changes

    def run(self, opening: Sequence[Message], tool: Tool) -> Stop:
        for path, file in sorted(self.changes.items(), key=lambda change: change[1] is not None):
            for arguments in _calls(path, file, tool.tree):
                tool.call(arguments)
        tool.call({"action": "run", "command": "python -m pytest -q"})
        return "finished"


@dataclass(frozen=True)
class HandIn:
    """Hands in changes that were made under some other budget."""

    changes: Changes
    note: str | None = None

    def run(self, opening: Sequence[Message], tool: Tool) -> Stop:
        tool.adopt(tool.tree.changed(self.changes))
        if self.note:
            tool.note(self.note)
        return "finished"


def _calls(path: str, file: File | None, tree: Tree) -> Iterator[dict[str, str]]:
    target = shlex.quote(f"./{path}")
    if file is None:
        yield {"action": "run", "command": f"rm -f {target}"}
    elif file.mode == tree.get(path, File(b"")).mode != "link" and (text := _plain(file)) is not None:
        yield {"action": "write", "path": path, "content": text}
    else:
        make = {
            "file": f"base64 -d {_SCRATCH} > {target}",
            "exec": f"base64 -d {_SCRATCH} > {target} && chmod +x {target}",
            "link": f'ln -s "$(base64 -d {_SCRATCH})" {target}',
        }[file.mode]
        folder = shlex.quote(f"./{PurePosixPath(path).parent}")
        yield {"action": "write", "path": _SCRATCH, "content": base64.b64encode(file.data).decode()}
        yield {"action": "run", "command": f"rm -rf {target}; mkdir -p {folder} && {make}; rm {_SCRATCH}"}


def _plain(file: File) -> str | None:
    """The text that `write` turns into these bytes. It would encode a Python file as the file declares."""
    try:
        return None if re.search(rb"coding[:=]", file.data[:1000]) else file.data.decode()
    except UnicodeDecodeError:
        return None
