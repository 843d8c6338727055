"""The commands that show runs."""

from collections.abc import Callable

from harness.console import AsJson, say, say_json
from runner.cli.run import RunArgument


def report(run: RunArgument = "latest", as_json: AsJson = False) -> None:
    """Print a run's result."""
    import runner
    from runner.report.terminal import result_text

    result = runner.read(run)
    say_json(result) if as_json else say(result_text(result, details=True))


COMMANDS: tuple[Callable[..., None], ...] = (report,)
