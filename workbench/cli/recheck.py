"""`workbench recheck`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, running
from workbench.runs.recheck import Recheck


@click.command()
@options.session
@options.checking
@options.running
def command(session: Path, detach: bool, **given: Any) -> None:
    with running.prepare_existing(session, given) as store:
        Recheck.plan(store)
        if running.execute(store, detach):
            running.sum_up(store)
