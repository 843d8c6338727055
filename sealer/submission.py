"""Grade one submission from outside a run."""

import uuid
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from harness import patches
from harness.console import warn
from harness.errors import CheckError, InfrastructureError, InputError
from harness.records import digest, parse
from harness.tree import Tree
from sealer.grading.calibrate import calibrate
from sealer.grading.grade import grade, refuse
from sealer.source import REFERENCE, load_set, locate
from sealer.validate import sandbox_for
from sealer.vault import existing, is_remote, open_vault, resolve
from sealer.vault.protocol import FetchTask, Grade, OpenRun, Vault
from sealer.verdict import Grading, Verdict


def grade_submission(
    taskset: str, task: str, submission: Path, vault: str | None = None, sandbox: str | None = None
) -> Grading:
    """`submission` is a folder or a patch. Details come only from a set that is at hand as a folder."""
    if not submission.is_dir():
        patches.git_module()  # that git is missing is no fault of the patch
    try:
        if (folder := locate(taskset)) and not is_remote(vault):
            return _in_folder(folder, task, submission, sandbox)
        with closing(open_vault(existing(vault), sandbox)) as opened:
            return _in_vault(opened, resolve(opened, taskset).ref, task, submission)
    except InfrastructureError as error:
        return Grading(verdict=Verdict(status="void", reason="infrastructure"), output=str(error))


def _in_folder(folder: Path, task: str, submission: Path, sandbox: str | None) -> Grading:
    loaded = load_set(folder, [task])
    source, spec = loaded.sources[0], sandbox_for(loaded.settings, sandbox, folder)
    calibration = calibrate(spec, source) if source.fixes.get(REFERENCE) else None
    # A reference that stops halfway would leave the later tests out of the rubric.
    ended = calibration and calibration.reference.status in (0, 1) and not calibration.reference.failed
    if not (calibration and ended and calibration.rubric.hidden):
        raise CheckError(f"{task} is not a valid task. `sealer validate {folder} --task {task}` says why.")
    return _on_tree(source.repo, submission, lambda tree: grade(spec, source, calibration.rubric, tree))


def _in_vault(vault: Vault, ref: str, task: str, submission: Path) -> Grading:
    """A run of one cell, so that the ledger counts this use of the task."""
    run = f"grade-{uuid.uuid4().hex[:12]}"
    repo = vault.ask(parse(FetchTask, {"set": ref, "task": task}, "TASK")).repo

    def ask(tree: Tree) -> Grading:
        vault.ask(OpenRun(run=run, set=ref, tasks=(task,), plan=digest(run)))
        graded = vault.ask(Grade(run=run, cell=task, set=ref, task=task, changes=repo.changes_to(tree)))
        where = (
            f"The details stay in {vault.place}. Its owner sees them with `sealer show {graded.stamp.entry}`."
        )
        return Grading(verdict=graded.verdict, output="" if graded.verdict.status == "solved" else where)

    return _on_tree(repo, submission, ask)


def _on_tree(repo: Tree, submission: Path, judge: Callable[[Tree], Grading]) -> Grading:
    patch = None if submission.is_dir() else patches.read(submission)
    try:
        if patch is None:
            left_out: dict[str, str] = {}
            tree = Tree.read(submission, left_out)
            for path, why in left_out.items():
                if path != ".git":
                    warn(f"warning: left out {path}: {why}")
        else:
            tree = patches.apply(repo, patch)
    except InputError as error:
        return refuse(str(error) if patch is None else f"{submission} does not apply: {error}")
    return judge(tree)
