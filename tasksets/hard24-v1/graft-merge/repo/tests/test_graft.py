import pytest

from graft import PatchError, apply_patch, back_out, backport, make_patch, merge


def text(letters):
    return "".join(letter + "\n" for letter in letters)


def test_patch_text():
    assert make_patch(text("abcde"), text("abXde"), "f", context=1) == (
        "--- a/f\n+++ b/f\n@@ -2,3 +2,3 @@\n b\n-c\n+X\n d\n"
    )


def test_new_file():
    patch = make_patch("", "a\n", "f")
    assert patch == "--- a/f\n+++ b/f\n@@ -0,0 +1 @@\n+a\n"
    assert apply_patch(patch, "") == "a\n"


@pytest.mark.parametrize("old, new", [(text("abcdefghijkl"), text("aXbcdefghijl")), ("a\nb", "a\nb\nc"), ("a\n", "")])
def test_round_trip(old, new):
    patch = make_patch(old, new)
    assert apply_patch(patch, old) == new
    assert apply_patch(patch, new, reverse=True) == old


def test_moved_lines():
    patch = make_patch(text("abcdefg"), text("aBcdeFg"), context=0)
    assert apply_patch(patch, text("12abcdefg")) == text("12aBcdeFg")


def test_patch_that_does_not_fit():
    with pytest.raises(PatchError):
        apply_patch(make_patch("a\n", "b\n"), "c\n")


def test_merge():
    assert merge(text("abcde"), text("1abcdE"), text("abXcdE")) == (text("1abXcdE"), 0)


def test_conflict():
    assert merge("a\n", "b\n", "c\n") == ("<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n", 1)


def test_backport_and_back_out():
    patch = make_patch(text("abcde"), text("abcXde"))
    assert backport(patch, text("abcde"), text("1abcde")) == (text("1abcXde"), 0)
    assert back_out(patch, text("abcXde"), text("1abcXde")) == (text("1abcde"), 0)
