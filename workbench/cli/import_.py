"""`workbench import`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.core.text import counted
from workbench.logs.logs import read_recorded
from workbench.modes.grouping import require_columns
from workbench.runs.import_ import Import, require_replies
from workbench.runs.recheck import Recheck
from workbench.session import notes, setup
from workbench.store import filters, results, settings
from workbench.store.file import Store

_SHOWN = 20


@click.command()
@options.session
@click.argument("file", type=options.FILE)
@click.option("--name", metavar="MODEL", help="Whose replies these are. It also picks one from a log of several.")
@click.option(
    "--episodes/--no-episodes", default=None, help="Take each row for an agent's run. By default, if it uses tools."
)
@click.option(
    "--scores", type=click.Path(resolve_path=True), metavar="FILE", help="Take the scores from this file, by id."
)
@options.reading
@options.columns
@options.checking
@options.running
def command(session: Path, file: Path, name: str | None, detach: bool, **given: Any) -> None:
    reading, changes = options.reading_from(given), options.changes_from(given)
    data = read_recorded(file, reading, name)
    output.note(data.summary, *data.preview)
    require_replies(data)
    require_columns(data.cases, changes.run)
    with setup.prepare(session, changes, needs=()) as store:
        running.execute(store, plan=lambda: Import.plan(store, data, file, reading, name))
        if settings.model(store, "judge"):
            Recheck.plan(store, judge_only=True)
            running.execute(store, detach)
        running.sum_up(store)
        if repeated := len(data.rows) - len(data.cases):
            output.note(f"Kept as repeats of an earlier case: {counted(repeated, 'row')}. A diff uses them all.")
        _show_disagreements(store)


def _show_disagreements(store: Store) -> None:
    disputed = filters.matching(store, "is:disputed")
    if not disputed:
        return
    output.say(notes.on_disputes(store))
    shown = results.at(store, disputed[:_SHOWN]).values()
    rows = [(each.case.id, each.reply.score, each.verdict, each.checked.reason) for each in shown]
    output.table([("id", "theirs", "ours", "reason"), *rows])
