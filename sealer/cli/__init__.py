"""The `sealer` command. Each command imports what it needs when it runs, so that `--help` is quick."""

from harness.console import new_app, run_app
from sealer.cli import check, edit, formats, host, models

app = new_app("Write, validate and seal tasks, and grade submissions against their hidden tests.")
for command in (
    edit.new,
    edit.checkout,
    edit.fix,
    models.author,
    models.review,
    edit.derive,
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
app.add_typer(formats.importers, name="import")
app.add_typer(formats.exporters, name="export")


def main() -> None:
    run_app(app)
