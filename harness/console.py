"""What both commands share: errors without tracebacks, JSON, and outside text that stays text."""

import atexit
import gc
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, Protocol

import typer
from typer.core import TyperCommand

from harness.errors import FixsealError

if TYPE_CHECKING:
    from pydantic import BaseModel

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def option(group: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=group, **settings)


SandboxOption = Annotated[
    str | None, option("Where", "Default: bubblewrap where it works.", metavar="bubblewrap|docker")
]
VaultOption = Annotated[
    str | None, option("Where", "Default: the local vault.", metavar="DIR|ssh://USER@HOST:PORT")
]


class _Grouped(TyperCommand):
    """Help with a heading for each group of options. typer's own needs rich, which is slow to import."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            other = (
                "Output" if parameter.name in ("as_json", "help") else f"{parameter.param_type_name.title()}s"
            )
            if record := parameter.get_help_record(ctx):
                groups.setdefault(getattr(parameter, "rich_help_panel", None) or other, []).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)


class _App(typer.Typer):
    def command(self, name: str | None = None, **settings: Any) -> Any:
        return super().command(name, cls=_Grouped, **settings)


def new_app(help: str) -> typer.Typer:
    return _App(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def run_app(app: typer.Typer) -> None:
    # Importing statsmodels makes many objects, no garbage, and a thread for each core that nothing uses.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except FixsealError as error:
        warn(f"error: {error}")
        sys.exit(error.status)
    except OSError as error:
        warn(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(2)


def plain(text: object) -> str:
    """Text with its escape codes made visible, so that it cannot drive a terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def say(text: object = "") -> None:
    print(plain(text), flush=True)


def warn(text: object) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def say_json(value: "BaseModel | object") -> None:
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(value), indent=2), flush=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns. Nothing is wrapped, cut or read as markup."""
    from rich.cells import cell_len

    lines = [[plain(cell).replace("\n", " ") for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    pad = [
        [cell + " " * (w - cell_len(cell)) for cell, w in zip(line, widths, strict=True)] for line in lines
    ]
    return "\n".join("  ".join(line).rstrip() for line in pad)


class Advance(Protocol):
    def __call__(self, done: int, total: int, detail: str = "") -> None: ...


@contextmanager
def progress(title: str) -> Iterator[Advance]:
    """A live bar on a terminal; elsewhere a line on stderr for each tenth of the work."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        shown = 0

        def log(done: int, total: int, detail: str = "") -> None:
            nonlocal shown
            if done and (tenth := 10 * done // total) != shown:
                shown = tenth
                warn(f"{title} {done}/{total} {detail}".rstrip())

        yield log
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.BarColumn(24), bars.MofNCompleteColumn(), bars.TimeElapsedColumn()
    label = bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(title, *columns, label, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, detail="": bar.update(
            task, completed=done, total=total, description=plain(detail)
        )
