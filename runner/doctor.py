"""Try each part that a run needs, and say how to mend the ones that fail."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

from harness.attempt import Job, attempt
from harness.clock import Clock
from harness.errors import CheckError, FixsealError
from harness.events import Message
from harness.models import ContextOverflow, ModelSpec, OutOfTime, ToolSpec, connect
from harness.records import Record, parse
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


class Check(Record):
    name: str
    ok: bool | None
    """None if there was nothing to check."""
    detail: str


def examine(options: Options) -> list[Check]:
    experiment = Experiment(options)
    tries: dict[str, Callable[[Experiment], str | None]] = {
        "sandbox": _sandbox,
        "vault": _vault,
        "model": _model,
    }
    tries |= {f"arm {name}": partial(_arm, name) for name in options.arms}
    checks = []
    for name, probe in tries.items():
        try:
            detail = probe(experiment)
            skipped = (
                "none is named. Give --model PROVIDER/NAME, or set FIXSEAL_MODEL. The controls need none."
            )
            checks.append(Check(name=name, ok=detail and True, detail=detail or skipped))
        except FixsealError as error:
            checks.append(Check(name=name, ok=False, detail=str(error)))
    return checks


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
        raise CheckError(f"{spec.kind} starts, but pytest does not run in it: {output[-300:]}")
    return f"{spec.kind} runs pytest {spec.runtime.pytest} on Python {spec.runtime.python}."


def _vault(experiment: Experiment) -> str:
    with closing(open_vault(experiment.vault, experiment.sandbox)) as vault:
        return f"{vault.place} answers, and holds {len(vault.ask(ListSets()).sets)} sealed versions."


def _model(experiment: Experiment) -> str | None:
    if "name" not in experiment.model:
        return None
    spec = parse(ModelSpec, experiment.model, f"{experiment.where}: the model")
    spec.check()
    question = [Message(role="user", text="Use the repo tool to list the files.")]
    try:
        reply = connect(spec).reply(question, [ToolSpec(NAME, "Inspect the repository.", SCHEMA)], Clock(120))
    except (OutOfTime, ContextOverflow) as error:
        raise CheckError(f"{spec.name} did not answer a one-line question: {error!r}") from None
    called = "called the tool" if reply.message.calls else "did not call the tool (does it support tools?)"
    return f"{spec.name} answered and {called}. " + (
        "Its cost is known." if spec.priced else "It has no price."
    )


def _arm(name: str, experiment: Experiment) -> str:
    """The arm need not fix the toy task. It must reach the tool, and end without a crash."""
    plan, spec = experiment.plan([name]), _spec(experiment)
    arm = plan.arms[name]
    if arm.agent.kind == "loop":
        arm.agent.model.check()
    made = attempt(Job(TOY, arm.agent_for(TOY, 1, None), arm.opening(TOY), plan.budget, spec))
    if made.void or made.stop == "error":
        raise CheckError(made.void or f"it crashed. {' '.join(made.notes)}")
    if not made.calls:
        raise CheckError(f"it never called the tool. It said: {made.answer[:300]!r}")
    fixed = "fixed" if _toy_status(spec, made.final(TOY.repo))[0] == 0 else "did not fix"
    return f"it made {len(made.calls)} calls and {fixed} the toy task (stop: {made.stop})."
