"""`workbench baseline`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.session import jobs, setup
from workbench.store import totals


@click.command()
@options.session
@options.data
@options.family
@click.option("--limit", type=options.COUNT, metavar="N", help="The first N cases of the data, or N draws in all.")
@click.option("--repeats", type=click.IntRange(1, 1000), default=1, metavar="N", help="Ask each case N times.")
@options.reading
@options.calling
def command(
    session: Path, data: list[Path], family: list[str], limit: int | None, repeats: int, detach: bool, **given: Any
) -> None:
    inputs, changes = jobs.Inputs.read(data, family, options.reading_from(given)), options.changes_from(given)
    running.announce(inputs, changes, session)
    with setup.prepare(session, changes) as store:
        jobs.baseline(store, inputs, limit, repeats)
        if running.execute(store, detach) and repeats > 1:
            output.say(totals.describe_stability(totals.stability(store)))
