"""Find a hidden test or a right fix that the agent could read in the repo or the issue."""

import difflib
from collections.abc import Iterable, Iterator

from harness.tree import File
from sealer.source import REFERENCE, Source

_TOO_SHORT_TO_TELL = 20


def leaks(source: Source, test_files: Iterable[str]) -> Iterator[str]:
    public = {f"repo/{path}": _lines(file.data) for path, file in source.repo.items()}
    public["issue.md"] = _lines(source.issue.encode())
    for path in filter(source.hidden.__contains__, test_files):
        for place in _holders(public, source.hidden[path]):
            yield f"{place} holds a copy of the hidden test file {path}"
    for name in filter(source.fixes.__contains__, (REFERENCE, *source.named("right"))):
        changes = source.fixes[name]
        # A file that the fix renames, or only shortens, holds the result already.
        others = {place: text for place, text in public.items() if place.removeprefix("repo/") not in changes}
        written = {path: file for path, file in changes.items() if file}
        places = {p for path, file in written.items() if path in source.repo for p in _holders(others, file)}
        added = [line for path, file in written.items() for line in _added(source.repo.get(path), file)]
        if len("".join(added)) >= _TOO_SHORT_TO_TELL // 2:
            places |= {p for p, text in others.items() if all(f"\n+{line}\n" in text for line in added)}
            if name == REFERENCE and all(f"\n{line}\n" in public["issue.md"] for line in added):
                places.add("issue.md")
        for place in sorted(places):
            yield f"{place} holds a copy of the fix `{name}`"


def _lines(data: bytes) -> str:
    """Text with no layout: no blank line, no white space, no quoting."""
    lines = ("".join(line.split()).lstrip(">") for line in data.decode("utf-8-sig", "replace").splitlines())
    return "\n" + "".join(line + "\n" for line in lines if line)


def _holders(public: dict[str, str], file: File) -> list[str]:
    text = _lines(file.data)
    return [place for place, held in public.items() if len(text) > _TOO_SHORT_TO_TELL and text in held]


def _added(before: File | None, after: File) -> list[str]:
    old, new = _lines(before.data if before else b"").split(), _lines(after.data).split()
    steps = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return [line for tag, _, _, start, end in steps if tag != "equal" for line in new[start:end]]
