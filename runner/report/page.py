"""The HTML pages. Each is one file that asks nothing of the network, and runs no code but its own."""

import base64
import functools
import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from pydantic_core import to_json

from harness.console import plain
from harness.files import home
from runner.report import output, tables, words
from runner.report.transcript import Step, transcript
from runner.results.arms import group
from runner.results.result import CellResult, Result
from runner.store import RunFolder

if TYPE_CHECKING:
    from jinja2 import Environment

    from runner.report.history import History

_TEMPLATES = Path(__file__).with_name("templates")
_BUNDLE = 50
"""Cells whose transcripts are stored, held in memory and parsed together."""


class _Row(NamedTuple):
    task: str
    family: str
    arms: list[list[tuple[int, CellResult]]]
    """Each arm's cells, with their places in the result."""
    traits: str


def write_page(folder: RunFolder, result: Result, path: Path) -> None:
    widest = max((abs(limit or 0) for c in result.comparisons for limit in (c.low, c.high)), default=1)
    _write(
        path,
        "run.html",
        result=result,
        tasks=folder.run.set.tasks,
        rows=list(_rows(result)),
        reach=next(reach for reach in (0.1, 0.2, 0.5, 1) if widest <= reach),
        bundle=_BUNDLE,
        bundles=_bundles(folder, result),
    )


def write_history(history: "History", path: Path) -> None:
    reports = {
        entry.number: entry.folder / "report.html" for suite in history.suites for entry in suite.entries
    }
    links = {
        number: quote(os.fsencode(os.path.relpath(report.resolve(), path.resolve().parent)))
        for number, report in reports.items()
        if report.exists()
    }
    _write(path, "history.html", history=history, links=links)


def _write(path: Path, template: str, **values: object) -> None:
    output.write(path, _environment().get_template(template).generate(values))


@functools.cache
def _environment() -> "Environment":
    import jinja2

    cache, folder = None, home() / "cache/templates"
    with suppress(OSError):  # compiling the templates takes several times as long as a small report
        folder.mkdir(parents=True, exist_ok=True)
        cache = jinja2.FileSystemBytecodeCache(str(folder)) if os.access(folder, os.W_OK) else None
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        bytecode_cache=cache,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    style, script = (
        _TEMPLATES.joinpath(name).read_text(encoding="utf-8") for name in ("page.css", "cells.js")
    )
    policy = (
        f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    environment.globals |= {
        "words": words,
        "tables": tables,
        "style": style,
        "script": script,
        "policy": policy,
    }
    environment.filters["percent"] = lambda share: f"{share * 100:.2f}%"
    return environment


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _rows(result: Result) -> Iterator[_Row]:
    places = {cell.cell: place for place, cell in enumerate(result.cells)}
    for task, cells in group(result.cells, lambda cell: cell.task).items():
        by_arm = group(cells, lambda cell: cell.arm)
        scored = ([c.status == "solved" for c in own if c.status != "void"] for own in by_arm.values())
        differ = len({sum(own) / len(own) for own in scored if own}) > 1
        traits = sorted({cell.status for cell in cells}) + ["differ"] * differ
        arms = [[(places[cell.cell], cell) for cell in by_arm[name]] for name in result.arms]
        yield _Row(task, cells[0].family, arms, " ".join(traits))


def _bundles(folder: RunFolder, result: Result) -> Iterator[str]:
    """JSON that is safe inside a script element. Cells often read the same files, so they share texts."""
    for start in range(0, len(result.cells), _BUNDLE):
        texts: dict[str, int] = {}
        cells = [_cell(folder, cell, texts) for cell in result.cells[start : start + _BUNDLE]]
        yield to_json({"texts": list(map(plain, texts)), "cells": cells}).decode().replace("<", "\\u003c")


def _cell(folder: RunFolder, cell: CellResult, texts: dict[str, int]) -> dict[str, object]:
    def stored(*said: str) -> list[int]:
        return [texts.setdefault(text, len(texts)) for text in said]

    def steps(found: list[Step]) -> list[list[object]]:
        return [
            [s.at and round(s.at, 1), *stored(s.kind, s.label, s.subject, s.text, s.output, s.outcome)]
            for s in found
        ]

    told = transcript(folder, cell)
    return {
        "head": stored(str(cell.cell), words.status(cell), words.verdict(cell), *words.effort(cell)),
        "opening": steps(told.opening),
        "attempts": [[steps(a.steps), stored(a.title, a.diff, *a.notes)] for a in told.attempts],
    }
