"""The tool's file actions. They work on the tree in memory, so no path ever reaches the host's disk."""

import codecs
import io
import re
import tokenize
from collections import Counter
from itertools import islice

from harness.errors import InputError
from harness.guest.wire import REPO
from harness.tree import File, Tree, parents

READ_CHARACTERS = 64_000
LIST_ENTRIES = 500


def listing(tree: Tree, path: str) -> str:
    place = _locate(tree, path)
    if place in tree:
        return place
    if place and place not in tree.folders:
        raise InputError(f"{path}: no such folder")
    prefix = place + "/" if place else ""
    entries = sorted(name for name in tree if name.startswith(prefix))
    if len(entries) > LIST_ENTRIES:
        counts = Counter(prefix + name[len(prefix) :].partition("/")[0] for name in entries)
        entries = [name if name in tree else f"{name}/ ({count} files)" for name, count in counts.items()]
    more = [f"[... {len(entries) - LIST_ENTRIES} more]"] if len(entries) > LIST_ENTRIES else []
    return "\n".join(entries[:LIST_ENTRIES] + more) or "(empty)"


def read(tree: Tree, path: str, offset: int, limit: int | None) -> str:
    """Lines from `offset` (the first is 1), with `\\n` ends and no byte-order mark."""
    text, _ = _decode(tree[_existing(tree, path)], path)
    lines = io.StringIO(text.replace("\r\n", "\n"), newline="\n").readlines()
    start = max(offset, 1) - 1
    if start and start >= len(lines):
        raise InputError(f"{path} has only {len(lines)} lines")
    shown = "".join(lines[start:][:limit])
    if len(shown) > READ_CHARACTERS:
        shown = shown[: shown.rfind("\n", 0, READ_CHARACTERS) + 1 or READ_CHARACTERS]
        following = start + max(shown.count("\n"), 1) + 1
        shown += f"\n[... cut here. The file has {len(lines)} lines; go on with offset={following}]"
    return shown


def write(tree: Tree, path: str, content: str) -> Tree:
    place = _locate(tree, path)
    if not place or place in tree.folders:
        raise InputError(f"{path} is a folder")
    if blocking := [parent for parent in parents(place) if parent in tree]:
        raise InputError(f"{blocking[0]} is a file, not a folder")
    data = content.encode()
    if place.endswith(".py"):  # Python will read it in the encoding that it declares
        try:
            data = content.encode(tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig"))
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise InputError(f"{path}: its declared encoding cannot be used: {error}") from None
    return tree.changed({place: File(data, tree[place].mode if place in tree else "file")})


def edit(tree: Tree, path: str, old: str, new: str) -> Tree:
    """Replace text as `read` showed it, and leave every other byte alone."""
    place = _existing(tree, path)
    text, encoding = _decode(tree[place], path)
    if not old:
        raise InputError("`old` is empty. Use `write` to make a file.")
    shown, old = text.replace("\r\n", "\n"), old.replace("\r\n", "\n")
    found = shown.find(old)
    if found < 0:
        raise InputError(f"`old` was not found in {path}. It must match exactly, white space included.")
    if shown.find(old, found + 1) >= 0:
        raise InputError(f"`old` matches more than once in {path}. Include more of the lines around it.")
    start, end = (_raw_index(text, shown, index) for index in (found, found + len(old)))
    line_end = text.find("\n", start) if "\n" in text[start:] else text.rfind("\n")
    if text[line_end - 1 : line_end + 1] == "\r\n":
        new = re.sub(r"\r?\n", "\r\n", new)
    try:
        data = (text[:start] + new + text[end:]).encode(encoding)
    except UnicodeEncodeError as error:
        raise InputError(f"{path} is Latin-1 text, which has no {error.object[error.start]!r}") from None
    return tree.changed({place: File(data, tree[place].mode)})


def _raw_index(text: str, shown: str, index: int) -> int:
    """Where a position in the text as shown lies in the text with its own line ends."""
    ends = islice(re.finditer(r"\r?\n", text), shown.count("\n", 0, index))
    return index + sum(len(end[0]) - 1 for end in ends)


def _locate(tree: Tree, path: str) -> str:
    inside = path.removeprefix(REPO) if (path + "/").startswith(REPO + "/") else None
    if len(path) > 4096:
        raise InputError("the path is too long")
    place = (
        None if inside is None and path.startswith("/") else tree.resolve(path if inside is None else inside)
    )
    if place is None:
        raise InputError(f"{path} is outside the repository. Use a path relative to its root.")
    return place


def _existing(tree: Tree, path: str) -> str:
    place = _locate(tree, path)
    if place not in tree:
        raise InputError(
            f"{path} is a folder" if place in tree.folders or not place else f"{path}: no such file"
        )
    return place


def _decode(file: File, path: str) -> tuple[str, str]:
    if b"\0" in file.data:
        raise InputError(f"{path} is a binary file of {len(file.data):,} bytes")
    encoding = "utf-8-sig" if file.data.startswith(codecs.BOM_UTF8) else "utf-8"
    try:
        return file.data.decode(encoding), encoding
    except UnicodeDecodeError:
        return file.data.decode("latin-1"), "latin-1"
