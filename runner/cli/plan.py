"""The commands that come before a run: init, doctor, power and prereg."""

from pathlib import Path
from typing import Annotated

import typer

from harness.console import (
    AsJson,
    SandboxOption,
    VaultOption,
    new_app,
    option,
    progress,
    say,
    say_json,
    table,
    warn,
)
from harness.errors import InputError
from runner.cli.run import BaseUrlOption, ConfigOption, ModelOption

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="The experiment's file.")]
prereg = new_app("Freeze an experiment before it runs, and check it.")


def init(file: FileArgument = Path("runner.toml")) -> None:
    """Write a commented experiment file.

    \b
    Example:
      runner init
    """
    if file.exists():
        raise InputError(f"{file} exists, and was left as it is. Name another file.")
    file.write_bytes((Path(__file__).parent.parent / "plan/template.toml").read_bytes())
    say(f"Wrote {file}. Name your model in it, then try `runner doctor` and `runner eval`.")


def doctor(
    arm: Annotated[
        list[str] | None, option("What to run", "Also try this arm on a toy task.", metavar="NAME")
    ] = None,
    config: ConfigOption = None,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    sandbox: SandboxOption = None,
    vault: VaultOption = None,
    as_json: AsJson = False,
) -> None:
    """Check the sandbox, the vault and the model. It makes one short request, and says how to mend each.

    \b
    Examples:
      runner doctor --model deepseek/NAME
      runner doctor --arm mine
    """
    from runner.doctor import examine
    from runner.plan.config import Options

    checks = examine(
        Options(
            config=config, arms=tuple(arm or ()), model=model, base_url=base_url, sandbox=sandbox, vault=vault
        )
    )
    healthy = all(check.ok is not False for check in checks)
    if as_json:
        say_json({"ok": healthy, "checks": checks})
    else:
        for check in checks:
            say(f"{ {True: 'ok  ', False: 'FAIL', None: 'skip'}[check.ok] }  {check.name}: {check.detail}")
    raise typer.Exit(0 if healthy else 1)


def power(
    run: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="A pilot run to take the figures from.")
    ] = None,
    difference: Annotated[float | None, typer.Option(help="The true difference, as a fraction.")] = None,
    tasks: Annotated[
        int | None, typer.Option(min=1, help="Ask instead what this many tasks can show.")
    ] = None,
    disagreement: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The share of tasks on which the arms differ. Default: 0.3."),
    ] = None,
    chance: Annotated[
        float, typer.Option("--power", min=0.5, max=0.999, help="The chance of showing it.")
    ] = 0.8,
    as_json: AsJson = False,
) -> None:
    """Say how many tasks a difference needs. With --tasks, say what difference they can show.

    \b
    Examples:
      runner power --difference 0.1
      runner power latest --tasks 100
    """
    import runner
    from runner.results.across import pilot
    from runner.stats.power import smallest_difference, tasks_needed

    psi, seen, repeats = pilot(runner.read(run)) if run else (0.3, None, 1)
    psi = psi if disagreement is None else disagreement
    if difference is None and not tasks:
        difference = seen or None
    needed = None if difference is None else tasks_needed(difference, psi, chance, repeats)
    sizes = [tasks] if tasks else [] if needed else [12, 30, 100, 500]
    smallest = {size: smallest_difference(size, psi, chance, repeats) for size in sizes}
    if as_json:
        return say_json(
            {
                "disagreement": psi,
                "power": chance,
                "difference": difference,
                "tasks": needed,
                "smallest": smallest,
            }
        )
    repeated = ", at the pilot's repeats" * (repeats > 1)
    say(f"With a disagreement of {psi:.3g} and {chance:.0%} power{repeated}:")
    if needed and difference:
        say(f"a difference of {difference * 100:.3g} points needs {needed} tasks.")
    if smallest:
        rows = [
            [size, "none" if found is None else f"{found * 100:.0f} points"]
            for size, found in smallest.items()
        ]
        say(table(["tasks", "smallest difference"], rows))


@prereg.command()
def lock(
    file: FileArgument = Path("runner.toml"),
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    sandbox: SandboxOption = None,
    vault: VaultOption = None,
    as_json: AsJson = False,
) -> None:
    """Freeze the plan in FILE's .lock. The vault's ledger witnesses it.

    \b
    Example:
      runner prereg lock runner.toml
    """
    _prereg(file, True, as_json, model=model, base_url=base_url, sandbox=sandbox, vault=vault)


@prereg.command()
def check(
    file: FileArgument = Path("runner.toml"),
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    sandbox: SandboxOption = None,
    vault: VaultOption = None,
    as_json: AsJson = False,
) -> None:
    """Check the plan against its lock. Exits 4, and shows what differs, if they do not match.

    \b
    Example:
      runner prereg check runner.toml
    """
    _prereg(file, False, as_json, model=model, base_url=base_url, sandbox=sandbox, vault=vault)


def _prereg(file: Path, write: bool, as_json: bool, **options: str | None) -> None:
    from runner.plan.prereg import preregister

    with progress("validating") as advance:
        found = preregister(file, None, write, advance, **options)
    for caution in found.warnings:
        warn(f"warning: {caution}")
    if as_json:
        return say_json(found)
    say(f"{found.id} {'is locked in' if found.new else 'matches'} {found.file}: {found.hash}")
    if found.amendment:
        changes = found.amended[-1].changes if found.amended else ()
        say("\n  ".join([f"This is amendment {found.amendment}.", *changes]))
    for name, version in found.sets.items():
        say(f"Task set: {version or f'{name} does not exist yet. The plan binds to its first version.'}")
