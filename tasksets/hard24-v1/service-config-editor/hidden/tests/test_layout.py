import pytest

from confedit import Document, rollout


def edited(text, value):
    document = Document(text)
    document.set("k", value)
    return document.dumps()


FILLED = [
    ("k =          # note\n", "abc", "k = abc      # note\n"),
    ("k =     # note\n", "abc", "k = abc # note\n"),
    ("k =    # note\n", "abc", "k = abc # note\n"),
    ("k = # note\n", "abc", "k = abc # note\n"),
    ("k=       # note\n", "abc", "k=abc    # note\n"),
    ("k= # note\n", "abc", "k=abc # note\n"),
    ("  k    =        # note\r\n", "abc", "  k    = abc    # note\r\n"),
    ("k =\t\t# note\n", "abc", "k = abc\t\t# note\n"),
    ("k=\t# note", "abc", "k=abc\t# note"),
    ("k =          # note\n", "#fff", 'k = "#fff"   # note\n'),
    ("k =      # see #12, a = b\n", "x", "k = x    # see #12, a = b\n"),
    ("k =\n", "abc", "k = abc\n"),
    ("k=\n", "abc", "k=abc\n"),
]


@pytest.mark.parametrize("before, value, after", FILLED)
def test_filling_an_empty_setting(before, value, after):
    assert edited(before, value) == after
    assert rollout(before, {"k": value}).text == after
    assert Document(after).get("k") == value


@pytest.mark.parametrize("before, after", [("k =    \n", "k = abc"), ("k= \n", "k=abc")])
def test_blanks_after_an_empty_setting_do_not_push_the_value(before, after):
    assert edited(before, "abc").rstrip() == after


@pytest.mark.parametrize("text", ["k = abc      # note\n", "k=abc   # note\n", "k = abc\t# note\n", "k = abc\n"])
def test_clearing_and_restoring(text):
    assert edited(edited(text, ""), "abc") == text
    document = Document(text)
    document.set("k", "")
    document.set("k", "abc")
    assert document.dumps() == text


def test_rollout_of_the_report():
    before = "[u]\ntimeout = 30               # seconds\nproxy =                    # leave empty\n"
    result = rollout(before, {"u.timeout": "45", "u.proxy": "10.0.0.8:3128"})
    assert result.text == "[u]\ntimeout = 45               # seconds\nproxy = 10.0.0.8:3128      # leave empty\n"
    assert result.log() == ["u.proxy: '' -> '10.0.0.8:3128'", "u.timeout: '30' -> '45'"]


ODD = 'a =   # one\nb=\t# two\nc = \nd =\ne = /help#top\nf=#fff\ng = # three\nh = ""  # four\ni = x# y\n'


@pytest.mark.constraint
def test_what_a_file_means():
    assert Document(ODD).settings() == {
        "a": "", "b": "", "c": "", "d": "", "e": "/help#top", "f": "#fff", "g": "", "h": "", "i": "x# y",
    }


@pytest.mark.constraint
def test_lines_that_are_not_edited():
    assert Document(ODD).dumps() == ODD
    assert edited(ODD + "k = 1\n", "2") == ODD + "k = 2\n"
    document = Document(ODD)
    for path, value in document.settings().items():
        document.set(path, value)
    assert document.dumps() == ODD


@pytest.mark.constraint
@pytest.mark.parametrize(
    "before, value, after",
    [
        ("k   =   old    # note\n", "x", "k   =   x      # note\n"),
        ("k =old  # note\n", "longer", "k =longer # note\n"),
        ("k= old\n", "x", "k= x\n"),
        ("k =\told   # note\n", "x", "k =\tx     # note\n"),
        ("k = old\t\t# note\n", "x", "k = x\t\t# note\n"),
        ("k = old \t# note\n", "x", "k = x \t# note\n"),
        ('k =  ""    # note\n', "x", 'k =  "x"   # note\n'),
        ('k = "old"\n', "", 'k = ""\n'),
        ("k = old\n", "/a#b", "k = /a#b\n"),
        ("k = old  \n", "", "k =\n"),
        ("k = old  # note\n", "", "k =      # note\n"),
        ("k=old # note\n", "", "k=    # note\n"),
    ],
)
def test_edits_of_settings_that_have_a_value(before, value, after):
    assert edited(before, value) == after


def test_clearing_keeps_only_the_tabs_before_a_comment():
    cleared = edited("k = abc\t\t# note\n", "")
    assert cleared.replace(" ", "") == "k=\t\t#note\n"
    assert Document(cleared).get("k") == ""
