"""Export a set's public halves, so that patches can be made elsewhere."""

import json
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from harness.task import Task
from sealer.authoring.shelf import check_new, new_folder
from sealer.source import load_set, locate
from sealer.vault import existing, is_remote, open_vault, resolve
from sealer.vault.protocol import FetchTask

INDEX = "tasks.jsonl"


def export_public(name: str, out: Path, vault: str | None = None) -> list[str]:
    """Returns the ids. A sealed set is read with the requests that a runner's key may make."""
    check_new(out)
    if (folder := locate(name)) and not is_remote(vault):
        taskset = load_set(folder)
        return _write((source.task for source in taskset.sources), taskset.settings.requirements, out)
    with closing(open_vault(existing(vault))) as opened:
        sealed = resolve(opened, name)
        tasks = (opened.ask(FetchTask(set=sealed.ref, task=id)) for id in sealed.tasks)
        return _write(tasks, sealed.runtime.requirements, out)


def _write(tasks: Iterable[Task], requirements: tuple[str, ...], out: Path) -> list[str]:
    rows = {}
    with new_folder(out) as folder:
        for task in tasks:
            task.repo.write(folder / task.id / "repo")
            (folder / task.id / "issue.md").write_bytes(f"{task.issue}\n".encode())
            rows[task.id] = {
                "instance_id": task.id,
                "problem_statement": task.issue,
                "path": f"{task.id}/repo",
                "pythonpath": task.pythonpath,
                "requirements": requirements,
            }
        (folder / INDEX).write_text("".join(json.dumps(row) + "\n" for row in rows.values()))
    return list(rows)
