"""`workbench baseline`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.core.errors import WorkbenchError
from workbench.runs.baseline import Baseline
from workbench.runs.inputs import Inputs
from workbench.session import notes, setup
from workbench.store import totals


@click.command()
@options.session
@options.data
@options.family
@click.option(
    "--limit", type=options.COUNT, metavar="N", help="Ask N cases in all, shared among the files and families."
)
@click.option("--repeats", type=click.IntRange(1, 1000), default=1, metavar="N", help="Ask each case N times.")
@click.option(
    "--select", type=options.COUNT, metavar="N", help="Ask N cases of the data, and estimate the whole score."
)
@options.choosing
@options.reading
@options.columns
@options.calling
def command(session: Path, limit: int | None, repeats: int, select: int | None, detach: bool, **given: Any) -> None:
    inputs = Inputs.read(given["data"], given["family"], options.given_from(given, session))
    options.one_of(select=select, limit=limit)
    options.one_of(select=select, repeats=repeats > 1)
    if select and (not inputs.data or inputs.families):
        raise WorkbenchError("--select chooses among the cases of a data file.", "Give --data, without --family.")
    if not select and (given["history"] or given["adaptive"] or given["precision"]):
        raise WorkbenchError("--history, --adaptive and --precision guide a selection.", "Add --select N.")
    changes, choosing = options.changes_from(given), running.choosing(select, inputs, given) if select else None
    running.announce(inputs, changes, session)
    with setup.prepare(session, changes) as store:
        if choosing:
            from workbench.runs.select import Select  # here, since it loads SciPy

            inputs.store_readings(store)
            Select.plan(store, inputs.cases, choosing)
        else:
            Baseline.plan(store, inputs, limit, repeats)
        if not running.execute(store, detach):
            return
        output.note(*notes.on_groups(store))
        if repeats > 1:
            output.say(totals.describe_stability(totals.stability(store)))
