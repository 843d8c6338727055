"""Respell a patch that `diff -u` wrote, or that an editor has saved, so that git reads what was meant."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from itertools import islice, takewhile

from harness.errors import InputError
from harness.guest.folder import LITTER
from harness.tree import Tree

_SAVED_WITH_CRLF = re.compile(rb"^(?:diff --git |\+\+\+ ).*?(\r?)$", re.MULTILINE)
_HUNK = re.compile(rb"@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
_NAME = re.compile(rb'(?:---|\+\+\+) (?:"((?:[^"\\]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*)"|([^\t]*))(\t.*)?')
_NO_CONTENTS = re.compile(rb"Only in (.+): (.+)|Binary files .+ and (.+) differ")
_NOWHERE = "/dev/null"
_MOST_CONTEXT = 10


def quoted(path: str) -> bytes:
    return b'"%b"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))


def spellings(patch: bytes, tree: Tree) -> list[bytes]:
    """The patch with its own line ends, and then with those of each file that it changes."""
    if (header := _SAVED_WITH_CRLF.search(patch)) and header[1]:
        patch = patch.replace(b"\r\n", b"\n").removesuffix(b"\r")
    lines = patch.removesuffix(b"\n").split(b"\n")
    own, matched = zip(*_respell(lines, tree), strict=True)
    return list(dict.fromkeys(b"\n".join([*spelling, b""]) for spelling in (own, matched)))


def difference(patch: bytes, tree: Tree, path: str, start: int) -> str:
    """A clause that quotes where the hunk for line `start` first departs from its file, if that is plain."""
    section = (b"\n" + patch).partition(b"\n--- a/%b\n" % os.fsencode(path))[2]
    hunk = re.search(rb"^@@ -%d\b.*\n" % start, section, re.MULTILINE)
    if not (hunk and start and path in tree):
        return ""
    body = takewhile(
        lambda line: not line.startswith((b"@@", b"diff ", b"--- ")), io.BytesIO(section[hunk.end() :])
    )
    expected = (line[1:] for line in body if line.startswith((b" ", b"-")))
    actual = islice(io.BytesIO(tree[path].data), start - 1, None)
    for number, pair in enumerate(zip(actual, expected, strict=False), start):
        has, wants = (line.rstrip(b"\r\n").decode(errors="replace")[:200] for line in pair)
        if has != wants:
            return f": line {number} is {has!r}, and the patch has {wants!r}"
    return ""


def _respell(lines: list[bytes], tree: Tree) -> Iterator[tuple[bytes, bytes]]:
    index, from_git, ending = 0, False, None
    while index < len(lines):
        line, following = lines[index], lines[index + 1 : index + 3]
        if counts := _HUNK.match(line):
            body, index = _hunk(lines, index, *(int(count or 1) for count in counts.groups()))
            yield line, line
            for text, after in zip(body, [*body[1:], b""], strict=False):
                keep = ending is None or b"\\" in (text[:1], after[:1])
                yield text, text if keep else text.removesuffix(b"\r") + (ending or b"")
            continue
        if line.startswith(b"--- ") and [text[:4] for text in following] == [b"+++ ", b"@@ -"]:
            if from_git and following[0].endswith(b" "):  # git would take them as part of the name
                raise InputError(
                    f"line {index + 2} ends in spaces that git did not write, so its code may have "
                    "gained some too. Write the patch again with `git diff --output=FILE`."
                )
            (old, old_time), (new, new_time) = _name(line), _name(following[0])
            path = _target(old, new, tree)
            ending, header = _ending(tree, path), [line, following[0]]
            if not from_git:
                header = [b"--- " + _at("a", old, path) + old_time, b"+++ " + _at("b", new, path) + new_time]
            yield from zip(header, header, strict=True)
            index, from_git = index + 2, False
            continue
        if line.startswith(b"diff "):
            from_git = line.startswith(b"diff --git ")
        elif not from_git and (found := _NO_CONTENTS.fullmatch(line)):
            path = os.fsdecode(b"/".join(filter(None, found.groups())))
            if not any(map(LITTER.fullmatch, path.split("/"))) and ".git" not in path.split("/"):
                raise InputError(
                    f"line {index + 1} names {path[:200]} without its contents. "
                    "Write the patch with `git diff --binary`, or `diff -ruN`."
                )
        yield line, line
        index += 1


def _hunk(lines: list[bytes], start: int, old: int, new: int) -> tuple[list[bytes], int]:
    """The lines below the hunk header at `start`, with blank context restored; and where they end."""
    body, index = [], start + 1
    while index < len(lines):
        line = lines[index] if lines[index] not in (b"", b"\r") else b" " + lines[index]
        sign = line[:1]
        if sign != b"\\":
            if sign not in (b" ", b"-", b"+") or (sign != b"+" and not old) or (sign != b"-" and not new):
                break
            old, new = old - (sign != b"+"), new - (sign != b"-")
        body.append(line)
        index += 1
    if (old or new) and lines[index : index + 1] and lines[index].startswith("\N{NO-BREAK SPACE}".encode()):
        raise InputError(
            f"line {index + 1} starts with a no-break space, as text copied from a page or a mail does. "
            "Save the patch itself, or write it again with `git diff --output=FILE`."
        )
    # git would drop the lines past a hunk's count, and apply half of a fix. Dashes alone end a mail.
    surplus = index < len(lines) and re.match(rb"\+|-(?!-- |-+ ?$)", lines[index])
    if old != new or old > _MOST_CONTEXT or surplus:
        raise InputError(f"the hunk at line {start + 1} does not have the number of lines that it says")
    return body + [b" "] * old, index


def _name(line: bytes) -> tuple[str, bytes]:
    """The path in a `---` or `+++` line, and the time after it, by which `diff -N` marks an absent file."""
    found = _NAME.fullmatch(line)
    assert found
    name = found[2].rstrip() if found[1] is None else codecs.escape_decode(found[1])[0]
    return os.fsdecode(name), found[3] or b""


def _target(old: str, new: str, tree: Tree) -> str:
    """The file that two names stand for: `a/x b/x`, `x.orig x`, or `old/x /tmp/new/x`."""
    named = {side: name for side, name in (("b/", new), ("a/", old)) if name != _NOWHERE}
    prefixed = all(name.startswith(side) for side, name in named.items())
    paths = [[p for p in name[2 * prefixed :].split("/") if p != "."] for name in named.values()] or [[]]
    ends = takewhile(lambda pair: pair[0] == pair[1], zip(paths[0][::-1], paths[-1][::-1], strict=False))
    shared = [part for part, _ in ends][::-1] or paths[0]
    whole = ["/".join(parts) for parts in (*paths, shared)]
    in_repo = [path.removeprefix("repo/") for path in whole if len(named) == 2]  # made in a task's folder
    return next((path for path in (*whole, *in_repo) if path in tree), whole[-1])


def _at(side: str, name: str, path: str) -> bytes:
    if name == _NOWHERE:
        return name.encode()
    return f"{side}/{path}".encode() if re.fullmatch(r"[\w./-]+", path) else quoted(f"{side}/{path}")


def _ending(tree: Tree, path: str) -> bytes | None:
    """What stands before each line feed of a file. None if it is new, or its line ends are mixed."""
    if path not in tree:
        return None
    crlf, lf = (tree[path].data.count(end) for end in (b"\r\n", b"\n"))
    return b"" if not crlf else b"\r" if crlf == lf else None
