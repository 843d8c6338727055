import pytest

from kiln import Builder, BuildError, ManifestError, MemoryFiles, State

MANIFEST = """
search theme shared
out/book.txt: concat out/index.txt out/title.txt
out/index.txt: expand pages/index.txt
out/title.txt: upper pages/title.txt
"""


@pytest.fixture
def builder():
    files = MemoryFiles({
        "pages/index.txt": "Welcome\n@include footer.txt\n",
        "pages/title.txt": "Handbook\n",
        "shared/footer.txt": "@include legal.txt\n",
        "shared/legal.txt": "(c) 2025\n",
    })
    builder = Builder(files, MANIFEST)
    assert builder.build() == ["out/index.txt", "out/title.txt", "out/book.txt"]
    return builder


def test_outputs(builder):
    assert builder.files.read("out/book.txt") == "Welcome\n(c) 2025\nHANDBOOK\n"


def test_nothing_to_do(builder):
    builder.files.write("pages/title.txt", "Handbook\n")
    assert builder.build() == []


def test_edit_of_the_same_size(builder):
    builder.files.write("shared/legal.txt", "(c) 2026\n")
    assert builder.build() == ["out/index.txt", "out/book.txt"]


def test_unchanged_output_stops_the_rebuild(builder):
    builder.files.write("pages/title.txt", "handbook\n")
    assert builder.build() == ["out/title.txt"]


def test_deleted_output(builder):
    builder.files.remove("out/book.txt")
    assert builder.build() == ["out/book.txt"]


def test_saved_state(builder):
    assert Builder(builder.files, MANIFEST, State.loads(builder.state.dumps())).build() == []


def test_prune(builder):
    smaller = Builder(builder.files, "out/title.txt: upper pages/title.txt", builder.state)
    assert smaller.prune() == ["out/book.txt", "out/index.txt"]


def test_missing_include(builder):
    builder.files.remove("shared/legal.txt")
    with pytest.raises(BuildError):
        builder.build()


def test_unknown_action():
    with pytest.raises(ManifestError):
        Builder(MemoryFiles(), "a: bake b")
