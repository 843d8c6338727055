import pytest

from commentfmt import CycleError, Pipeline, Plugin, PluginError, Registry, from_config


def test_blog_configuration():
    pipeline = from_config("plugins = autolink, emphasis, escape, trim")
    assert pipeline.run(" *1 < 2* https://example.org. ") == (
        '<em>1 &lt; 2</em> <a href="https://example.org">https://example.org</a>.'
    )


def test_required_plugins_are_enabled():
    assert from_config("plugins = paragraphs").run("a < b\n\nc") == "<p>a &lt; b</p>\n<p>c</p>"


def test_comments_and_several_lines():
    assert from_config("# forum\nplugins = escape\nplugins = trim # tidy").names == ["trim", "escape"]


def test_unknown_plugin():
    with pytest.raises(PluginError):
        from_config("plugins = smileys")


def test_after_beats_priority():
    registry = Registry([Plugin("a", str, priority=1, after=("b",)), Plugin("b", str)])
    assert Pipeline(registry, ["a", "b"]).names == ["b", "a"]


def test_cycle():
    registry = Registry([Plugin("a", str, after=("b",)), Plugin("b", str, after=("a",))])
    with pytest.raises(CycleError):
        Pipeline(registry, ["a", "b"])
