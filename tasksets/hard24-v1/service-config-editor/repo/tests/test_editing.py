import pytest

from confedit import Document, ParseError, rollout

TEXT = """\
# Gateway
[listen]
port = 8080        # public
banner = "hi # there"

[upstream]
  retries=3
  proxy =
"""


def test_round_trip():
    assert Document(TEXT).dumps() == TEXT


def test_reading():
    assert Document(TEXT).settings() == {
        "listen.port": "8080",
        "listen.banner": "hi # there",
        "upstream.retries": "3",
        "upstream.proxy": "",
    }


def test_comment_keeps_its_column():
    document = Document(TEXT)
    document.set("listen.port", "80")
    assert document.dumps() == TEXT.replace("8080", "80  ")


def test_new_keys_and_sections():
    document = Document("[a]\r\n  x = 1")
    document.set("a.y", "#fff")
    document.set("b.z", "2")
    assert document.dumps() == '[a]\r\n  x = 1\r\n  y = "#fff"\r\n\r\n[b]\r\nz = 2\r\n'


def test_parse_error_has_a_line():
    with pytest.raises(ParseError) as caught:
        Document("a = 1\nnonsense\n")
    assert caught.value.line == 2


def test_rollout_log():
    result = rollout(TEXT, {"listen.banner": None, "listen.port": 8080, "upstream.tls": True, "upstream.token": "x"})
    assert result.log() == ["listen.banner: removed", "upstream.tls: added as 'on'", "upstream.token: changed"]
