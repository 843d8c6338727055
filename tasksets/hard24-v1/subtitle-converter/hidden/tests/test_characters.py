import pytest

from subconv import Cue, FormatError, Text, checks, convert, dumps, edit, loads


def vtt(*payloads):
    return "WEBVTT\n" + "".join(f"\n00:00:01.000 --> 00:00:03.000\n{payload}\n" for payload in payloads)


def srt(payload):
    return f"1\n00:00:01,000 --> 00:00:03,000\n{payload}\n"


SEEN = [
    ("Salt &amp; Vinegar, it&#39;s &lt;5p", "Salt & Vinegar, it's <5p"),
    ("a&nbsp;b &gt; &lrm;c&rlm;", "a\xa0b > \u200ec\u200f"),
    ("&#x27;&#xE9;&#xe9;&#233;&#128512;", "'ééé\U0001f600"),
    ("type &amp;lt; or &amp;#39; or &amp;amp;", "type &lt; or &#39; or &amp;"),
    ("&#38;lt;", "&lt;"),
    ("close the &lt;div&gt;\nwith &lt;/div&gt;", "close the <div>\nwith </div>"),
    ("?a=1&copy=2&lt=3 &amp; R&D;", "?a=1&copy=2&lt=3 & R&D;"),
]


@pytest.mark.parametrize("spelled, seen", SEEN)
def test_from_webvtt(spelled, seen):
    assert convert(vtt(f"<i>{spelled}</i>"), "vtt", "srt") == srt(f"<i>{seen}</i>")
    assert convert(vtt(spelled), "vtt", "txt") == seen.replace("\n", " ") + "\n"
    assert loads(vtt(spelled), "vtt")[0].plain == seen


def test_escaped_tag_is_text():
    assert convert(vtt("use &lt;i&gt; <b>here</b>"), "vtt", "txt") == "use <i> here\n"


@pytest.mark.parametrize(
    "seen, spelled",
    [
        ("write &amp; for &", "write &amp;amp; for &amp;"),
        ("&lt;p&gt; or &#39;", "&amp;lt;p&amp;gt; or &amp;#39;"),
        ("<!-- it's > R&D; -->", "&lt;!-- it's > R&amp;D; --&gt;"),
    ],
)
def test_to_webvtt(seen, spelled):
    assert convert(srt(seen), "srt", "vtt") == vtt(spelled)
    assert dumps([Cue(1000, 3000, (Text(seen),))], "vtt") == vtt(spelled)
    assert convert(vtt(spelled), "vtt", "srt") == srt(seen)


def test_limits_count_what_is_seen():
    track = loads(vtt("Q&amp;A &lt;3"), "vtt")
    assert checks.check(track, width=6) == []
    assert [finding.rule for finding in checks.check(track, width=5)] == ["width"]


def test_substitute_deals_in_what_is_seen():
    track = loads(vtt("Q&amp;A amp", "it&#39;s&nbsp;on"), "vtt")
    assert dumps(edit.substitute(track, "Q&A", "&lt;"), "vtt") == vtt("&amp;lt; amp", "it&#39;s&nbsp;on")
    assert dumps(edit.substitute(track, "amp", "volt"), "vtt") == vtt("Q&amp;A volt", "it&#39;s&nbsp;on")


@pytest.mark.constraint
def test_edited_text_is_written():
    track = edit.substitute(loads(vtt("<i>colour</i> &amp; shape"), "vtt"), "colour", "color")
    assert dumps(track, "vtt") == vtt("<i>color</i> &amp; shape")


MASTER = (
    "WEBVTT\n\nintro\n00:00:0{}.000 --> 00:00:0{}.000 align:start\n"
    "<v Q&amp;A>it&#39;s it's it&#x27;s&nbsp;&gt; > &lrm;\n<c.code>&amp;lt; &#60;p&gt;</c>\n"
)


@pytest.mark.constraint
def test_retiming_keeps_the_spelling():
    master = MASTER.format(1, 3)
    assert convert(master, "vtt", "vtt") == master
    assert dumps(edit.shift(loads(master, "vtt"), 2000), "vtt") == MASTER.format(3, 5)
    assert dumps(edit.change_rate(loads(master, "vtt"), 50, 25), "vtt") == MASTER.format(2, 6)


@pytest.mark.constraint
def test_substitution_that_finds_nothing_keeps_the_spelling():
    master = MASTER.format(1, 3)
    assert dumps(edit.substitute(loads(master, "vtt"), "colour", "color"), "vtt") == master


@pytest.mark.constraint
def test_subrip_has_no_escapes():
    text = srt("&amp; &#39; <p> &lt;")
    assert convert(text, "srt", "srt") == text
    assert convert(text, "srt", "txt") == "&amp; &#39; <p> &lt;\n"


@pytest.mark.constraint
def test_cue_without_times_is_refused():
    with pytest.raises(FormatError):
        loads("WEBVTT\n\nintro\n", "vtt")


@pytest.mark.constraint
def test_number_that_is_no_character_does_not_stop_the_retiming():
    master = vtt("&#99999999; left")
    assert convert(master, "vtt", "vtt") == master
