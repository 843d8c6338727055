"""The `runner` command. Each command imports what it needs when it runs, so that `--help` is quick."""

from harness.console import new_app, run_app
from runner.cli import analyse, plan, read, run

app = new_app("Find out whether an agent, or a change to it, fixes more bugs.")
app.command("eval")(run.evaluate)
app.command("next")(run.next_batch)
for command in (
    *(run.resume, run.regrade, run.verify),
    *(read.report, read.show, read.history, read.note),
    *(analyse.whatif, analyse.compare, analyse.calibrate),
    *(plan.init, plan.doctor, plan.power),
):
    app.command()(command)
app.add_typer(plan.prereg, name="prereg")


def main() -> None:
    run_app(app)
