from itertools import permutations

import pytest

from commentfmt import CycleError, Pipeline, Plugin, Registry, from_config


def assert_order(plugins, expected):
    for listed in permutations(plugins):
        assert Pipeline(Registry(listed), [plugin.name for plugin in listed]).names == expected


@pytest.mark.parametrize("names", list(permutations(["trim", "escape", "autolink"])))
def test_support_site(names):
    pipeline = from_config("plugins = " + ", ".join(names))
    assert pipeline.run(" <b> https://example.org/faq") == (
        '&lt;b&gt; <a href="https://example.org/faq">https://example.org/faq</a>'
    )


def test_emphasis_listed_after_escape():
    assert from_config("plugins = escape, emphasis").run("*a < b*") == "<em>a &lt; b</em>"


def test_before_beats_name_and_priority():
    assert_order([Plugin("z", str, before=("a",)), Plugin("a", str)], ["z", "a"])
    assert_order([Plugin("a", str, priority=90, before=("z",)), Plugin("z", str)], ["a", "z"])


def test_rules_from_both_sides_add_up():
    plugins = [
        Plugin("a", str, after=("b",), requires=("c",)),
        Plugin("b", str),
        Plugin("c", str),
        Plugin("d", str, before=("a",)),
    ]
    assert_order(plugins, ["b", "c", "d", "a"])


def test_before_a_plugin_that_is_only_required():
    registry = Registry([Plugin("a", str), Plugin("m", str, requires=("a",)), Plugin("z", str, before=("a",))])
    assert Pipeline(registry, ["z", "m"]).names == ["z", "a", "m"]


def test_free_plugins_go_by_priority_then_name():
    assert_order([Plugin("a", str), Plugin("b", str), Plugin("c", str, priority=5)], ["c", "a", "b"])


def test_plugins_that_are_not_enabled_are_ignored():
    registry = Registry([Plugin("a", str, before=("b", "x"), after=("c", "y")), Plugin("b", str), Plugin("c", str)])
    assert Pipeline(registry, ["a"]).names == ["a"]


@pytest.mark.parametrize("names", [["a", "b"], ["b", "a"]])
def test_contradictions_are_reported(names):
    registry = Registry([Plugin("a", str, before=("b",)), Plugin("b", str, before=("a",))])
    with pytest.raises(CycleError):
        Pipeline(registry, names)
