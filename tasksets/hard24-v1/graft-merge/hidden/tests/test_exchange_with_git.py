import pytest

from graft import PatchError, apply_patch, back_out, backport, make_patch

HEAD = "--- a/file\n+++ b/file\n"
LONG = "@@ -2 +2 @@\n-b\n+B\n@@ -4 +4 @@\n-d\n+D\n@@ -6,0 +7 @@\n+X\n@@ -8,0 +10 @@\n+Y\n"

# Old lines, new lines, and the hunks that `git diff -U0` writes for them.
FROM_GIT = [
    ("abcde", "abcXde", "@@ -3,0 +4 @@\n+X\n"),
    ("abc", "Xabc", "@@ -0,0 +1 @@\n+X\n"),
    ("abc", "aXYbc", "@@ -1,0 +2,2 @@\n+X\n+Y\n"),
    ("abc", "abcX", "@@ -3,0 +4 @@\n+X\n"),
    ("abcde", "abe", "@@ -3,2 +2,0 @@\n-c\n-d\n"),
    ("abc", "bc", "@@ -1 +0,0 @@\n-a\n"),
    ("abc", "ab", "@@ -3 +2,0 @@\n-c\n"),
    ("", "ab", "@@ -0,0 +1,2 @@\n+a\n+b\n"),
    ("abcd", "aXYd", "@@ -2,2 +2,2 @@\n-b\n-c\n+X\n+Y\n"),
    ("abcdefghi", "aBcDefXghYi", LONG),
]


def text(letters):
    return "".join(letter + "\n" for letter in letters)


def test_backport():
    assert backport(HEAD + "@@ -3,0 +4 @@\n+X\n", text("abcde"), text("1abcde")) == (text("1abcXde"), 0)


def test_backing_out_a_removal():
    assert back_out(HEAD + "@@ -4 +3,0 @@\n-d\n", text("abce"), text("1abce")) == (text("1abcde"), 0)


@pytest.mark.parametrize("old, new, hunks", FROM_GIT)
def test_reads_what_git_writes(old, new, hunks):
    assert apply_patch(HEAD + hunks, text(old)) == text(new)
    assert apply_patch(HEAD + hunks, text(new), reverse=True) == text(old)


@pytest.mark.parametrize("old, new, hunks", FROM_GIT)
def test_writes_what_git_writes(old, new, hunks):
    assert make_patch(text(old), text(new), context=0) == HEAD + hunks


@pytest.mark.parametrize("header", ["", "1", "12", "123", "12345"])
def test_patch_from_a_release_with_another_header(header):
    patch = HEAD + "@@ -4 +4 @@\n-b\n+B\n@@ -6 +6 @@\n-d\n+D\n@@ -8,0 +9 @@\n+X\n@@ -10,0 +12 @@\n+Y\n"
    assert apply_patch(patch, text(header + "abcdefghi")) == text(header + "aBcDefXghYi")


def test_file_has_moved_by_different_amounts():
    assert apply_patch(HEAD + LONG, text("12abc3defghi")) == text("12aBc3DefXghYi")


def test_backing_out_of_a_moved_file():
    patch = HEAD + "@@ -2 +2 @@\n-b\n+B\n@@ -4 +4 @@\n-d\n+D\n@@ -7 +6,0 @@\n-g\n"
    assert apply_patch(patch, text("123aBcDefhi"), reverse=True) == text("123abcdefghi")


def test_repeated_line_in_a_moved_file():
    patch = HEAD + "@@ -1 +1 @@\n-a\n+A\n@@ -3 +3 @@\n-c\n+C\n@@ -7 +7 @@\n-x\n+X\n"
    assert apply_patch(patch, text("123abcxxxxx")) == text("123AbCxxxXx")


def test_hunk_among_identical_lines():
    assert apply_patch(HEAD + "@@ -2 +2 @@\n-x\n+X\n", text("xxx")) == text("xXx")


def test_hunk_that_does_not_fit():
    with pytest.raises(PatchError):
        apply_patch(HEAD + LONG, text("abcefghi"))
