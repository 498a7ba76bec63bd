"""`workbench baseline`"""

from typing import Any

import click

from workbench.app.asking.baseline import BaselineRequest, take_baseline
from workbench.app.asking.inputs import Guidance
from workbench.cli import options, output, requests


def request(limit: int | None, repeats: int, select: int | None, **given: Any) -> BaselineRequest:
    options.one_of(select=select, limit=limit)
    options.one_of(select=select, repeats=repeats > 1)
    guidance = Guidance(given["history"], given["adaptive"], given["precision"])
    return BaselineRequest(**requests.for_inputs(given), limit=limit, repeats=repeats, select=select, guidance=guidance)


action = take_baseline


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
def command(**given: Any) -> None:
    if taken := take_baseline(request(**given)):
        output.say(*taken.summaries)
        output.note(*taken.notes)
        output.say(*filter(None, [taken.stability]))
