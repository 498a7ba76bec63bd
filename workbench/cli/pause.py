"""`workbench pause`"""

from pathlib import Path

import click

from workbench.app import control
from workbench.app.handle import OpenSession
from workbench.cli import options, output
from workbench.core.text import counted


@click.command()
@options.session
@click.option("--cancel", is_flag=True, help="Also give up on the unfinished runs. What they bought is kept.")
def command(session: Path, cancel: bool) -> None:
    with OpenSession.open(session) as opened:
        stopped = control.stop(opened, cancel)
    if stopped.was_running or not cancel:
        output.say("Paused." if stopped.was_running else "Nothing is running.")
    if cancel:
        output.say(f"Cancelled {counted(stopped.cancelled, 'run')}.")
