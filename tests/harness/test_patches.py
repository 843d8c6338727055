"""Patches: exact round trips, the ways that people write and save them, and refusals."""

import base64
import subprocess
import tempfile
import zlib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from harness import patches
from harness.errors import InputError
from harness.guest.folder import MAX_BYTES, path_problem
from harness.tree import File, Tree
from tests.support import edited
from tests.support.agents import SAVED

OLD, NEW = "a = 1\n\nb = 2\nc = 3\n\n\nd = 4\n", "a = 1\n\nb = 20\nc = 3\n\n\nd = 4\n"
BEFORE = Tree.of({"x.py": OLD, "pkg/x.py": OLD})
AFTER = edited(BEFORE, {"pkg/x.py": NEW})
PATCH = patches.diff(BEFORE, AFTER)
HUNK = PATCH[PATCH.index(b"@@") :]

names = st.sampled_from(
    ["a", "b", "repo", "a b", "é", "git~1", "pyvenv.cfg", ".gitattributes", "-x"]
) | st.text('ab "\\\t\n\r*é.', min_size=1, max_size=4)
paths = st.lists(names, min_size=1, max_size=3).map("/".join).filter(lambda path: not path_problem(path))
lines = [b"x\n", b"x\r\n", b"\n", b"\r\n", b"\r", b"y", b"-- a/a\n", b"++ b/a\n", b"@@ -1 +1 @@\n", b"\\ z\n"]
contents = st.binary(max_size=20) | st.lists(st.sampled_from([*lines, b"* text eol=crlf\n"])).map(b"".join)
files = st.builds(File, contents, st.sampled_from(["file", "exec"])) | st.builds(
    File, names.map(str.encode), st.just("link")
)
trees = st.dictionaries(paths, files, max_size=4).map(
    lambda found: [tree := Tree(), *(tree := tree.changed({p: f}) for p, f in found.items())][-1]
)


@given(trees, trees, st.data())
def test_applying_the_diff_of_two_trees_gives_the_second(before, after, data):
    for path in before:
        if data.draw(st.booleans()):
            after = after.changed({path: data.draw(st.just(before[path]) | files)})
    assert patches.apply(before, patches.diff(before, after)) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"a": "x\n"}, {"a/b": "x\n"}),
        ({"a/b": "x\n"}, {"a": "x\n"}),
        ({"a": "x\r\ny\r\n"}, {"a": "x\ny\n"}),
        ({"a": "x\ny\n"}, {"a": "x\r\ny\r\n"}),
        ({"a": ""}, {"b": ""}),
        ({"env/a": "1\n"}, {"env/a": "2\n", "env/pyvenv.cfg": ""}),
    ],
)
def test_awkward_changes_make_the_round_trip(before, after):
    before, after = Tree.of(before), Tree.of(after)
    assert patches.apply(before, patches.diff(before, after)) == after


