"""The commands that show tasks to models: author and review."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from harness.console import AsJson, SandboxOption, option, progress, say, say_json, table, warn
from harness.errors import InputError
from sealer.cli.check import LocalOption, SetArgument
from sealer.cli.edit import IntoOption, OutOption, one_place

if TYPE_CHECKING:
    from harness.models import ModelSpec

BaseUrl = Annotated[str | None, option("Model", "A compatible server.", metavar="URL")]
KeyEnv = Annotated[str | None, option("Model", "The variable that holds the key.", metavar="NAME")]
Jobs = Annotated[int, option("Model", "Tasks at a time.", min=1, max=64, metavar="N")]


def model_spec(name: str, base_url: str | None, key_env: str | None, params: str = "{}") -> "ModelSpec":
    from harness.models import ModelSpec
    from harness.records import parse

    try:
        given = {"name": name, "base_url": base_url or None, "key_env": key_env or None}
        return parse(ModelSpec, given | {"params": json.loads(params)}, "--model")
    except (ValueError, RecursionError):
        raise InputError("""--params is a JSON object, like '{"max_tokens": 32000}'.""") from None


def author(
    model: Annotated[str, option("Model", "It writes the tasks.", metavar="PROVIDER/NAME")],
    family: Annotated[
        str, option("Tasks", "diagnosis, constraint, recovery, or your own with a brief.", metavar="WORD")
    ],
    count: Annotated[
        int,
        option("Tasks", "Tasks of this family and model that the set should hold.", "-n", min=1, metavar="N"),
    ] = 1,
    out: OutOption = None,
    into: IntoOption = None,
    brief: Annotated[str, option("Tasks", "What the tasks should be about.", metavar="TEXT")] = "",
    harder_than: Annotated[str | None, option("Tasks", "A task to outdo.", metavar="SET:ID")] = None,
    rounds: Annotated[int, option("Model", "Replies for one task, at most.", min=1, metavar="N")] = 4,
    jobs: Jobs = 4,
    base_url: BaseUrl = None,
    key_env: KeyEnv = None,
    params: Annotated[str, option("Model", "Added to each request.", metavar="JSON")] = "{}",
    vault: LocalOption = None,
    sandbox: SandboxOption = None,
    as_json: AsJson = False,
) -> None:
    """Have a model write tasks. The valid and new ones are kept. Run it again to resume.

    \b
    Examples:
      sealer author --model openai/my-model --family diagnosis -n 8 --out fresh/
      sealer author --model openai/my-model --family recovery -n 8 --into holdout --vault /srv/vault
    """
    from sealer.authoring.author import Order, author
    from sealer.authoring.derive import pick
    from sealer.authoring.shelf import FolderShelf, VaultShelf
    from sealer.vault import local_vault

    one_place(out, into)
    if out and vault and not harder_than:
        raise InputError("--out writes to a folder. To write into the vault, use --into NAME.")
    examples = pick(harder_than, vault, unseal=True).sources if harder_than else (None,)
    if len(examples) > 1:
        raise InputError(f"--harder-than takes one task, as {harder_than}:ID.")
    spec = model_spec(model, base_url, key_env, params)
    order = Order(model=spec, family=family, count=count, brief=brief, harder_than=examples[0], rounds=rounds)
    shelf = FolderShelf(out) if out else VaultShelf(local_vault(vault, sandbox), str(into))
    with progress("writing") as advance:
        report = author(order, shelf, sandbox, jobs, advance)
    if as_json:
        say_json(report)
    else:
        for task in report.tasks:
            say(" ".join(filter(None, [task.status, task.id, f"(replies: {task.rounds})"])))
            for finding in task.findings:
                say(f"  {finding}")
        held = (
            f"{report.set} holds {report.held} of the {report.wanted} {family} tasks wanted from {spec.name}."
        )
        say(held + (" Run the command again for the rest." if report.held < report.wanted else ""))
    statuses = {task.status for task in report.tasks}
    raise typer.Exit(3 if "void" in statuses else 1 if "rejected" in statuses else 0)


def review(
    taskset: SetArgument,
    model: Annotated[list[str], option("Model", "Twice, for two different models.", metavar="PROVIDER/NAME")],
    task: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this task; repeatable.")] = None,
    base_url: Annotated[
        list[str] | None,
        option("Model", "Once for both, or once for each; '' is the default.", metavar="URL"),
    ] = None,
    key_env: Annotated[list[str] | None, option("Model", "Likewise.", metavar="NAME")] = None,
    jobs: Jobs = 4,
    vault: LocalOption = None,
    sandbox: SandboxOption = None,
    as_json: AsJson = False,
) -> None:
    """Have two models judge whether the hidden tests are fair. Run it again to resume abstentions.

    \b
    Example:
      sealer review fresh/ --model openai/one-model --model anthropic/another-model
    """
    from sealer.authoring.review import review
    from sealer.validate import sandbox_for
    from sealer.vault import local_vault, whole_set

    urls, keys = (given or [""] for given in (base_url, key_env))
    if {len(urls), len(keys)} - {1, len(model)}:
        raise InputError("Give --base-url and --key-env once for both models, or once for each.")
    specs = [model_spec(name, urls[n % len(urls)], keys[n % len(keys)]) for n, name in enumerate(model)]
    loaded, folder = whole_set(taskset, vault, task)
    ballots = local_vault(vault).store.folder / "reviews"
    with progress("reviewing") as advance:
        report = review(sandbox_for(loaded.settings, sandbox, folder), loaded, specs, ballots, jobs, advance)
    for warning in report.warnings:
        warn(f"warning: {warning}")
    statuses = [found.status for found in report.tasks]
    if as_json:
        say_json(report)
    else:
        rows = [
            [t.id, "FAIL" if t.problems else "ok", *([str(v.vote) for v in t.votes] or ["-", "-"]), t.status]
            for t in report.tasks
        ]
        say(table(["task", "validator", *report.models, "result"], rows) + "\n")
        for found in report.tasks:
            against = [f"{v.model} ({v.vote}): {v.reason}" for v in found.votes if v.vote != "fair"]
            for line in (*found.problems, *against):
                say(f"{found.id}: {line}")
        resume = " Run the command again to resume the abstentions." if "incomplete" in statuses else ""
        say(
            f"{statuses.count('passed')} of {len(statuses)} tasks pass. The votes are model-labelled.{resume}"
        )
    raise typer.Exit(3 if "incomplete" in statuses else 1 if "failed" in statuses else 0)
