"""Import bug-fix commits: the parent is the repo, the commit's tests are hidden, and the rest is the fix."""

import math
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from harness import patches
from harness.console import Advance
from harness.errors import CheckError, InputError, ProviderError
from harness.models import ModelSpec
from harness.sandbox import SandboxSpec
from harness.syntax import changed_functions, looks_like_test
from harness.tree import Changes, File, Tree
from sealer.authoring import prompts
from sealer.authoring.chat import Chat, opening
from sealer.authoring.edit import revised
from sealer.authoring.shelf import FolderShelf, slug
from sealer.formats.history import History, is_range
from sealer.formats.importing import Candidate, Imported, finish, import_all
from sealer.formats.unbuilt import stand_ins
from sealer.grading.calibrate import calibrate
from sealer.grading.rubric import Rubric
from sealer.grading.testrun import TestRun, run_tests
from sealer.leaks import leaks
from sealer.source import MAX_TASKS, REFERENCE, Source, TaskSettings
from sealer.validate import sandbox_for

FIRST_RUN_SECONDS = 300

_DIFF_CHARACTERS = 60_000
_TRAILER = re.compile(r"^([\w-]+-by|cc|change-id): .*\n?", re.IGNORECASE | re.MULTILINE)
_TEST_SUPPORT = re.compile(r"(testing|specs?|tests?[_-][^/]*|[^/]*[_-]tests?)/", re.IGNORECASE)


def import_commits(
    repo: Path,
    revisions: Sequence[str],
    out: Path,
    requirements: tuple[str, ...] = (),
    model: ModelSpec | None = None,
    sandbox: str | None = None,
    advance: Advance | None = None,
) -> tuple[list[Imported], set[str]]:
    """The result for each commit, and the ids of those that were named and not found in a range."""
    history, shelf = History(repo), FolderShelf(out, requirements)
    found = {revision: history.commits(revision) for revision in revisions}
    name = slug(history.name)[:60] or "commit"
    ids = {sha: f"{name}-{sha[:10]}" for shas in found.values() for sha in shas}
    if not 0 < len(ids) <= MAX_TASKS:
        raise InputError(
            f"That is {len(ids):,} commits, and an import takes 1 to {MAX_TASKS:,}. A range is OLD..NEW."
        )
    chat = Chat(model) if model else None
    spec = sandbox_for(shelf.settings, sandbox, out, repo)
    candidates = [
        Candidate(id, history.cite(sha), partial(_task, spec, history, chat, id, sha))
        for sha, id in ids.items()
    ]
    named = {ids[shas[0]] for revision, shas in found.items() if not is_range(revision)}
    return import_all(shelf, candidates, advance, filter(None, [chat])), named


def _task(spec: SandboxSpec, history: History, chat: Chat | None, id: str, sha: str) -> Source:
    source, message = _split(history, id, sha)
    source, rubric = _settle(spec, source)
    drafts = (revised(source, issue=text) for text in (message, message.partition("\n")[0]) if text)
    source = next((draft for draft in drafts if not any(leaks(draft, rubric.files, {}))), source)
    source = finish(spec, source, rubric)
    return _with_issue(chat, source, rubric, message) if chat else source


def _is_test(path: str) -> bool:
    return looks_like_test(path) or bool(_TEST_SUPPORT.match(path))


def _split(history: History, id: str, sha: str) -> tuple[Source, str]:
    commit = history.commit(sha)
    if commit.parent is None:
        raise CheckError("it has no parent")
    try:
        old = history.entries(commit.parent)
    except InputError as error:
        raise CheckError(f"its parent cannot be read, as in a shallow clone. {error}") from None
    new = history.entries(sha)
    changed = [path for path in old | new if old.get(path) != new.get(path)]
    if not any(_is_test(path) and path in new for path in changed):
        raise CheckError("it adds or changes no test")
    if not any(path.endswith(".py") and not _is_test(path) for path in changed):
        raise CheckError("it changes no Python code but tests")
    repo = history.tree(old)
    changes = repo.changes_to(history.tree(new))
    repo = repo.changed(stand_ins(repo))
    fix = {path: file for path, file in changes.items() if not _is_test(path)}
    deleted = [path for path, file in changes.items() if path not in fix and not file]
    # A changelog's entry is a part of the fix, but touching it is not finding the cause.
    touched = changed_functions(repo, repo.changed(fix))
    cause = [name for name in touched if ".py::" in name]
    settings = TaskSettings(
        family="imported",
        source=history.cite(sha),
        draft=True,
        timeout=FIRST_RUN_SECONDS,
        ignore=tuple(path for path in deleted if path.endswith(".py")),
        root_cause=tuple(cause) if cause != touched else (),
    )
    hidden = Tree().changed({path: file for path, file in changes.items() if path not in fix})
    issue = "There is a bug in this repo. Find it and fix it."
    source = Source(id=id, settings=settings, issue=issue, repo=repo, hidden=hidden, fixes={REFERENCE: fix})
    return source, _TRAILER.sub("", "\n".join(commit.message.splitlines())).strip()[:20_000].strip()


