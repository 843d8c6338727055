import pytest

from quire import Editor

TEXT = "one two three"


def mark_everywhere(ed):
    return [ed.buffer.mark(at, advancing) for at in range(len(ed.text) + 1) for advancing in (False, True)]


def state(ed, markers):
    return ed.text, [marker.offset for marker in markers]


def backspaces(ed):
    ed.goto(7)
    for _ in range(4):
        ed.backspace()


def deletes(ed):
    ed.goto(3)
    for _ in range(4):
        ed.delete()


def typing(ed):
    ed.goto(4)
    for key in "new":
        ed.type(key)


def overtyping(ed):
    ed.select(4, 7)
    for key in "2nd!":
        ed.type(key)


def cut(ed):
    ed.select(3, 7)
    ed.delete()


def replacing(ed):
    ed.replace_all("t", "TT")


def transaction(ed):
    with ed.buffer.transaction():
        deletes(ed)
        backspaces(ed)


EDITS = {
    backspaces: "one three",
    deletes: "one three",
    typing: "one newtwo three",
    overtyping: "one 2nd! three",
    cut: "one three",
    replacing: "one TTwo TThree",
    transaction: "oneee",
}
EVERY_EDIT = pytest.mark.parametrize("edit", EDITS)


def test_bookmark_in_backspaced_text():
    ed = Editor(TEXT)
    ed.goto(5)
    ed.set_bookmark("here")
    backspaces(ed)
    ed.undo()
    assert (ed.text, ed.bookmark("here"), ed.cursor) == (TEXT, 5, 7)


@EVERY_EDIT
def test_back_and_forth(edit):
    ed = Editor(TEXT)
    markers = mark_everywhere(ed)
    before = state(ed, markers)
    edit(ed)
    after = state(ed, markers)
    assert ed.text == EDITS[edit]
    for _ in range(2):
        assert ed.undo()
        assert state(ed, markers) == before
        assert not ed.undo()
        assert ed.redo()
        assert state(ed, markers) == after
        assert not ed.redo()


@EVERY_EDIT
def test_markers_placed_between_undo_and_redo(edit):
    ed = Editor(TEXT)
    edit(ed)
    ed.undo()
    markers = mark_everywhere(ed)
    before = state(ed, markers)
    ed.redo()
    ed.undo()
    assert state(ed, markers) == before


@EVERY_EDIT
def test_bookmark_moved_between_undo_and_redo(edit):
    ed = Editor(TEXT)
    ed.goto(5)
    ed.set_bookmark("here")
    edit(ed)
    ed.undo()
    ed.goto(6)
    ed.set_bookmark("here")
    ed.redo()
    ed.undo()
    assert ed.bookmark("here") == 6


@pytest.mark.parametrize("edit", [backspaces, deletes])
def test_markers_placed_after_the_edit_follow_the_text(edit):
    ed = Editor(TEXT)
    ed.goto(5)
    ed.set_bookmark("moved")
    edit(ed)
    ed.goto(6)
    ed.set_bookmark("moved")
    ed.set_bookmark("new")
    ed.undo()
    assert (ed.bookmark("moved"), ed.bookmark("new")) == (10, 10)


def test_underlines_across_forward_deletes():
    ed = Editor(TEXT)
    ed.highlights.add(4, 7, "a")
    ed.highlights.add(6, 10, "b")
    deletes(ed)
    assert ed.highlights.spans() == [(3, 6, "b")]
    ed.undo()
    assert ed.highlights.spans() == [(4, 7, "a"), (6, 10, "b")]


def test_several_steps():
    ed = Editor(TEXT)
    markers = mark_everywhere(ed)
    states = []
    for edit in (overtyping, deletes, replacing, backspaces):
        states.append(state(ed, markers))
        edit(ed)
    for _ in range(2):
        for expected in reversed(states):
            ed.undo()
            assert state(ed, markers) == expected
        while ed.redo():
            pass


@pytest.mark.parametrize(
    "edit, undone, redone", [(backspaces, 7, 3), (deletes, 7, 3), (overtyping, 7, 8), (replacing, 5, 11)]
)
def test_cursor_lands_after_the_text(edit, undone, redone):
    ed = Editor(TEXT)
    edit(ed)
    ed.undo()
    assert ed.cursor == undone
    ed.redo()
    assert ed.cursor == redone
