"""Grade one submission from outside a run."""

import uuid
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from harness import patches
from harness.errors import CheckError, InfrastructureError, InputError
from harness.records import digest, parse
from harness.tree import Tree
from sealer.grading.calibrate import calibrate
from sealer.grading.grade import grade, refuse
from sealer.source import REFERENCE, load_set, locate
from sealer.validate import sandbox_for
from sealer.vault import is_remote, open_vault, resolve
from sealer.vault.protocol import FetchTask, Grade, OpenRun
from sealer.verdict import Grading, Verdict


def grade_submission(
    taskset: str, task: str, submission: Path, vault: str | None = None, sandbox: str | None = None
) -> Grading:
    """`submission` is a folder or a patch. Details come only from a set that is at hand as a folder."""
    if (folder := locate(taskset)) and not is_remote(vault):
        loaded = load_set(folder, [task])
        source, spec = loaded.sources[0], sandbox_for(loaded.settings, sandbox, folder)
        calibration = calibrate(spec, source) if source.fixes.get(REFERENCE) else None
        if not (calibration and calibration.rubric.hidden) or any(
            t.failed for t in calibration.reference.tests.values()
        ):
            raise CheckError(
                f"{task} is not a valid task. `sealer validate {taskset} --task {task}` says why."
            )
        return _on_tree(source.repo, submission, lambda tree: grade(spec, source, calibration.rubric, tree))

    with closing(open_vault(vault, sandbox)) as opened:
        ref, run = resolve(opened, taskset).ref, f"grade-{uuid.uuid4().hex[:12]}"
        repo = opened.ask(parse(FetchTask, {"set": ref, "task": task}, "TASK")).repo

        def ask(tree: Tree) -> Grading:
            opened.ask(OpenRun(run=run, set=ref, tasks=(task,), plan=digest(run)))
            request = Grade(run=run, cell=task, set=ref, task=task, changes=repo.changes_to(tree))
            return Grading(verdict=opened.ask(request).verdict)

        return _on_tree(repo, submission, ask)


def _on_tree(repo: Tree, submission: Path, judge: Callable[[Tree], Grading]) -> Grading:
    try:
        tree = Tree.read(submission) if submission.is_dir() else patches.apply(repo, submission.read_bytes())
    except InputError as error:
        return refuse(str(error) if submission.is_dir() else f"{submission} does not apply: {error}")
    try:
        return judge(tree)
    except InfrastructureError as error:
        return Grading(verdict=Verdict(status="void", reason="infrastructure"), output=str(error))
