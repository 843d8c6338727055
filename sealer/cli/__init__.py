"""The `sealer` command. Each command imports what it needs when it runs, so that `--help` is quick."""

from harness.console import new_app, run_app
from sealer.cli import check, host

app = new_app("Write, validate and seal tasks, and grade submissions against their hidden tests.")
for command in (
    check.validate,
    check.grade,
    host.seal,
    host.sets,
    host.authorize,
    host.serve,
    host.ledger,
    host.show,
):
    app.command()(command)


def main() -> None:
    run_app(app)
