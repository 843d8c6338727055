"""The `runner` command. Each command imports what it needs when it runs, so that `--help` is quick."""

from collections.abc import Callable

from harness.console import Grouped, new_app, run_app
from runner.cli import analyse, plan, read, run

app = new_app("Find out whether an agent, or a change to it, fixes more bugs.")
app.command("eval", cls=Grouped)(run.evaluate)
app.command("next", cls=Grouped)(run.next_batch)
app.command(cls=Grouped)(run.resume)
commands: tuple[Callable[..., None], ...] = (
    *(run.regrade, run.verify),
    *read.COMMANDS,
    *(analyse.whatif, analyse.compare, analyse.calibrate),
    *(plan.init, plan.doctor, plan.power),
)
for command in commands:
    app.command()(command)
app.add_typer(plan.prereg, name="prereg")


def main() -> None:
    run_app(app)
