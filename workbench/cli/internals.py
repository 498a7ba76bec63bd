"""`workbench internals`"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from workbench.app.causes.experiments import CLAIMS, InternalsRequest, look_inside
from workbench.cli import options, output, requests


def request(templates: list[str], statements: Path | None, pairs: int, **given: Any) -> InternalsRequest:
    return InternalsRequest(**requests.for_run(given), templates=templates, statements=statements, pairs=pairs)


action = look_inside


@click.command()
@options.session
@click.argument("templates", nargs=-1, type=click.Choice(list(CLAIMS)))
@click.option("--statements", type=options.FILE, metavar="FILE", help="A table of statement and label (1 or 0).")
@click.option("--pairs", type=options.COUNT, default=200, metavar="N", help="The first N pairs of statements.")
@options.as_json
@options.model()
@options.running
def command(as_json: bool, **given: Any) -> None:
    """Run experiments on a local model's internal states, over true and false statements. By default, all five."""
    if not (found := look_inside(request(**given))):
        return
    output.note(*found.summaries)
    if as_json:
        output.print_json([{"claim": claim, **asdict(finding)} for claim, finding in found.findings])
        return
    for claim, finding in found.findings:
        output.say("", f"{claim}: {finding.outcome}", finding.summary)
        output.table(finding.table)
