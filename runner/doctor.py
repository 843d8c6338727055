"""Try each part that a run needs, and say how to mend the ones that fail."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

from harness import patches
from harness.attempt import Job, attempt
from harness.clock import Clock
from harness.errors import CheckError, FixsealError
from harness.events import Message
from harness.files import home
from harness.models import ContextOverflow, ModelSpec, OutOfTime, ToolSpec, connect
from harness.records import Record, parse, several
from harness.sandbox import Runtime, SandboxSpec, choose, sandbox
from harness.task import Task
from harness.tool import NAME, SCHEMA
from harness.tree import Tree
from runner.plan.config import Options
from runner.plan.experiment import Experiment
from sealer.vault import open_vault
from sealer.vault.protocol import ListSets

TOY = Task(
    id="toy",
    family="toy",
    issue="`add(2, 3)` in calc.py gives -1. It should give 5.",
    repo=Tree.of(
        {
            "calc.py": "def add(a, b):\n    return a - b\n",
            "test_calc.py": "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
        }
    ),
)

# By kind of arm: what to try after a crash, and after an attempt with no call.
_ADVICE = {
    "loop": ("", " Choose a model that supports tools."),
    "command": (
        "\nIt sees only system folders and what its arm lists. "
        "Add any file that it lacks to `mounts`, and any variable to `env`.",
        " It must use MCP at $REPO_MCP_URL, or post to $REPO_TOOL_URL.",
    ),
}


class Check(Record):
    name: str
    ok: bool | None
    """None if there was nothing to check."""
    detail: str


class _Skip(Exception):
    """There is nothing to check."""


def examine(options: Options) -> list[Check]:
    experiment = Experiment(options)
    probes: dict[str, Callable[[Experiment], str]] = {
        "git": _git,
        "sandbox": _sandbox,
        "vault": _vault,
        "model": _model,
    }
    probes |= {f"arm {name}": partial(_arm, name) for name in map(experiment.spelling, options.arms)}
    return [_check(name, partial(probe, experiment)) for name, probe in probes.items()]


def _check(name: str, probe: Callable[[], str]) -> Check:
    try:
        return Check(name=name, ok=True, detail=probe())
    except _Skip as why:
        return Check(name=name, ok=None, detail=str(why))
    except FixsealError as error:
        return Check(name=name, ok=False, detail=str(error))
    except OSError as error:
        return Check(name=name, ok=False, detail=f"{error}. Mend that path, or name another.")


def _git(_: Experiment) -> str:
    return f"{patches.git_module()().version()} applies patches."


def _spec(experiment: Experiment) -> SandboxSpec:
    return SandboxSpec(
        kind=choose(experiment.sandbox), runtime=Runtime.resolve(), private=tuple(experiment.private())
    )


def _toy_status(spec: SandboxSpec, tree: Tree) -> tuple[int, str]:
    with sandbox(spec).open() as box:
        outcome = box.run(tree.changed({"test_calc.py": TOY.repo["test_calc.py"]}), "python -m pytest -q", 60)
    return outcome.status, outcome.output


def _sandbox(experiment: Experiment) -> str:
    spec = _spec(experiment)
    status, output = _toy_status(spec, TOY.repo)
    if status != 1 or "test_add" not in output:
        raise CheckError(
            f"{spec.kind} starts, but pytest does not run in it: {output[-300:]}\n"
            f"Delete {home() / 'cache'} to have it set up again, or try the other --sandbox."
        )
    return f"{spec.kind} runs pytest {spec.runtime.pytest} on Python {spec.runtime.python}."


def _vault(experiment: Experiment) -> str:
    with closing(open_vault(experiment.vault, experiment.sandbox)) as vault:
        return f"{vault.place} answers. Sealed versions: {len(vault.ask(ListSets()).sets)}."


def _model(experiment: Experiment) -> str:
    if "name" not in experiment.model:
        raise _Skip(
            "none is named. Give --model PROVIDER/NAME, or set FIXSEAL_MODEL. The controls need none."
        )
    spec = parse(ModelSpec, experiment.model, f"{experiment.where}: the model")
    spec.check()
    question = [Message(role="user", text="Use the repo tool to list the files.")]
    try:
        reply = connect(spec).reply(question, [ToolSpec(NAME, "Inspect the repository.", SCHEMA)], Clock(120))
    except OutOfTime:
        raise CheckError(
            f"{spec.name} gave no answer in 120 s. Check that its server has loaded it."
        ) from None
    except ContextOverflow:
        raise CheckError(f"One line overflows the context of {spec.name}. Raise it on the server.") from None
    if not reply.message.calls:
        raise CheckError(
            f"{spec.name} answered, but did not call the tool when asked to. "
            "Choose a model that supports tools, or switch them on in its server."
        )
    price = "Its cost is known." if spec.priced else "To see costs, give it a `price` under [model]."
    return f"{spec.name} answered and called the tool. {price}"


def _arm(name: str, experiment: Experiment) -> str:
    """The arm need not fix the toy task. It must reach the tool, and end without a crash."""
    plan = experiment.plan([name])
    arm = plan.arms[name]
    if arm.agent.kind == "predictions":
        raise _Skip("its files can be read, and it has no agent to try.")
    if arm.agent.kind == "loop":
        arm.agent.model.check()
    spec = _spec(experiment)
    made = attempt(Job(TOY, arm.agent_for(TOY, 1, None), arm.opening(TOY), plan.budget, spec))
    crashed, silent = _ADVICE.get(arm.agent.kind, ("", ""))
    if made.void or made.stop == "error":
        raise CheckError(f"{made.void or ' '.join(made.notes) or 'it ended in an error.'}{crashed}")
    if not made.calls:
        raise CheckError(
            f"it never called the tool (stop: {made.stop}), and said {made.answer[:300]!r}.{silent}"
        )
    fixed = "fixed" if _toy_status(spec, made.final(TOY.repo))[0] == 0 else "did not fix"
    return f"it made {several(len(made.calls), 'call')} and {fixed} the toy task (stop: {made.stop})."
