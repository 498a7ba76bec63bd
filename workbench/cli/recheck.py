"""`workbench recheck`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.runs.recheck import Recheck
from workbench.store import totals


@click.command()
@options.session
@options.checking
@options.running
def command(session: Path, detach: bool, **given: Any) -> None:
    with running.prepare_existing(session, given) as store:
        Recheck.plan(store)
        if running.execute(store, detach):
            output.say(f"The session's {totals.totals(store).overall}.")
