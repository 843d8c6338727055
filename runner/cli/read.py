"""The commands that show runs: report, show and history; and note."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from harness.console import AsJson, say, say_json, warn
from harness.errors import InputError
from runner.cli.run import RunArgument


def report(
    run: RunArgument = "latest",
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="The page, with transcripts.")] = None,
    markdown: Annotated[Path | None, typer.Option(metavar="FILE", help="For a pull request.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="One row for each cell.")] = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="DIR", help="SWE-bench predictions, for each arm and repeat.")
    ] = None,
    atif: Annotated[
        Path | None, typer.Option(metavar="DIR", help="An ATIF trajectory for each cell.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a run's result, and write it in other formats. A FILE of - is stdout. Exits 3 while voids remain.

    \b
    Examples:
      runner report latest --html report.html
      runner report latest --markdown - | gh pr comment --body-file -
    """
    from runner.report import output
    from runner.report.atif import write_trajectories
    from runner.report.exports import cells_csv, write_predictions
    from runner.report.markdown import markdown as as_markdown
    from runner.report.page import write_page
    from runner.report.terminal import result_text
    from runner.results.cache import remembered
    from runner.store import RunFolder

    output.check([file for file in (html, markdown, csv) if file], [d for d in (predictions, atif) if d])
    piped = output.STDOUT in (html, markdown, csv)
    if piped and as_json:
        raise InputError("--json takes stdout. Name a file in place of -.")
    folder = RunFolder.open(run)
    result = remembered(folder)
    writers: list[tuple[Path | None, Callable[[Path], None]]] = [
        (html, lambda path: write_page(folder, result, path)),
        (markdown, lambda path: output.write(path, as_markdown(result))),
        (csv, lambda path: output.write(path, cells_csv(result))),
        (predictions, lambda path: write_predictions(folder, result, path)),
        (atif, lambda path: write_trajectories(folder, result, path)),
    ]
    for path, write in writers:
        if path:
            write(path)
            if path != output.STDOUT:
                warn(f"Wrote {path}")
    if not piped:
        say_json(result) if as_json else say(result_text(result, details=True))
    raise typer.Exit(0 if result.complete else 3)


def show(
    run: RunArgument = "latest",
    cell: Annotated[
        str | None, typer.Argument(metavar="[ARM/TASK/REPEAT]", help="Default: list the cells.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a cell's transcript and final diff. It works on a run in progress.

    \b
    Example:
      runner show latest seat/slug-links/1
    """
    from runner.report import tables, terminal, transcript
    from runner.results.summarize import cell_results
    from runner.store import RunFolder

    folder = RunFolder.open(run)
    if cell:
        found = transcript.show(folder, cell)
        return say_json(found) if as_json else say(terminal.transcript_text(found))
    cells = cell_results(folder)
    say_json({"cells": cells}) if as_json else say(terminal.text(tables.cells(cells)))


def history(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]", help="The folder of runs.")] = Path("runs"),
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: FOLDER/history.html.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the runs in a folder, and write them as a page.

    \b
    Example:
      runner history runs
    """
    from runner.report import history, output
    from runner.report.page import write_history
    from runner.report.terminal import history_text

    found, page = history.history(folder), html or folder / "history.html"
    if page == output.STDOUT:
        return write_history(found, page)
    say_json(found) if as_json else say(history_text(found))
    write_history(found, page)
    warn(f"Wrote {page}")


def note(
    run: RunArgument,
    text: Annotated[str, typer.Argument(metavar="[LESSON]")] = "",
    baseline: Annotated[bool, typer.Option("--baseline", help="Make it its suite's baseline.")] = False,
    arm: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The baseline's arm. Default: the treatment, or the first."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add a dated lesson to a run, or mark it as the baseline.

    \b
    Examples:
      runner note latest "The card helps only where the issue misleads."
      runner note latest --baseline --arm seat
    """
    from runner.report import words
    from runner.report.history import add_note
    from runner.store import RunFolder

    found = add_note(RunFolder.open(run), text, baseline, arm)
    say_json(found) if as_json else say(words.note(found))
