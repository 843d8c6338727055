"""The commands of a vault's owner: seal, serve, authorize, sets, ledger and show."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from harness.console import AsJson, SandboxOption, VaultOption, plain, progress, say, say_json, table, warn
from harness.errors import InputError
from sealer.cli.check import LocalOption, SetArgument, describe_grading


def seal(
    taskset: SetArgument,
    vault: VaultOption = None,
    reason: Annotated[str, typer.Option(help="Why this version exists. Default: which tasks changed.")] = "",
    sandbox: SandboxOption = None,
    as_json: AsJson = False,
) -> None:
    """Store a set as a version that never changes. It is validated first, where it will be graded.

    \b
    Examples:
      sealer seal holdout/
      sealer seal holdout/ --vault ssh://owner@sealed.example --reason "test_dates was too strict"
    """
    from harness.records import parse, several
    from sealer.source import find, load_set
    from sealer.vault import open_vault
    from sealer.vault.local import LocalVault
    from sealer.vault.seal import Seal, seal

    folder = find(taskset)
    request = parse(Seal, {"taskset": load_set(folder), "reason": reason}, "sealer seal")
    with closing(open_vault(vault, sandbox, owner=True)) as opened:
        if isinstance(opened, LocalVault):
            with progress("validating") as advance:
                sealed = seal(opened.store, request, sandbox, advance, folder)
        else:
            warn(f"Validating on {opened.place}.")
            sealed = opened.ask(request)
    if as_json:
        return say_json(sealed)
    for warning in sealed.warnings:
        warn(f"warning: {warning}")
    found = sealed.set
    verb = "Sealed" if sealed.new else "Already sealed as"
    say(
        f"{verb} {found.ref} in {opened.place}: {several(len(found.tasks), 'task')}, "
        f"Python {found.runtime.python}, digest {found.digest[:12]} ({found.reason})."
    )


def serve(
    vault: LocalOption = None,
    sandbox: SandboxOption = None,
    owner: Annotated[bool, typer.Option("--owner", hidden=True)] = False,
) -> None:
    """Answer a runner on stdin and stdout. This is the forced command of the runner's SSH key.

    \b
    Example:
      sealer serve --vault /srv/vault
    """
    from sealer.vault import local_vault
    from sealer.vault.worker import serve

    serve(local_vault(vault, sandbox), owner)


def authorize(
    key: Annotated[Path, typer.Argument(metavar="KEY.pub", help="The runner's public key.")],
    vault: LocalOption = None,
    sandbox: SandboxOption = None,
) -> None:
    """Print the authorized_keys line for a runner's key. It may ask for verdicts, and nothing else.

    \b
    Example:
      sealer authorize runner.pub >> ~/.ssh/authorized_keys
    """
    from sealer.vault import local_vault
    from sealer.vault.authorize import authorized_line

    file, sealer = Path.home() / ".ssh/authorized_keys", Path(sys.argv[0]).absolute()
    say(authorized_line(key, file, sealer, local_vault(vault).place, sandbox))


def sets(vault: VaultOption = None, as_json: AsJson = False) -> None:
    """List the versions that a vault holds.

    \b
    Example:
      sealer sets --vault ssh://bench@sealed.example
    """
    from sealer.vault import existing, open_vault
    from sealer.vault.protocol import ListSets

    with closing(open_vault(existing(vault))) as opened:
        found = opened.ask(ListSets())
    rows = [
        [s.ref, len(s.tasks), s.digest[:12], s.runtime.python, s.stamp.time, s.reason] for s in found.sets
    ]
    say_json(found) if as_json else say(table(["set", "tasks", "digest", "Python", "sealed", "reason"], rows))


def ledger(vault: LocalOption = None, as_json: AsJson = False) -> None:
    """Print the ledger, and check its chain of hashes. Exits 4 if it was edited.

    \b
    Example:
      sealer ledger --vault /srv/vault
    """
    from pydantic_core import from_json

    from sealer.vault import existing, local_vault
    from sealer.vault.ledger import summary

    book = local_vault(existing(vault)).store.ledger
    with book.current():
        count, end = len(book), book.last_hash.decode()
    # Line by line: a ledger can be far larger than anything else that a command prints.
    if as_json:
        print(f'{{"intact": true, "hash": "{end}", "entries": [')
        for number, line in enumerate(book.lines(), 1):
            print(line.decode().rstrip() + "," * (number < count))
        return say("]}")
    row = f"{{:<{max(len(str(count)), 5)}}}  {{:<20}}  {{:<7}}  {{}}".format
    print(row("entry", "time", "kind", "what"))
    for entry in map(from_json, book.lines()):
        print(row(entry["entry"], entry["time"], entry["kind"], plain(summary(entry))))
    say(f"The chain of {count} entries is intact." + (f" It ends in {end}." if count else ""))


def show(
    what: Annotated[str, typer.Argument(metavar="RUN|ENTRY", help="A run's id, or a ledger entry's number.")],
    cell: Annotated[
        str, typer.Argument(metavar="[CELL]", help="ARM/TASK/REPEAT, or any of those parts.")
    ] = "",
    vault: LocalOption = None,
    as_json: AsJson = False,
) -> None:
    """Show which tests failed in a grading, and why. This runs where the vault is.

    \b
    Example:
      sealer show 20270102-101500-3fa9c1 seat/slug-links
    """
    from sealer.vault import existing, local_vault

    found = local_vault(existing(vault)).store.gradings(what, cell)
    if not found:
        asked = f"{what} {cell}".strip()
        raise InputError(
            f"The ledger has no grading for `{asked}`. `sealer ledger` lists them. "
            "A run goes by the `id` in its run.json, on the host that graded it."
        )
    if as_json:
        return say_json([{"entry": entry["entry"], "cell": entry["cell"], **vars(g)} for entry, g in found])
    for entry, grading in found:
        say(f"{entry['cell']} (entry {entry['entry']}, {entry['set']}): {describe_grading(grading, True)}")
