import pytest

from optkit import Command, Option, Parser, Profiles, UsageError, format_help


@pytest.fixture
def parser():
    root = Command("ops", [Option("verbose", "v", kind="flag")])
    options = [
        Option("target", "t", required=True),
        Option("wait", "w", default=30, convert=int, env="OPS_WAIT"),
        Option("tag", kind="list"),
        Option("set", kind="pairs"),
    ]
    root.add(Command("deploy", options))
    return Parser(root, Profiles({"slow": {"wait": 600}, "lab": {"extends": "slow", "set": {"a": "1"}}}))


def test_spellings(parser):
    result = parser.parse("deploy -vt x --wa=5 --tag a --tag b web -- --db".split())
    assert (result.command, result.arguments) == (("ops", "deploy"), ["web", "--db"])
    assert [result[name] for name in ("verbose", "target", "wait", "tag")] == [True, "x", 5, ["a", "b"]]


@pytest.mark.parametrize("line", ["deploy", "deploy --ta x", "deploy -t x -w soon", "undo", "--profile none"])
def test_usage_errors(parser, line):
    with pytest.raises(UsageError):
        parser.parse(line.split())


def test_profile_with_a_parent(parser):
    result = parser.parse("--profile lab deploy -t x --set b=2".split())
    assert (result["wait"], result["set"]) == (600, {"a": "1", "b": "2"})


def test_profile_lasts_for_one_line(parser):
    parser.parse("deploy -t x --profile slow".split())
    assert parser.parse("deploy -t x".split())["wait"] == 30


def test_environment_beats_profile(parser):
    parser.environ["OPS_WAIT"] = "7"
    assert parser.parse("deploy -t x --profile slow".split())["wait"] == 7


def test_help(parser):
    assert "(required)" in format_help(parser.root.children["deploy"])
