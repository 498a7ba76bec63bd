"""`workbench import`"""

from pathlib import Path
from typing import Any

import click

from workbench.cases.logs import read_recorded
from workbench.cli import options, output, running
from workbench.core.text import counted
from workbench.runs.recheck import Recheck
from workbench.session import importing, setup
from workbench.store import filters, results, settings, totals
from workbench.store.file import Store

_SHOWN = 20


@click.command()
@options.session
@click.argument("file", type=options.FILE)
@click.option("--name", metavar="MODEL", help="Whose replies these are. It also picks one from a log of several.")
@options.reading
@options.checking
@options.running
def command(session: Path, file: Path, name: str | None, detach: bool, **given: Any) -> None:
    data = read_recorded(file, options.reading_from(given), name)
    output.note(data.summary)
    importing.require_replies(data)
    with setup.prepare(session, options.changes_from(given), needs=()) as store:
        added = importing.import_replies(store, data, name)
        running.remember_command(store)
        if settings.model(store, "judge"):
            Recheck.plan(store, judge_only=True)
            running.execute(store, detach)
        imported = counted(added, "new reply", "new replies")
        output.say(f"Imported {imported}. The session's {totals.totals(store).overall}.")
        if repeated := len(data.rows) - len(data.cases):
            output.note(f"Kept as repeats of an earlier case, and counted apart: {counted(repeated, 'row')}.")
        _show_disagreements(store)


def _show_disagreements(store: Store) -> None:
    disputed = filters.matching(store, "is:disputed")
    if not disputed:
        return
    output.say(f"Our verdict differs from the file's score on {counted(len(disputed), 'case')} (filter: is:disputed).")
    shown = results.at(store, disputed[:_SHOWN]).values()
    rows = [(each.case.id, each.reply.score, each.verdict, each.checked.reason) for each in shown]
    output.table([("id", "theirs", "ours", "reason"), *rows])
