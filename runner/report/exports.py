"""A run for other programs: its cells as CSV, and its patches as SWE-bench predictions."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path

from harness import patches
from harness.console import plain
from harness.events import Usage
from runner.report import output
from runner.results.arms import group
from runner.results.metrics import Metrics
from runner.results.result import CellResult, Result
from runner.store import RunFolder

_FIELDS = (
    *("arm", "task", "repeat", "family", "status", "reason", "original_status", "tag"),
    *("stop", "calls", "seconds", "waited", "cost"),
)


def cells_csv(result: Result) -> Iterator[str]:
    """One row for each cell. What is unknown is empty, and never 0."""
    yield _line(
        [
            "run",
            *_FIELDS,
            "marks",
            "cards",
            *(f"{n}_tokens" for n in Usage.model_fields),
            *Metrics.model_fields,
        ]
    )
    for cell in result.cells:
        unknown = () if cell.attempted else ("stop", "calls", "seconds", "waited")
        yield _line(
            [
                result.run,
                *(None if name in unknown else getattr(cell, name) for name in _FIELDS),
                "; ".join(result.arms[cell.arm].marks),
                "; ".join(cell.cards),
                *(getattr(cell.usage, name, None) for name in Usage.model_fields),
                *(getattr(cell.metrics, name, None) for name in Metrics.model_fields),
            ]
        )


def _line(values: list[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([spreadsheet_text(v) if isinstance(v, str) else v for v in values])
    return line.getvalue()


def spreadsheet_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from reading a formula."""
    text = plain(text)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text


def write_predictions(folder: RunFolder, result: Result, out: Path) -> None:
    """ARM-REPEAT.jsonl, since the format has no field for a repeat."""
    made: dict[tuple[str, str], str] = {}

    def lines(cells: list[CellResult]) -> Iterator[str]:
        for cell in cells:
            # A void is left out: an empty patch would be scored as a wrong answer.
            if attempt := folder.cell(cell.cell).attempt:
                if (key := (cell.task, attempt.tree)) not in made:
                    repo = folder.task(cell.task).repo
                    made[key] = patches.diff(repo, attempt.final(repo)).decode(errors="surrogateescape")
                row = {"instance_id": cell.task, "model_name_or_path": cell.arm, "model_patch": made[key]}
                yield json.dumps(row) + "\n"

    for name, cells in group(result.cells, lambda cell: f"{cell.arm}-{cell.repeat}").items():
        output.write(out / f"{name}.jsonl", lines(cells))