def _settle(spec: SandboxSpec, source: Source) -> tuple[Source, Rubric]:
    """Run the tests after and before the fix, to set the time limit and to ignore those that always fail."""
    calibration = calibrate(spec, source)
    after, rubric = calibration.reference, calibration.rubric
    fix = source.fixes[REFERENCE]
    if tests := {path: file for path, file in fix.items() if rubric.protects(path)}:  # as doctests in docs/
        rest = {path: file for path, file in fix.items() if path not in tests}
        return _settle(spec, revised(source, hidden=source.hidden.changed(tests), fixes={REFERENCE: rest}))
    if not rubric.hidden:
        if dependants := _dependants(spec, source, rubric):
            return _settle(spec, revised(source, hidden=source.hidden.changed(dependants)))
        raise CheckError(f"no test in the files that it changes passes with the fix{_missing(source, after)}")
    usual = TaskSettings.model_fields["timeout"].default
    needed = 5 * max(after.time_used, calibration.seconds)
    source = revised(source, {"timeout": max(math.ceil(needed / usual), 1) * usual})
    failing = after.failed
    files = rubric.files if failing else tuple(path for path in rubric.files if path in source.hidden)
    files += tuple(path for path in after.errors if path in source.repo and path not in files)
    before = run_tests(spec, source, source.repo.changed(source.hidden), files, rubric.config)
    passed = {id for id, test in before.tests.items() if test.passed}
    if rubric.hidden <= passed:
        raise CheckError(
            f"none of its tests fails before the fix and passes after it{_missing(source, after)}"
        )
    for id in failing:
        if id in passed or any(other.startswith(id + "::") for other in passed):
            raise CheckError(f"it breaks the test {id}")
    return revised(source, {"ignore": (*source.settings.ignore, *failing)}), rubric


def _dependants(spec: SandboxSpec, source: Source, rubric: Rubric) -> Changes:
    """For a commit that adds its cases to a mixin or a data file: the test files that those make fail.

    Grading knows a hidden test by its file. Each copy is marked, because a plain one counts as a leak.
    """
    files = tuple(path for path in rubric.files if path.endswith(".py") and _is_test(path))
    if not files:
        return {}
    old, new = (
        run_tests(spec, source, tree, files, rubric.config).failed
        for tree in (source.repo, source.repo.changed(source.hidden))
    )
    mark = b"\n# These tests take their cases from another hidden file.\n"
    paths = {id.partition("::")[0] for id in new if id in rubric.required and id not in old}
    return {path: File(source.repo[path].data + mark) for path in paths if path in source.repo}


def _missing(source: Source, run: TestRun) -> str:
    said = "\n".join(
        [*run.errors.values(), *(test.message for test in run.tests.values()), run.outcome.output]
    )
    if module := re.search(r"No module named '((\w+)[\w.]*)'", said):
        # Installing the library itself would hand the agent a release that may hold the fix.
        if module[1] != module[2] and any(f"/{module[2]}/" in f"/{path}" for path in source.repo):
            return f": its own module {module[1]} is not in git, and an import runs no build."
        return f": there is no module {module[1]}. Name the package that has it with --requirement."
    if run.outcome.limit:
        return f": the run was ended ({run.outcome.limit})"
    if option := re.search(r"unrecognized arguments: (\S+)", said):
        return f": pytest has no option {option[1]}. Name the plugin that adds it with --requirement."
    return ""


def _with_issue(chat: Chat, source: Source, rubric: Rubric, message: str) -> Source:
    tests, code = (
        patches.diff(source.repo, tree).decode(errors="replace")[:_DIFF_CHARACTERS]
        for tree in (source.repo.changed(source.hidden), source.fixed())
    )
    reply = chat.ask(opening(prompts.ISSUE, f"Message:\n{message}\n\nTests:\n{tests}\nChange:\n{code}"))
    issue = "\n".join(reply.message.text[:20_000].splitlines()).lstrip("\ufeff").strip()
    written = revised(source, {"author": chat.spec.name}, issue=issue)
    if reply.end != "done" or not issue:
        raise ProviderError(f"{chat.spec.name} wrote no whole issue")
    if leak := next(leaks(written, rubric.files, {}), None):
        raise ProviderError(f"{chat.spec.name} gave the answer away: {leak}")
    return written