MAIL = "From 1a2b Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Fix b\n\n- why\n---\n pkg/x.py | 2 +-\n\n"
EDITS = SAVED | {
    "mail": lambda text: f"{MAIL}{text}-- \n2.39.5\n\n",
    "mail with CRLF": lambda text: f"{MAIL}{text}-- \n2.39.5\n".replace("\n", "\r\n"),
    "blank context emptied": lambda text: "\n".join(s if s.strip() else "" for s in text.split("\n")),
    "stripped": str.rstrip,
    "stripped and fenced": lambda text: f"```diff\n{text.rstrip()}\n```\n",
    "CR": lambda text: text.replace("\r\n", "\n").replace("\n", "\r"),
    "LF": lambda text: text.replace("\r\n", "\n"),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("endings", [("\n", "\n"), ("\r\n", "\r\n"), ("\r\n", "\n"), ("\n", "\r\n")])
def test_a_saved_patch_keeps_the_line_ends_of_each_file(edit, endings):
    before, after = (
        Tree.of({path: text.replace("\n", end) for path, end in zip("ab", endings, strict=True)})
        for text in (OLD, NEW)
    )
    assert patches.apply(before, EDITS[edit](patches.diff(before, after).decode()).encode()) == after


@pytest.mark.parametrize(
    "header",
    [
        "--- pkg/x.py.orig\t2026-01-02 03:04:05 +0100\n+++ pkg/x.py\t2026-01-02 03:04:06 +0100",
        "--- pkg/x.py\n+++ pkg/x.py.new",
        "--- ./pkg/x.py\n+++ ./pkg/x.py",
        "--- /tmp/x.py\n+++ pkg/x.py",
        "--- repo/pkg/x.py\n+++ /tmp/my work/pkg/x.py",
        "--- repo/pkg/x.py.orig\n+++ repo/pkg/x.py",
        "--- a/pkg/x.py\n+++ b/pkg/x.py",
        "Index: pkg/x.py\n=====\n--- pkg/x.py\t(revision 1)\n+++ pkg/x.py\t(working copy)",
        "diff --git pkg/x.py pkg/x.py\n--- pkg/x.py\n+++ pkg/x.py",
        "diff --git i/pkg/x.py w/pkg/x.py\n--- i/pkg/x.py\n+++ w/pkg/x.py",
    ],
)
def test_each_way_to_name_a_file_reaches_it_and_not_its_namesake(header):
    assert patches.apply(BEFORE, f"{header}\n".encode() + HUNK) == AFTER


def diff_of_folders(tmp_path, after, flags):
    BEFORE.write(tmp_path / "repo")
    after.write(tmp_path / "my fix")
    (tmp_path / "my fix/.DS_Store").write_bytes(b"\0")
    return subprocess.run(["diff", flags, "repo", "my fix"], cwd=tmp_path, capture_output=True).stdout


@pytest.mark.parametrize("flags", ["-ruN", "-rNU0"])
def test_the_output_of_diff_adds_changes_and_deletes(tmp_path, flags):
    after = edited(BEFORE, {"x.py": None, "pkg/x.py": OLD.replace("c =", "e = 5\nc ="), "new/é x.py": "1\n"})
    assert patches.apply(BEFORE, diff_of_folders(tmp_path, after, flags)) == after


@pytest.mark.parametrize(("flags", "data"), [("-ru", b"1\n"), ("-ruN", b"\0")])
def test_a_diff_that_leaves_out_a_file_is_refused_rather_than_half_applied(tmp_path, flags, data):
    with pytest.raises(InputError, match=r"line \d+ names .*new\.dat.* without its contents"):
        patches.apply(BEFORE, diff_of_folders(tmp_path, edited(AFTER, {"new.dat": data}), flags))


@pytest.mark.parametrize("name", ["__pycache__/x.cpython-311.pyc", ".coverage", "pkg/.coverage"])
def test_litter_that_git_named_without_its_bytes_is_passed_over(name):
    litter = (
        f"diff --git a/{name} b/{name}\nnew file mode 100644\nindex 0000000..1234567\n"
        f"Binary files /dev/null and b/{name} differ\n"
    )
    assert patches.apply(BEFORE, litter.encode() + PATCH) == AFTER


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (PATCH + b"+e = 5\n", "hunk at line 5 does not have the number of lines"),
        (PATCH.partition(b"+b = 20")[0], "hunk at line 5 does not have the number of lines"),
        (PATCH.replace(b"-b = 2", b"-b = 7"), "pkg/x.py does not have the lines that it expects at line 1"),
        (PATCH.replace(b"-b = 2", b"-b = 2 "), "line 3 is 'b = 2', and the patch has 'b = 2 '"),
        (PATCH.replace(b"\n", b"  \n"), "line 4 ends in spaces"),
        (PATCH.replace(b"\n ", b"\n\xc2\xa0"), "line 6 starts with a no-break space"),
        (
            b"diff --git a/n b/n \nnew file mode 100644 \n--- /dev/null \n+++ b/n \n@@ -0,0 +1 @@ \n+x \n",
            "spaces",
        ),
        (PATCH.replace(b"pkg/", b"other/"), "other/x.py: No such file"),
        (b"3c3\n< b = 2\n---\n> b = 20\n", "not a unified diff"),
        (PATCH.decode().encode("utf-16"), "UTF-16"),
    ],
)
def test_a_patch_that_cannot_be_used_says_why(patch, cause):
    with pytest.raises(InputError, match=cause):
        patches.apply(BEFORE, patch)


def test_oversized_patches_are_refused():
    packed = zlib.compress(b"")
    bomb = b"diff --git a/z b/z\nnew file mode 100644\nindex %b..%b\nGIT binary patch\nliteral %d\nH%b\n\n"
    for patch in (
        b"x" * (MAX_BYTES + 1),
        b"+\n" * (patches.MAX_LINES + 1),
        b"+\r" * (patches.MAX_LINES + 1),
        bomb % (b"0" * 40, b"1" * 40, 1 << 33, base64.b85encode(packed)),
    ):
        with pytest.raises(InputError, match="larger than the limit"):
            patches.apply(BEFORE, patch)


def creating(path, mode, line):
    head = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n" if mode else ""
    return f"{head}--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n\\ No newline at end of file\n"


places = st.lists(st.sampled_from(["..", ".", "link", "pkg", "new", "TOP", ".git"]), min_size=1, max_size=4)
sections = st.builds(
    creating, places.map("/".join), st.sampled_from([None, 100644, 120000]), places.map("/".join)
)


@given(st.lists(sections, min_size=1, max_size=3).map("".join))
@example(creating("link", 120000, "TOP") + creating("link/new", 100644, "x"))
@example(creating("../../new", None, "x"))
@example("--- /dev/null\n+++ TOP/new\n@@ -0,0 +1 @@\n+x\n")
def test_no_patch_writes_outside_its_scratch_folder(tmp_path_factory, patch):
    top = tmp_path_factory.mktemp("top")
    (scratch := top / "a/b/c").mkdir(parents=True)
    with pytest.MonkeyPatch.context() as changed:
        changed.setattr(tempfile, "tempdir", str(scratch))
        try:
            after = patches.apply(BEFORE, patch.replace("TOP", str(top)).encode())
        except InputError:
            after = BEFORE
    assert Tree(after) == after  # which checks each path and link anew
    assert sorted(top.rglob("*")) == [top / "a", top / "a/b", scratch]


def test_the_users_git_settings_change_nothing(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'diff.noprefix=true'")
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", "false")
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u0")
    assert patches.diff(BEFORE, AFTER) == PATCH
