"""`workbench pause`"""

import time
from pathlib import Path

import click

from workbench.cli import options, output
from workbench.core.text import counted
from workbench.runs import control
from workbench.store import locks
from workbench.store.file import Store


@click.command()
@options.session
@click.option("--cancel", is_flag=True, help="Also give up on the unfinished runs. What they bought is kept.")
def command(session: Path, cancel: bool) -> None:
    with Store.open(session) as store:
        if control.pause(store):
            output.note("Finishing the calls in flight…")
            while locks.has_worker(session):
                time.sleep(0.1)
            output.say("Paused.")
        elif not cancel:
            output.say("Nothing is running.")
        if cancel:
            output.say(f"Cancelled {counted(control.cancel(store), 'run')}.")
