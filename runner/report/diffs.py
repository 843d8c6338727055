"""Diffs to be read. They start no process, and a huge change is cut short. `harness.patches` is exact."""

import difflib
import functools
from collections.abc import Iterable, Iterator, Sequence

from harness.tree import File, Tree

MAX_CHARACTERS = 200_000
_CONTEXT = 3
_MAX_MATCHED_LINES = 3000  # difflib's time grows with the square of this, so more is shown as replaced whole


def display_diff(before: Tree, after: Tree) -> str:
    parts, size = [], 0
    changed = sorted(before.changes_to(after))
    for index, path in enumerate(changed):
        part = _file(path, before.get(path), after.get(path))
        parts.append(part[: MAX_CHARACTERS - size])
        size += len(part)
        if size > MAX_CHARACTERS:
            left = len(changed) - index
            parts.append(
                f"\n\\ Cut short, with {left} files to go. `runner report --predictions` has it all.\n"
            )
            break
    return "".join(parts)


def edit_diff(old: str, new: str) -> str:
    """An edit does not say where in its file it lies, so this has no line numbers."""
    lines = list(_hunks(old.split("\n"), new.split("\n")))
    return "".join("@@\n" if line.startswith("@@") else line for line in lines[1:])


@functools.lru_cache(maxsize=16)  # the cells of one task often end alike
def _file(path: str, old: File | None, new: File | None) -> str:
    name = path.replace("\n", "\\n")
    lines = [f"--- a/{name}\n" if old else "--- /dev/null\n", f"+++ b/{name}\n" if new else "+++ /dev/null\n"]
    if new and new.mode != (was := old.mode if old else "file"):
        lines.append(f"\\ Mode: {was} -> {new.mode}\n")
    first, second = (file.data if file else b"" for file in (old, new))
    if b"\0" in first or b"\0" in second:
        return "".join([*lines, f"\\ Binary: {len(first):,} -> {len(second):,} bytes\n"])
    return "".join([*lines, *_hunks(_lines(first), _lines(second))])[: MAX_CHARACTERS + 1]


def _lines(data: bytes) -> list[str]:
    *whole, last = data.decode(errors="backslashreplace").split("\n")
    return [*whole, f"{last}\n\\ No newline at end of file"] if last else whole


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    """Only the part between the lines that both begin and end with is matched."""
    start = _shared(old, new)
    skipped, spared = (
        max(start - _CONTEXT, 0),
        max(_shared(old[start:][::-1], new[start:][::-1]) - _CONTEXT, 0),
    )
    old, new = old[skipped : len(old) - spared], new[skipped : len(new) - spared]
    groups: Iterable[Sequence[tuple[str, int, int, int, int]]] = [[("replace", 0, len(old), 0, len(new))]]
    if min(len(old), len(new)) <= _MAX_MATCHED_LINES:
        groups = difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT)
    for group in groups:
        ends = (group[0][1], group[-1][2]), (group[0][3], group[-1][4])
        yield "@@ -{} +{} @@\n".format(*(f"{skipped + a + (b > a)},{b - a}" for a, b in ends))
        for kind, a, b, c, d in group:
            yield from (f"{' ' if kind == 'equal' else '-'}{line}\n" for line in old[a:b])
            yield from (f"+{line}\n" for line in new[c:d] if kind != "equal")


def _shared(old: list[str], new: list[str]) -> int:
    return next(
        (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
    )
