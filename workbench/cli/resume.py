"""`workbench resume`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.runs import control
from workbench.store import runs
from workbench.store.file import Store


@click.command()
@options.session
@options.calling
@options.model("generator")
def command(session: Path, detach: bool, **given: Any) -> None:
    with Store.open(session) as store:
        if not runs.unfinished(store):
            output.say("Nothing is paused or interrupted.")
            return
    with running.prepare_existing(session, given) as store:
        control.requeue(store)
        running.execute(store, detach)
