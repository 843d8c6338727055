import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.blobs import Blobs
from harness.errors import InputError, MismatchError
from harness.guest.folder import MAX_BYTES, MAX_DEPTH, MAX_FILES
from harness.task import Task
from harness.tree import File, Tree

names = st.sampled_from(["a", "b", "c d", "é", ".hidden", "-x", "a\nb"])
paths = st.lists(names, min_size=1, max_size=3).map("/".join)
targets = st.lists(names | st.sampled_from(["..", ".", ""]), min_size=1, max_size=4).map("/".join)
files = st.builds(File, st.binary(max_size=8), st.sampled_from(["file", "exec"])) | targets.map(
    lambda target: File(target.encode(), "link")
)
edits = st.lists(st.tuples(paths, st.none() | files), max_size=10)


def build(steps):
    tree = Tree()
    for path, file in steps:
        tree = tree.changed({path: file})
    return tree


trees = edits.map(build)


@given(trees)
def test_a_tree_survives_the_disk_and_no_link_leads_out(tmp_path_factory, tree):
    folder = tmp_path_factory.mktemp("tree").resolve()
    tree.write(folder)
    assert Tree.read(folder) == tree
    for path in tree:
        assert (os.path.realpath(folder / path) + "/").startswith(f"{folder}/")


@given(trees, trees)
def test_changes_turn_one_tree_into_another(before, after):
    assert before.changed(before.changes_to(after)) == after


@given(trees, trees)
def test_digests_are_equal_just_when_trees_are(first, second):
    assert (first.digest == second.digest) == (first == second)
    assert Tree(dict(reversed(list(first.items())))).digest == first.digest


@given(trees)
def test_a_record_keeps_its_tree_inline_and_as_a_manifest(tmp_path_factory, tree):
    task, blobs = Task(id="t", family="f", issue="i", repo=tree), Blobs(tmp_path_factory.mktemp("blobs"))
    assert Task.model_validate_json(task.model_dump_json()).repo == tree
    assert Task.model_validate_json(task.model_dump_json(context=blobs), context=blobs).repo == tree


@pytest.mark.parametrize(
    "path",
    [
        "",
        "/etc/x",
        "../x",
        "a/../../x",
        "a//b",
        "./a",
        "a/",
        "a\0",
        ".git/hooks/x",
        "a/.GIT/x",
        "x.pyc",
        "\udcff",
        "n" * 256,
        "d/" * MAX_DEPTH + "f",
    ],
)
def test_a_path_that_could_do_harm_is_refused(path):
    with pytest.raises(InputError):
        Tree({path: File(b"")})
    with pytest.raises(InputError):
        Tree().changed({path: File(b"")})


def test_a_chain_of_links_cannot_lead_out():
    links = {"here": File(b".", "link"), "up": File(b"here/..", "link"), "loop": File(b"loop", "link")}
    left_out = {}
    assert list(Tree().changed(links, left_out)) == ["here"]
    assert set(left_out) == {"up", "loop"}
    with pytest.raises(InputError, match="leads out"):
        Tree(links)


def test_a_path_cannot_lead_through_a_file():
    with pytest.raises(InputError, match="both a file and a folder"):
        Tree.of({"a": "", "a/b": ""})


def test_a_tree_past_a_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="20,000 files"):
        Tree.of({str(number): "" for number in range(MAX_FILES + 1)})
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(1000 * MAX_BYTES)
    with pytest.raises(InputError, match="64 MB"):
        Tree.read(tmp_path)


def test_litter_is_not_part_of_a_tree(tmp_path):
    for name in (
        "a.py",
        ".DS_Store",
        "._a.py",
        "Thumbs.db",
        "desktop.ini",
        ".a.py.swp",
        "a.py:Zone.Identifier",
        ".coverage",
        ".coveragerc",
    ):
        (tmp_path / name).touch()
    assert sorted(Tree.read(tmp_path)) == [".coveragerc", "a.py"]


def test_writing_never_overwrites(tmp_path):
    (tmp_path / "mine").write_text("kept")
    with pytest.raises(InputError, match="not empty"):
        Tree.of({"mine": "lost"}).write(tmp_path)
    assert (tmp_path / "mine").read_text() == "kept"


def test_an_edited_blob_is_noticed(tmp_path):
    sha = Blobs(tmp_path).put(File(b"one"))
    (tmp_path / sha).write_bytes(b"two")
    with pytest.raises(MismatchError, match="edited"):
        Blobs(tmp_path).get(sha)
