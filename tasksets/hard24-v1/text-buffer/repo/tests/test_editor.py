import pytest

from quire import Buffer, Editor


def test_typing_is_one_step_per_line():
    ed = Editor()
    for key in "ab\ncd":
        ed.type(key)
    seen = []
    while ed.undo():
        seen.append(ed.text)
    assert seen == ["ab\n", "ab", ""]


def test_backspaces_are_one_step():
    ed = Editor("abcdef")
    ed.goto(5)
    for _ in range(3):
        ed.backspace()
    assert ed.text == "abf"
    ed.undo()
    assert (ed.text, ed.cursor) == ("abcdef", 5)
    ed.redo()
    assert (ed.text, ed.cursor) == ("abf", 2)


def test_new_edit_discards_redo():
    ed = Editor()
    ed.type("a")
    ed.undo()
    ed.type("b")
    assert not ed.redo()


def test_markers_follow_the_text():
    buffer = Buffer("abcdef")
    markers = [buffer.mark(1), buffer.mark(3), buffer.mark(3, advancing=True), buffer.mark(5)]
    buffer.replace(2, 4, "XYZ")
    assert [m.offset for m in markers] == [1, 2, 5, 6]
    buffer.undo()
    assert [m.offset for m in markers] == [1, 3, 3, 5]


def test_undo_respects_a_marker_moved_since():
    buffer = Buffer("abcdef")
    marker = buffer.mark(3)
    buffer.replace(2, 4, "")
    buffer.move(marker, 0)
    buffer.undo()
    assert marker.offset == 0


def test_replace_all_is_one_step():
    ed = Editor("teh cat, teh dog")
    ed.highlights.add(9, 12, "spelling")
    assert ed.replace_all("teh", "a") == 2
    assert (ed.text, ed.highlights.spans()) == ("a cat, a dog", [])
    ed.undo()
    assert ed.highlights.spans() == [(9, 12, "spelling")]


def test_offsets_are_checked():
    with pytest.raises(IndexError):
        Buffer("abc").replace(2, 4, "")
