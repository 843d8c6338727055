"""Make a set from other sets: drop tasks, add tasks, or split one into tune and holdout halves."""

from collections.abc import Sequence
from pathlib import Path

from harness.errors import InputError
from harness.records import Record, digest, parse
from sealer.authoring.shelf import check_new, new_folder, set_name
from sealer.source import SetSettings, Source, TaskSet, locate, to_toml, write_task
from sealer.vault import local_vault, whole_set
from sealer.vault.seal import Advance, Seal, seal

HALVES = ("tune", "holdout")


class Derived(Record):
    set: str
    """A folder, or a sealed version."""
    tasks: tuple[str, ...]


def pick(name: str, vault: str | None, unseal: bool) -> TaskSet:
    """`SET`, or one task as `SET:ID`. Without `unseal`, a sealed set is refused."""
    whole, colon, id = (name, "", "") if locate(name) else name.rpartition(":")
    name = whole if colon else name
    taskset, _ = whole_set(name, vault, [id] if colon else None)
    if not (unseal or locate(name)):
        raise InputError(
            f"{name} is sealed, and a folder would expose what it hides. Use --into NAME to stay in the "
            "vault, or take the tasks out with `sealer derive SET --out DIR --unseal`."
        )
    return taskset


def combine(base: TaskSet, drop: Sequence[str] = (), add: Sequence[TaskSet] = ()) -> TaskSet:
    """Tasks are dropped first, so an added task can take the place of one with its id."""
    dropped = {base.source(id).id for id in drop}
    sources = {source.id.casefold(): source for source in base.sources if source.id not in dropped}
    for other in add:
        if other.settings.image != base.settings.image:
            raise InputError(f"{other.settings.name} and {base.settings.name} need different images.")
        for source in other.sources:
            if sources.setdefault(source.id.casefold(), source).digest != source.digest:
                raise InputError(f"Two different tasks are named {source.id}. Drop one with --drop.")
    if not sources:
        raise InputError("No task is left. Drop fewer.")
    requirements = dict.fromkeys(line for part in (base, *add) for line in part.settings.requirements)
    settings = base.settings.model_copy(update={"requirements": tuple(requirements)})
    return TaskSet(settings=settings, sources=tuple(sorted(sources.values(), key=lambda source: source.id)))


def halves(sources: Sequence[Source]) -> tuple[list[Source], list[Source]]:
    """Deal the tasks out in turn, family by family, in the order of their ids' hashes."""
    if len(sources) < 2:
        raise InputError("One task cannot be split.")
    dealt = sorted(sources, key=lambda source: (source.settings.family, digest(source.id)))
    return dealt[0::2], dealt[1::2]


def to_folder(taskset: TaskSet, out: Path, split: bool = False) -> list[Derived]:
    """With `split`, the halves go beside each other as OUT-tune and OUT-holdout."""
    for source in taskset.sources:
        for name, why in source.unusable.items():
            raise InputError(f"{source.id}: the fix `{name}` does not apply ({why}). Mend it first.")
    parts = {
        Path(f"{out.resolve() if out.name in ('', '..') else out}{suffix}"): sources
        for suffix, sources in _parts(taskset, split).items()
    }
    for folder in parts:
        check_new(folder)
    for folder, sources in parts.items():
        with new_folder(folder) as partial:
            (partial / "taskset.toml").write_bytes(to_toml(_settings(taskset, set_name(folder))).encode())
            for source in sources:
                write_task(source, partial / source.id)
    return [Derived(set=str(folder), tasks=_ids(sources)) for folder, sources in parts.items()]


def to_vault(
    taskset: TaskSet,
    name: str,
    split: bool = False,
    place: str | None = None,
    sandbox: str | None = None,
    advance: Advance | None = None,
) -> list[Derived]:
    """A name that the vault holds already gets a new version."""
    store, made = local_vault(place).store, []
    for suffix, sources in _parts(taskset, split).items():
        part = TaskSet(settings=_settings(taskset, name + suffix), sources=tuple(sources))
        made.append(
            Derived(set=seal(store, Seal(taskset=part), sandbox, advance).set.ref, tasks=_ids(sources))
        )
    return made


def _parts(taskset: TaskSet, split: bool) -> dict[str, list[Source]]:
    if not split:
        return {"": list(taskset.sources)}
    return {f"-{half}": sources for half, sources in zip(HALVES, halves(taskset.sources), strict=True)}


def _settings(taskset: TaskSet, name: str) -> SetSettings:
    old = taskset.settings
    fresh = {} if name == old.name else {"name": name, "description": f"Derived from {old.name}."}
    return parse(SetSettings, old.model_dump() | fresh, "the new set")


def _ids(sources: Sequence[Source]) -> tuple[str, ...]:
    return tuple(sorted(source.id for source in sources))
