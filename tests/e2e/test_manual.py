"""The manual is true: the README's commands run and print what it shows, and its pages name what exists."""

import os
import re

import pytest
import typer

import runner.cli
import sealer.cli
from tests.support import BIN, ROOT, checked, cli
from tests.support.model_server import ModelServer, Say, steps

README = (ROOT / "README.md").read_text()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(command, *words):
    """Each command that is not a group, by its full name."""
    children = getattr(command, "commands", {})
    found = {} if children else {" ".join(words): command}
    for name, child in children.items():
        found |= commands(child, *words, name)
    return found


COMMANDS = commands(typer.main.get_command(runner.cli.app), "runner")
COMMANDS |= commands(typer.main.get_command(sealer.cli.app), "sealer")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", README, re.DOTALL | re.MULTILINE)


@pytest.mark.slow
def test_the_readmes_commands_run_and_the_first_prints_what_it_shows(workdir, default_kind):
    """`make` runs this environment's commands, and the model that the README names is a script."""
    lines = [line.partition("#")[0].strip() for block in blocks("sh") for line in block.splitlines()]
    make = f"make -s -f {ROOT}/Makefile -o .venv/.ready BIN={BIN} "
    printed = {}
    with ModelServer(steps(Say(calls=[{"action": "list"}]))) as server:
        for line in lines:
            if line.startswith(("make test", "export", "source")):
                continue
            command = re.sub("^make ", make, line).replace("deepseek/NAME", "openai/scripted")
            command = command.replace(" model=", f" base_url={server.url} model=")
            command = command.replace(" --model ", f" --base-url {server.url} --model ")
            environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "MAKEFLAGS": "", "args": ""}
            printed[line] = checked(["sh", "-c", command], env=environment).stdout
    assert server.requests

    def steady(text):
        """Without the seconds, which vary."""
        return " ".join(re.sub(r"[\d.]+ +0$", "", text, flags=re.MULTILINE).split())

    for paragraph in blocks("text")[0].split("\n\n"):
        assert steady(paragraph) in steady(printed["make eval"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_files_commands_and_flags_that_exist(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], target
    for path in re.findall(r"`((?:harness|sealer|runner|benchmarks|examples)/[\w/.-]*)`", text):
        assert (ROOT / path).exists(), path
    for line in re.findall(r"(?:^|`)((?:runner|sealer) [a-z][^`#|\n]*)", text, re.MULTILINE):
        named = [
            found
            for name, found in COMMANDS.items()
            if name.split()[: len(line.split())] == line.split()[: len(name.split())]
        ]
        assert named, line
        flags = {"--help", *(flag for found in named for option in found.params for flag in option.opts)}
        assert set(re.findall(r" (--?[a-z][\w-]*)", line)) <= flags, line


def test_every_command_has_an_example_a_whole_summary_and_a_row_in_the_reference():
    reference = (ROOT / "docs/reference.md").read_text()
    for name, command in COMMANDS.items():
        assert f"  {name}" in command.help.partition("Example")[2], name
        assert f"`{name}`" in reference, name
    for group in {name.rpartition(" ")[0] for name in COMMANDS}:
        assert "..." not in cli(*group.split(), "--help").stdout.partition("Commands:")[2]


@pytest.mark.parametrize("command", ["runner eval", "runner doctor", "sealer author", "sealer import git"])
def test_help_groups_a_commands_options(command):
    headings = re.findall(r"^(\w[\w ]*):$", cli(*command.split(), "--help").stdout, re.MULTILINE)
    assert {"Model", "Where", "Output"} <= set(headings)
