"""`workbench replay`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.runs.replay import Replay


@click.command()
@click.argument("old", type=options.FILE)
@click.argument("new", type=options.FILE)
@click.option("--budget", type=options.COUNT, metavar="N", help="The new target's replies. By default, all it takes.")
@click.option("--remedy", multiple=True, type=options.COUNT, metavar="ID", help="Apply this remedy of OLD's.")
@options.calling
def command(old: Path, new: Path, budget: int | None, remedy: tuple[int, ...], detach: bool, **given: Any) -> None:
    """Put OLD's cases and modes to another target, in the session NEW. Settings that you leave out are inherited."""
    with Replay.start(old, new, options.changes_from(given), budget, remedy) as store:
        if running.execute(store, detach):
            output.note(f"See what changed with: workbench diff {old} {new}")
