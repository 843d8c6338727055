"""`runner doctor`: each part is tried, and each failure says how to mend it."""

from pathlib import Path

import pytest

from runner.doctor import examine
from runner.plan.config import Options
from tests.support import cli, cli_json
from tests.support.agents import LIST, program, save, write
from tests.support.model_server import ModelServer, Raw, Say, steps

pytestmark = pytest.mark.usefixtures("workdir", "default_kind")


def checks(**options):
    return {check.name: check for check in examine(Options(**options))}


@pytest.mark.slow
def test_a_new_user_can_init_and_see_the_doctor():
    cli("runner", "init")
    Path("runner.toml").write_text(mine := Path("runner.toml").read_text() + "# mine\n")
    assert "left as it is" in cli("runner", "init", status=2).stderr
    assert Path("runner.toml").read_text() == mine
    found = cli_json("runner", "doctor")
    assert {c["name"]: c["ok"] for c in found["checks"]} == {
        "git": True,
        "sandbox": True,
        "vault": True,
        "model": None,
    }
    said = cli("runner", "doctor", "--arm", "saet", status=1).stdout
    assert "FAIL  arm saet: There is no arm `saet`. Did you mean `seat`?" in said


def test_a_working_model_and_its_arm_pass():
    with ModelServer(steps(Say(calls=[write()]))) as server:
        found = checks(model="openai/scripted", base_url=server.url, arms=("Seat",))
    assert all(check.ok for check in found.values())
    assert "1 call and fixed the toy task" in found["arm seat"].detail


@pytest.mark.parametrize(
    ("answer", "mend"),
    [
        (Say("Hello."), "a model that supports tools"),
        (Raw(401, {"error": {"message": "no"}}), "OPENAI_API_KEY"),
    ],
)
def test_a_model_that_cannot_work_fails_with_advice(answer, mend):
    with ModelServer(lambda request: answer) as server:
        found = checks(model="openai/scripted", base_url=server.url, arms=("bare",))
    for check in (found["model"], found["arm bare"]):
        assert check.ok is False and mend in check.detail


def test_one_failure_does_not_hide_the_others():
    with ModelServer(steps()) as server:
        save(
            {"runner.toml": f'model = {{ name = "openai/m", base_url = "{server.url}", key_env = "UNSET" }}'}
        )
        found = checks(sandbox="dokcer", vault="runner.toml/vault")
    assert [check.ok for check in found.values()] == [True, False, False, False] and not server.requests
    assert "Did you mean `docker`?" in found["sandbox"].detail
    assert "runner.toml/vault" in found["vault"].detail
    assert "UNSET is not set. Export it" in found["model"].detail


def test_command_arms_are_tried_on_the_toy_task(bubblewrap):
    programs = {
        "looks": program(LIST),
        "early": "import its_library",
        "late": program(LIST, then="sys.exit('oops')"),
        "silent": "print('Hello.')",
    }
    arms = "".join(f'arms.{name}.command = ["python3", "{name}.py"]\n' for name in programs)
    save({f"{name}.py": text for name, text in programs.items()})
    save({"p.json": '{"a": {"model_patch": ""}}'})
    save({"runner.toml": arms + 'arms.absent.command = ["./absent"]\narms.p.predictions = "p.json"'})
    found = checks(arms=(*programs, "absent", "p"))
    for name, ok, *words in [
        ("looks", True, "did not fix the toy task"),
        ("early", False, "its_library", "`mounts`"),
        ("late", False, "oops", "`env`"),
        ("silent", False, "Hello.", "REPO_TOOL_URL"),
        ("absent", False, "does not exist"),
        ("p", None, "no agent to try"),
    ]:
        check = found[f"arm {name}"]
        assert check.ok is ok and all(word in check.detail for word in words), check
