"""The commands that show tasks to models: author and review."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from harness.console import AsJson, SandboxOption, progress, say, say_json, table, warn
from harness.errors import InputError
from sealer.cli.check import LocalOption, SetArgument
from sealer.cli.edit import IntoOption, OutOption, one_place

if TYPE_CHECKING:
    from harness.models import ModelSpec

BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="Of a compatible server.")]
KeyEnv = Annotated[str | None, typer.Option(metavar="NAME", help="The variable that holds the key.")]
Jobs = Annotated[int, typer.Option(min=1, max=64, metavar="N", help="Tasks at a time.")]


def model_spec(name: str, base_url: str | None, key_env: str | None, params: str = "{}") -> "ModelSpec":
    from harness.models import ModelSpec
    from harness.records import parse

    try:
        given = {"name": name, "base_url": base_url or None, "key_env": key_env or None}
        return parse(ModelSpec, given | {"params": json.loads(params)}, "--model")
    except (ValueError, RecursionError):
        raise InputError("""--params is a JSON object, like '{"max_tokens": 32000}'.""") from None


def author(
    model: Annotated[str, typer.Option(metavar="PROVIDER/NAME")],
    family: Annotated[str, typer.Option(help="diagnosis, constraint, recovery, or your own with a brief.")],
    count: Annotated[
        int,
        typer.Option(
            "-n", min=1, metavar="N", help="Tasks of this family and model that the set should hold."
        ),
    ] = 1,
    out: OutOption = None,
    into: IntoOption = None,
    brief: Annotated[str, typer.Option(metavar="TEXT", help="What the tasks should be about.")] = "",
    harder_than: Annotated[str | None, typer.Option(metavar="SET:ID", help="A task to outdo.")] = None,
    rounds: Annotated[int, typer.Option(min=1, metavar="N", help="Replies for one task, at most.")] = 4,
    jobs: Jobs = 4,
    base_url: BaseUrl = None,
    key_env: KeyEnv = None,
    params: Annotated[str, typer.Option(metavar="JSON", help="Added to each request.")] = "{}",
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
    model: Annotated[
        list[str], typer.Option(metavar="PROVIDER/NAME", help="Twice, for two different models.")
    ],
    task: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this task; repeatable.")] = None,
    base_url: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Once for both, or once for each; '' is the default."),
    ] = None,
    key_env: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Likewise.")] = None,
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
