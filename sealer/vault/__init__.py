"""Open a vault, local or over SSH, and find the version that `SET` stands for."""

import re
import shlex
from pathlib import Path

from harness.errors import InputError
from harness.files import home
from sealer.source import TaskSet, load_set, locate, nearby
from sealer.vault.local import LocalVault
from sealer.vault.protocol import ListSets, SetInfo, Vault
from sealer.vault.seal import Advance, adopt

# Such as ssh:/a@b, ssh//b, b:/vault or a@b. Taken for a folder, it would keep the hidden tests here.
LIKE_AN_ADDRESS = re.compile(r"[^/]*[:@]|ssh//", re.IGNORECASE)


def is_remote(place: str | None) -> bool:
    return bool(place and place.lower().startswith("ssh://"))


def open_vault(place: str | None = None, sandbox: str | None = None, owner: bool = False) -> Vault:
    """A sealed host chooses its own `sandbox`, unless its owner is asking."""
    if place and is_remote(place):
        from sealer.vault.ssh import SshVault

        return SshVault(place, owner, sandbox)
    return local_vault(place, sandbox)


def local_vault(place: str | None = None, sandbox: str | None = None) -> LocalVault:
    if is_remote(place):
        raise InputError("This command reads what is hidden, so it runs on the sealed host itself.")
    if place and LIKE_AN_ADDRESS.match(place):
        raise InputError(
            "A vault's address is ssh://USER@HOST:PORT/FOLDER. For a folder of that name, start with ./"
        )
    return LocalVault(Path(place) if place else home() / "vault", sandbox)


def existing(place: str | None) -> str | None:
    """For commands that only read. Opening a mistyped folder would make an empty vault, and vouch for it."""
    if place and not LIKE_AN_ADDRESS.match(place) and not Path(place, "vault.json").expanduser().exists():
        raise InputError(f"There is no vault at {place}. `sealer seal SET --vault {place}` makes one.")
    return place


def whole_set(name: str, place: str | None = None, only: list[str] | None = None) -> tuple[TaskSet, Path]:
    """A set with its hidden tests and fixes, from a folder or a local vault; and the folder it came from."""
    if folder := locate(name):
        return load_set(folder, only), folder
    vault = local_vault(existing(place))
    taskset = vault.store.taskset(resolve(vault, name).ref)
    sources = tuple(map(taskset.source, only)) if only else taskset.sources
    return TaskSet(settings=taskset.settings, sources=sources), vault.store.folder


def resolve(vault: Vault, name: str, advance: Advance | None = None) -> SetInfo:
    """A folder or a shipped set is sealed into a local vault as needed. A host must hold it already."""
    folder = locate(name)
    if folder is None:
        sets = vault.ask(ListSets())
        if found := sets.get(name):
            return found
        raise InputError(sets.missing(name, nearby()))
    if isinstance(vault, LocalVault):
        return adopt(vault.store, folder, vault.sandbox, advance)
    taskset, sets = load_set(folder), vault.ask(ListSets())
    if found := next((info for info in reversed(sets.sets) if info.digest == taskset.digest), None):
        return found
    other = sets.get(taskset.settings.name)
    raise InputError(
        f"{vault.place} does not hold the set in {folder}. Seal it there with the owner's login: "
        f"`{shlex.join(['sealer', 'seal', name, '--vault', vault.place])}` "
        "(add the vault's folder to the address, if it is not the default)."
        + (f" Or name the version that it does hold, {other.ref}." if other else "")
    )
