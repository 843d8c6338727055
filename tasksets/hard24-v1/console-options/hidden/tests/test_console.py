import io
import itertools

import pytest

from optkit import Command, Option, Parser, Profiles, UsageError, format_help


def console(environ=None):
    root = Command("ops", [Option("label", kind="pairs", default={"team": "core"})])
    options = [
        Option("target", required=True, env="OPS_TARGET"),
        Option("set", kind="pairs", env="OPS_SET"),
        Option("tag", kind="list", default=["plain"]),
        Option("wait", default=30, convert=int),
        Option("check", kind="flag"),
    ]
    root.add(Command("deploy", options))
    root.add(Command("status"))
    profiles = {
        "staging": {"target": "stage-1", "set": {"db": "db.stage", "workers": "2"}, "tag": ["s"]},
        "prod": {"extends": "staging", "target": "prod-1", "set": {"db": "db.prod"}, "label": {"tier": "1"}},
        "canary": {"extends": "prod", "set": {"share": "5"}, "tag": ["c"], "check": True, "wait": 0},
    }
    parser = Parser(root, Profiles(profiles), environ)
    parser.set_defaults(set={"region": "eu"})
    return parser


def outcome(parser, line):
    try:
        return parser.parse(line.split()).values
    except UsageError:
        return "usage error"


LINES = [
    "deploy",
    "deploy --target dev-3",
    "deploy --profile staging",
    "deploy --profile prod",
    "deploy --profile canary --set db=x --tag t",
    "deploy --profile prod --wait soon",
    "status",
    "status --profile prod",
]


def test_variables_of_the_report():
    parser = console()
    outcome(parser, "deploy --profile prod")
    assert outcome(parser, "deploy --target dev-3")["set"] == {"region": "eu"}


def test_parent_profile_after_its_child():
    parser = console()
    outcome(parser, "deploy --profile canary")
    assert outcome(parser, "deploy --profile staging")["set"] == {"region": "eu", "db": "db.stage", "workers": "2"}


def test_target_is_still_required():
    parser = console()
    outcome(parser, "deploy --profile prod")
    assert outcome(parser, "deploy") == "usage error"


@pytest.mark.parametrize("line", LINES)
def test_line_does_not_depend_on_history(line):
    for earlier in itertools.permutations(LINES, 2):
        parser = console()
        for other in earlier:
            outcome(parser, other)
        assert outcome(parser, line) == outcome(console(), line), earlier


def test_help_does_not_depend_on_history():
    parser = console()
    before = format_help(parser.root.children["deploy"])
    for line in LINES:
        outcome(parser, line)
    assert format_help(parser.root.children["deploy"]) == before


@pytest.mark.parametrize("line", LINES[1:5])
def test_handler_may_change_its_result(line):
    parser = console()
    values = outcome(parser, line)
    values["set"].clear()
    values["label"].clear()
    values["tag"].append("mine")
    for later in LINES:
        assert outcome(parser, later) == outcome(console(), later)


@pytest.mark.constraint
def test_layers_of_a_single_line():
    parser = console({"OPS_SET": "workers=8,share=9", "OPS_TARGET": ""})
    parser.set_defaults(set={"zone": "b"})
    result = parser.parse("deploy --profile canary --set share=1 --wait 30 web".split())
    assert (result.command, result.arguments) == (("ops", "deploy"), ["web"])
    assert result.values == {
        "label": {"team": "core", "tier": "1"},
        "profile": "canary",
        "target": "prod-1",
        "set": {"region": "eu", "zone": "b", "db": "db.prod", "workers": "8", "share": "1"},
        "tag": ["c"],
        "wait": 30,
        "check": True,
    }


@pytest.mark.constraint
def test_where_a_required_value_may_come_from():
    assert outcome(console(), "deploy") == "usage error"
    assert outcome(console({"OPS_TARGET": "env-1"}), "deploy")["target"] == "env-1"
    parser = console()
    parser.set_defaults(target="home")
    outcome(parser, "deploy --profile prod")
    assert outcome(parser, "deploy")["target"] == "home"
    parser.set_defaults(target="away")
    assert outcome(parser, "deploy")["target"] == "away"


@pytest.mark.constraint
def test_default_objects_are_handed_over_as_they_are():
    stream, other, marker = io.StringIO(), io.StringIO(), object()
    root = Command("ops", [Option("out", default=stream), Option("hook", kind="pairs", default={"a": marker})])
    parser = Parser(root, Profiles({"quiet": {"out": other, "hook": {"b": marker}}}))
    result = parser.parse(["--profile", "quiet"])
    assert result["out"] is other
    assert result["hook"]["a"] is marker and result["hook"]["b"] is marker
    result = parser.parse([])
    assert result["out"] is stream and result["hook"]["a"] is marker
