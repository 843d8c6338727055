import pytest

from subconv import FormatError, checks, convert, dumps, edit, loads

SRT = "1\n00:00:01,000 --> 00:00:03,000\n<i>Fish & chips</i>\nfor < 5\n"
VTT = "WEBVTT\n\n00:00:01.000 --> 00:00:03.000\n<i>Fish &amp; chips</i>\nfor &lt; 5\n"


def test_srt_to_vtt():
    assert convert(SRT, "srt", "vtt") == VTT


def test_round_trips():
    assert convert(SRT.replace("\n", "\r\n"), "srt", "srt") == SRT
    assert convert(VTT, "vtt", "vtt") == VTT


def test_tags_that_srt_lacks():
    master = "WEBVTT\n\nNOTE draft\n\nintro\n00:01.000 --> 00:02.000 line:0\n<v Host><b.loud>Hello</b>\n"
    assert convert(master, "vtt", "srt") == "1\n00:00:01,000 --> 00:00:02,000\n<b>Hello</b>\n"


def test_shift_cuts_at_zero():
    assert [(cue.start, cue.end) for cue in edit.shift(loads(SRT, "srt"), -1500)] == [(0, 1500)]


def test_substitute_and_transcript():
    assert dumps(edit.substitute(loads(SRT, "srt"), "chips", "peas"), "txt") == "Fish & peas for < 5\n"


def test_width():
    assert checks.check(loads(SRT, "srt"), width=11) == [checks.Finding(1, "width")]


def test_missing_signature():
    with pytest.raises(FormatError):
        loads(SRT, "vtt")
