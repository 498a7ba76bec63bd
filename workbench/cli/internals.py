"""`workbench internals`"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.core.investigation import Hypothesis
from workbench.experiments.statements import CLAIMS
from workbench.runs.experiment import RunExperiment, planning
from workbench.runs.experiment.design import Experiment
from workbench.session import setup
from workbench.store import notebook


@click.command()
@options.session
@click.argument("templates", nargs=-1, type=click.Choice(list(CLAIMS)))
@click.option("--statements", type=options.FILE, metavar="FILE", help="A table of statement and label (1 or 0).")
@click.option("--pairs", type=options.COUNT, default=200, metavar="N", help="The first N pairs of statements.")
@options.as_json
@options.model()
@options.running
def command(
    session: Path, templates: list[str], statements: Path | None, pairs: int, as_json: bool, **given: Any
) -> None:
    """Run experiments on a local model's internal states, over true and false statements. By default, all five."""
    planned = [Experiment.on_statements(name, statements, pairs) for name in templates or CLAIMS]
    changes = options.changes_from(given)
    if "model" in changes.models["target"]:
        planning.require_local(setup.changed(None, changes.models["target"]))
    with setup.prepare(session, changes) as store:
        numbers = [
            RunExperiment.plan(store, planning.draw_up(store, each), Hypothesis(CLAIMS[each.template]))
            for each in planned
        ]
        if not running.execute(store, given["detach"], quiet=True):
            return
        found = [(each.claim, each.findings[-1]) for each in notebook.hypotheses(store) if each.id in numbers]
    if as_json:
        output.print_json([{"claim": claim, **asdict(finding)} for claim, finding in found])
        return
    for claim, finding in found:
        output.say("", f"{claim}: {finding.outcome}", finding.summary)
        output.table(finding.table)
