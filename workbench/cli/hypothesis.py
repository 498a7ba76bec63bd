"""`workbench hypothesis`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Hypothesis
from workbench.session import experiments, setup
from workbench.session.config import with_profile
from workbench.session.experiments import Experiment
from workbench.session.scope import Scope
from workbench.store import notebook
from workbench.store.file import Store

_CHANGES = ("system", "temperature", "model", "base_urls")


@click.command()
@options.session
@click.argument("claim", required=False)
@click.option("--mode", type=int, metavar="ID", help="The claim is about this mode.")
@click.option("--in", "family", metavar="FAMILY", help="The family that the rule is over. Without it, the data set.")
@click.option("--rule", metavar="EXPR", help="The claim is about the cases where this holds.")
@click.option("--budget", type=options.COUNT, metavar="N", help="The calls to spend on its test.  [default: 80]")
@click.option("--expect", default="", help="What you expect to see, recorded before the test.")
@click.option("--with-system", callback=options.text_or_file, help="Intervene: another system prompt, or @FILE.")
@click.option("--with-steps", is_flag=True, help="Intervene: ask for step-by-step reasoning.")
@click.option("--with-examples", type=click.IntRange(1, 50), metavar="N", help="Intervene: show N solved examples.")
@click.option("--with-temperature", type=click.FloatRange(0, 5), metavar="T", help="Intervene: another temperature.")
@click.option("--with-model", metavar="MODEL", help="Intervene: another model.")
@click.option("--with-base-url", "with_base_urls", multiple=True, metavar="URL", help="That model's server.")
@click.option("--prerequisites", "knowledge", is_flag=True, help="Test the family's prerequisites, or the generator's.")
@click.option("--prerequisite", multiple=True, metavar="'Q => A'", help="Test a prerequisite of your own.")
@click.option("--again", type=int, metavar="ID", help="Run an earlier hypothesis's experiment again.")
@click.option("--dry-run", is_flag=True, help="Only say what it would cost and could detect.")
@options.as_json
@options.calling
@options.model("generator")
def command(session: Path, claim: str | None, as_json: bool, **given: Any) -> None:
    """Record a claim and test it. By default the claim is that the target fails more there."""
    if bool(claim) == bool(given["again"]):
        raise WorkbenchError("Give a claim, or --again ID.")
    options.one_of(mode=given["mode"], rule=given["rule"])
    Store.open(session).close()
    with setup.prepare(session, options.changes_from(given), needs=()) as store:
        hypothesis = (
            experiments.find_hypothesis(store, given["again"])
            if given["again"]
            else Hypothesis(claim or "", expectation=given["expect"])
        )
        experiment = experiments.stored_experiment(hypothesis) if hypothesis.id else _experiment(given)
        plan = experiments.plan(store, experiment.updated({"budget": given["budget"] or experiment.budget}))
        output.note(plan.describe(store))
        if given["dry_run"]:
            return
        number = experiments.start(store, plan, hypothesis)
        running.execute(store, given["detach"], quiet=as_json)
        show(next(each for each in notebook.hypotheses(store) if each.id == number), as_json)


def _experiment(given: dict[str, Any]) -> Experiment:
    change = with_profile({name: value for name in _CHANGES if (value := given[f"with_{name}"]) not in (None, ())})
    intervenes, examines = (
        bool(change or given["with_steps"] or given["with_examples"]),
        given["knowledge"] or given["prerequisite"],
    )
    if intervenes and examines:
        raise WorkbenchError("An experiment is an intervention or a test of prerequisites, not both.", "Run two.")
    return Experiment(
        "intervention" if intervenes else "knowledge" if examines else "region",
        Scope(given["family"], given["rule"], given["mode"]).dump(),
        budget=80,
        change=change,
        step_by_step=given["with_steps"],
        examples=given["with_examples"] or 0,
        prerequisites=given["prerequisite"],
    )


def show(hypothesis: Hypothesis, as_json: bool) -> None:
    finding = hypothesis.findings[-1] if hypothesis.findings else None
    if as_json:
        found = {"summary": finding.summary, **finding.figures} if finding else {}
        output.print_json({"id": hypothesis.id, "claim": hypothesis.claim, "outcome": hypothesis.outcome, **found})
    elif finding and finding.table:
        output.table(finding.table)
