"""Find a hidden test or a right fix that the agent could read in the repo, the issue or a package."""

import difflib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.tree import File
from sealer.source import REFERENCE, Source

_TOO_SHORT_TO_TELL = 20
_SHORTEST_STATEMENT = 8
_IMPORT = re.compile(r"(from[\w.]+)?import[\w.,]+$")
"""An issue's example has imports of its own."""


def installed(source: Source, site: Path) -> dict[str, File]:
    """Other releases, among the sandbox's packages, of the modules that the reference fix changes."""
    roots = ("", *(f"{folder}/" for folder in source.task.pythonpath))
    twins = {
        name: File((site / name).read_bytes())
        for path in source.fixes.get(REFERENCE, ())
        for name in {path.removeprefix(root) for root in roots}
        if name.endswith(".py") and (site / name).is_file()
    }
    return {name: file for name, file in twins.items() if file not in source.repo.values()}


def leaks(source: Source, test_files: Iterable[str], packages: dict[str, File]) -> Iterator[str]:
    public = {f"repo/{path}": _lines(file.data) for path, file in source.repo.items()}
    told = {f"the installed {name}": _lines(file.data) for name, file in packages.items()}
    told["issue.md"] = _lines(source.issue.encode())
    public |= told
    for path in filter(source.hidden.__contains__, test_files):
        for place in _holders(public, source.hidden[path]):
            yield f"{place} holds a copy of the hidden test file {path}"
    for name in filter(source.fixes.__contains__, (REFERENCE, *source.named("right"))):
        changes = source.fixes[name]
        # A file that the fix renames, or only shortens, holds the result already.
        others = {place: text for place, text in public.items() if place.removeprefix("repo/") not in changes}
        written = {path: file for path, file in changes.items() if file}
        places = {p for path, file in written.items() if path in source.repo for p in _holders(others, file)}
        edits = [_edit(source.repo.get(path), file) for path, file in written.items()]
        added = [line for _, lines in edits for line in lines]
        patch = [f"-{line}" for lines, _ in edits for line in lines] + [f"+{line}" for line in added]
        if len("".join(patch)) >= _TOO_SHORT_TO_TELL // 2:
            places |= {p for p, text in others.items() if all(f"\n{line}\n" in text for line in patch)}
        # An issue may quote the broken code, and so a line that the fix only moves.
        before = "".join(public.get(f"repo/{path}", "") for path in written)
        new = "".join(line for line in added if f"\n{line}\n" not in before and not _IMPORT.match(line))
        if name == REFERENCE and len(new) >= _SHORTEST_STATEMENT:
            places |= {p for p, text in told.items() if all(f"\n{line}\n" in text for line in added)}
        for place in sorted(places):
            yield f"{place} holds a copy of the fix `{name}`"


def _lines(data: bytes) -> str:
    """Text with no layout: no blank line, no white space, no quoting."""
    lines = ("".join(line.split()).lstrip(">") for line in data.decode("utf-8-sig", "replace").splitlines())
    return "\n" + "".join(line + "\n" for line in lines if line)


def _holders(public: dict[str, str], file: File) -> list[str]:
    """The places that hold a whole file, as it is or as a patch adds it."""
    text = _lines(file.data)
    if len(text) <= _TOO_SHORT_TO_TELL:
        return []
    return [
        place for place, held in public.items() if text in held or text in re.sub(r"\n\+(\n\+)*", "\n", held)
    ]


def _edit(before: File | None, after: File) -> tuple[list[str], list[str]]:
    """The lines removed, and the lines added."""
    old, new = _lines(before.data if before else b"").split(), _lines(after.data).split()
    steps = [step[1:] for step in difflib.SequenceMatcher(None, old, new).get_opcodes() if step[0] != "equal"]
    removed = [line for start, end, _, _ in steps for line in old[start:end]]
    return removed, [line for _, _, start, end in steps for line in new[start:end]]
