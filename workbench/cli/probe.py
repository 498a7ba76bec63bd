"""`workbench probe`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, running
from workbench.cli.modes import print_modes
from workbench.session import jobs, setup


@click.command()
@options.session
@click.option(
    "--budget", type=options.COUNT, required=True, metavar="N", help="The target's replies, confirmation included."
)
@options.family
@options.data
@click.option(
    "--strategy", type=click.Choice(["mcts", "random"]), default="mcts", help="random draws uniformly, for comparison."
)
@options.reading
@options.calling
def command(
    session: Path, budget: int, data: list[Path], family: list[str], strategy: str, detach: bool, **given: Any
) -> None:
    inputs, changes = jobs.Inputs.read(data, family, options.reading_from(given)), options.changes_from(given)
    running.announce(inputs, changes, session)
    with setup.prepare(session, changes) as store:
        jobs.probe(store, inputs, budget, strategy=strategy)
        if running.execute(store, detach):
            print_modes(store)
