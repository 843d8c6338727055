"""The report as one HTML file."""

from html import escape
from pathlib import Path

from harness.files import write_atomic
from runner.report.terminal import result_text
from runner.results.result import Result
from runner.store import RunFolder


def write_page(folder: RunFolder, result: Result, path: Path) -> None:
    write_atomic(path, f"<!doctype html><meta charset=utf-8><pre>{escape(result_text(result))}</pre>")
