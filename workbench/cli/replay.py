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
@options.calling
def command(old: Path, new: Path, budget: int | None, detach: bool, **given: Any) -> None:
    """Put OLD's cases and modes to another target, in the session NEW. Settings that you leave out are inherited."""
    with Replay.start(old, new, options.changes_from(given), budget) as store:
        if running.execute(store, detach):
            output.note(f"See what changed with: workbench diff {old} {new}")
