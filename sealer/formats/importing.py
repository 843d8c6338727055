"""What importers share: generated wrong fixes, validation, and a result that a second run completes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from harness.console import Advance
from harness.errors import CheckError, InputError, ProviderError
from harness.records import Record, load_toml
from harness.sandbox import SandboxSpec
from harness.sandbox.box import CORES
from harness.syntax import changed_functions, parse_python
from harness.tree import Changes, File, Tree
from sealer.authoring.chat import Chat, in_parallel
from sealer.authoring.edit import revised
from sealer.authoring.shelf import FolderShelf
from sealer.grading.rubric import Rubric
from sealer.mutants import Trial, hunks, mutants
from sealer.source import REFERENCE, Source, TaskSettings
from sealer.validate import validate

TRIES = 8
"""Of each kind of wrong fix. The first that serves is taken."""


class Imported(Record):
    id: str
    source: str
    status: Literal["imported", "exists", "skipped", "void"]
    """`void`: the model that writes the issue gave none."""
    reason: str = ""
    wrong_fixes: int = 0


class Candidate(NamedTuple):
    id: str
    source: str
    make: Callable[[], Source]
    """Raises CheckError or InputError, with the reason, if there is no valid task to make."""


def import_all(
    shelf: FolderShelf, candidates: Sequence[Candidate], advance: Advance | None, chats: Iterable[Chat] = ()
) -> list[Imported]:
    def one(candidate: Candidate) -> Imported:
        folder, known = shelf.folder / candidate.id, {"id": candidate.id, "source": candidate.source}
        try:
            if not shelf.holds(candidate.id):
                source = candidate.make()
                shelf.add(source)
                return Imported(**known, status="imported", wrong_fixes=len(source.named("wrong")))
            if load_toml(folder / "task.toml", TaskSettings).source == candidate.source:
                return Imported(**known, status="exists")
            return Imported(**known, status="skipped", reason=f"{folder} holds another task")
        except (CheckError, InputError) as error:
            return Imported(**known, status="skipped", reason=str(error))
        except ProviderError as error:
            return Imported(**known, status="void", reason=str(error))

    return in_parallel(one, candidates, 2 * CORES, advance, chats)


def finish(spec: SandboxSpec, source: Source, rubric: Rubric) -> Source:
    """The task with its generated wrong fixes. Raises CheckError if it is not valid."""
    source = revised(source, fixes=source.fixes | _wrong_fixes(spec, source, rubric))
    while problems := validate(spec, source).problems:
        blamed = [name for name in source.named("wrong") if f"`{name}`" in problems[0]]
        if not blamed:
            raise CheckError(problems[0])
        source = revised(
            source, fixes={name: fix for name, fix in source.fixes.items() if name not in blamed}
        )
    return source


def _wrong_fixes(spec: SandboxSpec, source: Source, rubric: Rubric) -> dict[str, Changes]:
    """A part of the reference fix and a mutant of it, that pass the visible tests and fail a hidden one."""
    visible, hidden = (Trial(spec, source, rubric, hidden) for hidden in (False, True))
    found: list[Tree] = []
    for kind in (_partial_fixes(source), _nearest_mutants(source)):
        taken = [source.repo, source.fixed(), *found]
        new = (tree for tree in kind if all(_behaves_otherwise(other, tree) for other in taken))
        wrong = (t for t in islice(new, TRIES) if visible(t) == "passes" and hidden(t) == "fails")
        found += islice(wrong, 1)
    return {f"wrong-generated-{n}": source.repo.changes_to(tree) for n, tree in enumerate(found, 1)}


def _behaves_otherwise(one: Tree, other: Tree) -> bool:
    return any(".py::" in name for name in changed_functions(one, other))


def _partial_fixes(source: Source) -> Iterator[Tree]:
    """The reference fix less one of its hunks."""
    for path, after in source.fixes[REFERENCE].items():
        if path.endswith(".py") and after and (before := source.repo.get(path)):
            old, new = before.data.splitlines(keepends=True), after.data.splitlines(keepends=True)
            for was, now in hunks(before, after):
                lines = [*new[: now.start], *old[was.start : was.stop], *new[now.stop :]]
                if parse_python(file := File(b"".join(lines), after.mode)):
                    yield source.fixed().changed({path: file})


def _nearest_mutants(source: Source) -> list[Tree]:
    """Nearest to the lines of the fix first, because the visible tests know least about those."""
    written = {
        path: [n for _, now in hunks(source.repo.get(path), file) for n in now or [now.start]]
        for path, file in source.fixes[REFERENCE].items()
        if file and path.endswith(".py")
    }
    near = sorted(
        mutants(source), key=lambda m: min((abs(n + 1 - m.line) for n in written[m.path]), default=0)
    )
    return [mutant.tree for mutant in near]
