"""`workbench import`"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.core.text import counted
from workbench.logs.data import read_recorded
from workbench.modes.grouping import require_columns
from workbench.runs.import_ import Import
from workbench.runs.recheck import Recheck
from workbench.session import importing, notes, setup
from workbench.store import filters, results, settings
from workbench.store.file import Store

_SHOWN = 20


@click.command()
@options.session
@click.argument("file", type=options.FILE)
@click.option("--name", metavar="MODEL", help="Whose replies these are. It also picks one from a log of several.")
@click.option("--pass-when", metavar="EXPR", help="When a row passes, as in 'rating >= 4'. It decides every verdict.")
@click.option("--model-column", "column_model", metavar="NAME", help="The column that says whose reply a row holds.")
@click.option(
    "--episodes/--no-episodes", default=None, help="Take each row for an agent's run. By default, if it uses tools."
)
@click.option(
    "--scores", type=click.Path(resolve_path=True), metavar="FILE", help="Take the scores from this file, by id."
)
@click.option("--dry-run", is_flag=True, help="Show how the file would be read, and store nothing.")
@options.save_mapping
@options.reading
@options.columns
@options.checking
@options.running
def command(session: Path, file: Path, dry_run: bool, save_mapping: Path | None, detach: bool, **typed: Any) -> None:
    changes = options.changes_from(typed)
    given = replace(options.given_from(typed, session), model=typed["name"])
    data = read_recorded(file, given)
    output.note(data.summary, *data.preview)
    importing.require_replies(data)
    require_columns(data.cases, changes.run)
    if save_mapping:
        importing.save_mapping(data.reading, save_mapping, inputs=data.files)
    if dry_run:
        output.fields(data.fields)
        output.say(
            *importing.Preview.of(data, importing.run_settings(session, changes.run)).lines, "Nothing was stored."
        )
        return
    output.note(*([] if changes.run.get("checker") else [str(data.reading)]))
    with setup.prepare(session, changes, needs=()) as store:
        running.execute(store, plan=lambda: Import.plan(store, data, file, given))
        if settings.model(store, "judge"):
            Recheck.plan(store, judge_only=True)
            running.execute(store, detach)
        running.sum_up(store)
        if repeated := len(data.rows) - len(data.cases):
            output.note(f"Kept as repeats of an earlier case: {counted(repeated, 'row')}. A diff uses them all.")
        _show_disputes(store)


def _show_disputes(store: Store) -> None:
    disputed = filters.matching(store, "is:disputed")
    if not disputed:
        return
    output.say(notes.on_disputes(store))
    shown = results.at(store, disputed[:_SHOWN]).values()
    rows = [(each.case.id, each.reply.score, each.verdict, each.checked.reason) for each in shown]
    output.table(
        [("id", "score", "verdict", "reason"), *(["" if cell is None else cell for cell in row] for row in rows)]
    )
