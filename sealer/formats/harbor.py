"""Export a set as Harbor tasks (schema 1.4). Each holds its hidden tests, so it is no longer sealed."""

import json
import shlex
from pathlib import Path

import tomli_w

from harness.console import Advance
from harness.errors import CheckError, InputError
from harness.records import digest
from harness.sandbox import Runtime
from harness.tree import File, Tree
from sealer.authoring.shelf import check_new, new_folder, slug
from sealer.grading.rubric import Rubric
from sealer.source import REFERENCE, Source, TaskSet
from sealer.validate import sandbox_for, validate_set

AGENT_SECONDS = 600

_TEST = """#!/bin/sh
exec python3 -I "$(dirname "$0")/verify.py" "${1:-/repo}" "${2:-/logs/verifier}"
"""


def export_harbor(
    taskset: TaskSet, folder: Path, out: Path, sandbox: str | None = None, advance: Advance | None = None
) -> list[str]:
    """Returns the ids. The set is validated first, which tells the tests that are required."""
    check_new(out)
    spec = sandbox_for(taskset.settings, sandbox, folder)
    if spec.runtime.image and len(spec.runtime.image.split()) != 1:
        raise InputError(f"{spec.runtime.image!r} is not the name of an image. Mend `image` in taskset.toml.")
    reports = validate_set(spec, taskset, advance).tasks
    for report in reports:
        if not report.valid:
            raise CheckError(f"{report.id} is not valid, so nothing was exported: {report.problems[0]}")
    with new_folder(out) as partial:
        for source, report in zip(taskset.sources, reports, strict=True):
            assert report.rubric
            _write(partial / source.id, taskset.settings.name, source, report.rubric, spec.runtime)
    return [source.id for source in taskset.sources]


def _write(folder: Path, set_name: str, source: Source, rubric: Rubric, runtime: Runtime) -> None:
    seconds = 4 * source.settings.timeout
    config = source.hidden.get(rubric.config) or source.repo.get(rubric.config)
    order = {
        "files": rubric.files,
        "required": rubric.required,
        "protected": sorted(rubric.protected),
        "original": sorted(source.repo),
        "config": rubric.config,
        "config_text": config and config.data.decode(errors="surrogateescape"),
        "pythonpath": source.task.pythonpath,
        "seconds": seconds,
    }
    settings = {
        "schema_version": "1.4",
        "task": {"name": f"{_name(set_name)}/{_name(source.id)}"},
        "metadata": source.settings.model_dump(
            include={"family", "author", "source", "draft"}, exclude_defaults=True
        ),
        "agent": {"timeout_sec": AGENT_SECONDS},
        "verifier": {"timeout_sec": seconds + 60},
        "environment": {"network_mode": "no-network", "workdir": "/repo"},
    }
    fix = source.fixes[REFERENCE]
    doomed = " ".join(shlex.quote(f"./{path}") for path in fix)
    solve = f'#!/bin/sh\nset -e\nhere=$(cd "$(dirname "$0")" && pwd)\ncd "${{1:-/repo}}"\nrm -rf {doomed}\n'
    texts: dict[str, str | bytes] = {
        "task.toml": tomli_w.dumps(settings),
        "instruction.md": f"{source.issue}\n\nThe repo is in /repo.\n",
        "environment/Dockerfile": _dockerfile(source, runtime),
        "tests/order.json": json.dumps(order, indent=1),
        "tests/verify.py": Path(__file__).with_name("harbor_verify.py").read_bytes(),
    }
    scripts = {"tests/test.sh": _TEST, "solution/solve.sh": solve + 'cp -RP "$here/files/." .\n'}
    Tree({**Tree.of(texts), **{p: File(t.encode(), "exec") for p, t in scripts.items()}}).write(folder)
    source.repo.write(folder / "environment/repo")
    protected = Tree().changed({path: file for path, file in source.repo.items() if rubric.protects(path)})
    protected.changed(source.hidden).write(folder / "tests/files")
    Tree().changed(fix).write(folder / "solution/files")


def _name(name: str) -> str:
    """Harbor's names are ASCII. The hash keeps apart two names that would come to the same."""
    return name if name == slug(name) else f"{slug(name)}-{digest(name)[:8]}".lstrip("-")


def _dockerfile(source: Source, runtime: Runtime) -> str:
    path = ":".join([*(f"/repo/{folder}" for folder in source.task.pythonpath), "/repo"])
    install = ["python3", "-m", "pip", "install", "--no-cache-dir", "--only-binary=:all:"]
    quoted = json.dumps(path, ensure_ascii=False).replace("$", "\\$")
    return (
        f"FROM {runtime.image or f'python:{runtime.python}-slim'}\n"
        f"RUN {json.dumps([*install, f'pytest=={runtime.pytest}', *runtime.requirements])}\n"
        f"ENV PYTHONPATH={quoted} PYTHONHASHSEED=0 PYTHONDONTWRITEBYTECODE=1 TZ=UTC LANG=C.UTF-8\n"
        "COPY repo /repo\n"
        "WORKDIR /repo\n"
    )
