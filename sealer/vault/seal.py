"""Seal a task set: validate it on this host, then store it as a version that never changes."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from harness.errors import CheckError
from harness.files import write_atomic
from harness.records import Record
from harness.sandbox import Runtime
from sealer.source import TaskSet, fingerprint, load_set
from sealer.validate import TaskReport, grouped_warnings, sandbox_for, validate_set
from sealer.vault.ledger import Entry
from sealer.vault.protocol import Line, Request, SetInfo, TaskInfo
from sealer.vault.store import SealedTask, Store, info

Advance = Callable[[int, int], None]


class Sealed(Record):
    set: SetInfo
    new: bool
    """False if the latest version was this set already."""
    warnings: tuple[str, ...] = ()


class Seal(Request[Sealed]):
    """Only a vault's owner may ask this."""

    answer = Sealed
    ask: Literal["seal"] = "seal"
    taskset: TaskSet
    reason: Line = ""


def seal(
    store: Store,
    request: Seal,
    sandbox: str | None,
    advance: Advance | None = None,
    folder: Path | None = None,
) -> Sealed:
    """Raises CheckError, and stores nothing, if a task is invalid."""
    taskset, settings = request.taskset, request.taskset.settings
    spec = sandbox_for(settings, sandbox, store.folder, *filter(None, [folder]))
    runtime = spec.runtime.model_dump(mode="json")
    # A task that this vault has validated on the same runtime is not validated again.
    known = {
        digest: entry["records"][id]
        for entry in store.seals()
        if entry["set"]["runtime"] == runtime
        for id, digest in entry["digests"].items()
    }
    # A digest does not cover a fix that could not be applied.
    fresh = tuple(source for source in taskset.sources if source.digest not in known or source.unusable)
    reports = validate_set(spec, TaskSet(settings=settings, sources=fresh), advance).tasks
    _insist(settings.name, reports)
    for source, report in zip(fresh, reports, strict=True):
        assert report.rubric
        known[source.digest] = store.put(
            SealedTask(source=source, rubric=report.rubric, warnings=report.warnings)
        )

    sources = sorted(taskset.sources, key=lambda source: source.id)
    digests = {source.id: source.digest for source in sources}
    with store.ledger.current():
        earlier = [entry for entry in store.ledger.entries["seal"] if entry["set"]["name"] == settings.name]
        if earlier and (earlier[-1]["set"]["digest"], earlier[-1]["set"]["runtime"]) == (
            taskset.digest,
            runtime,
        ):
            return Sealed(set=info(earlier[-1]), new=False)
        public = {
            source.id: TaskInfo(
                **{key: getattr(source.task, key) for key in TaskInfo.model_fields}
            ).model_dump()
            for source in sources
        }
        entry = store.ledger.append(
            "seal",
            set={
                **settings.model_dump(include={"name", "description", "suite"}),
                "version": len(earlier) + 1,
                "digest": taskset.digest,
                "runtime": runtime,
                "reason": request.reason or _what_changed(earlier, digests),
                "tasks": public,
            },
            settings=settings.model_dump(mode="json", exclude_defaults=True),
            digests=digests,
            records={id: known[digest] for id, digest in digests.items()},
        )
    return Sealed(set=info(entry), new=True, warnings=grouped_warnings(reports))


def adopt(store: Store, folder: Path, sandbox: str | None, advance: Advance | None = None) -> SetInfo:
    """The version that a folder holds now, sealing it first if this vault has not seen it."""
    memo = store.folder / "folders" / fingerprint(folder)
    here = Runtime.resolve()

    def version_of(digest: str) -> SetInfo | None:
        usable = (found for found in reversed(store.sets().sets) if found.runtime.matches(here))
        return next((found for found in usable if found.digest == digest), None)

    if memo.exists() and (found := version_of(memo.read_text())):
        return found
    taskset = load_set(folder)
    found = None if any(source.unusable for source in taskset.sources) else version_of(taskset.digest)
    found = found or seal(store, Seal(taskset=taskset), sandbox, advance, folder).set
    if fingerprint(folder) == memo.name:  # it was not edited meanwhile
        write_atomic(memo, found.digest)
    return found


def _insist(name: str, reports: tuple[TaskReport, ...]) -> None:
    if problems := [f"{report.id}: {problem}" for report in reports for problem in report.problems]:
        more = [f"... and {len(problems) - 10} more"] if len(problems) > 10 else []
        raise CheckError("\n  ".join([f"{name} is not valid, so it was not sealed:", *problems[:10], *more]))


def _what_changed(earlier: list[Entry], digests: dict[str, str]) -> str:
    if not earlier:
        return "first version"
    before = earlier[-1]["digests"]
    groups = {
        "edited": [id for id in digests if before.get(id, digests[id]) != digests[id]],
        "added": [id for id in digests if id not in before],
        "dropped": [id for id in before if id not in digests],
    }
    said = "; ".join(f"{verb} {', '.join(ids)}" for verb, ids in groups.items() if ids)
    return said[:1000] or "the settings or the runtime changed"
