"""`workbench recheck`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.runs.recheck import Recheck
from workbench.session import setup
from workbench.store import totals
from workbench.store.file import Store


@click.command()
@options.session
@options.checking
@options.running
def command(session: Path, detach: bool, **given: Any) -> None:
    Store.open(session).close()
    with setup.prepare(session, options.changes_from(given), needs=()) as store:
        Recheck.plan(store)
        if running.execute(store, detach):
            output.say(f"The session's {totals.totals(store).overall}.")
