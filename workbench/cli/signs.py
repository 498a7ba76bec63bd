"""`workbench signs`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.findings import signs
from workbench.runs.costs import cost_of
from workbench.runs.signs import MeasureSigns
from workbench.signs.catalogue import READINGS
from workbench.store import modes


@click.command()
@options.session
@click.option(
    "--budget",
    type=options.COUNT,
    default=signs.USUAL_BUDGET,
    show_default=True,
    metavar="N",
    help="The calls to spend.",
)
@click.option("--mode", type=options.COUNT, metavar="ID", help="Only this mode's failures.")
@options.as_json
@options.calling
def command(session: Path, budget: int, mode: int | None, as_json: bool, **given: Any) -> None:
    """Measure signs on failures and matched passes, and score how well each tells them apart."""
    with running.prepare_existing(session, given) as store:
        MeasureSigns.plan(store, budget, modes.get(store, mode) if mode else None)
        output.note(f"Measuring signs: {cost_of(store, budget)}.")
        found = signs.measured(store, mode) if running.execute(store, given["detach"], quiet=True) else None
    if found and as_json:
        output.print_json([sign.dump() | vars(READINGS[sign.name]) for sign in found.signs])
    elif found:
        output.table([("sign", "AUROC", "result"), *((sign.name, sign.area, sign.result) for sign in found.signs)])
        for sign in found.telling:
            reading = READINGS[sign.name]
            output.say("", sign.name, f"  Shows: {reading.shows}", f"  Cannot show: {reading.cannot_show}")
            output.say(f"  Try next: {reading.try_next}")
