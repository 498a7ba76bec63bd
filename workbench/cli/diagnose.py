"""`workbench diagnose`"""

import textwrap
from functools import partial
from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.runs import control
from workbench.runs.costs import cost_of
from workbench.runs.diagnose import Diagnose, shares
from workbench.runs.import_ import Import
from workbench.runs.inputs import Inputs
from workbench.session import findings, notes, recipes, records, setup
from workbench.store import modes, runs, totals
from workbench.store.file import Store

_PARTS = Diagnose.name, "remedy"


@click.command()
@options.session
@options.data
@options.family
@click.option("--budget", type=options.COUNT, required=True, metavar="N", help="The target's calls, in all.")
@options.model("generator")
@options.reading
@options.columns
@options.as_json
@options.calling
def command(session: Path, budget: int, as_json: bool, detach: bool, **given: Any) -> None:
    reading, changes = options.given_from(given, session), options.changes_from(given)
    inputs = Inputs.read(given["data"], given["family"], reading, or_logs=True)
    logs = [(path, each) for path, each in zip(given["data"], inputs.data, strict=True) if each.is_recorded]
    running.announce(Inputs([each for each in inputs.data if not each.is_recorded], inputs.families), changes, session)
    if not logs and not session.exists():
        shares(None, inputs, budget)
    with setup.prepare(session, changes) as store:
        if any(run.kind in _PARTS for run in runs.unfinished(store)):
            control.requeue(store)
        else:
            for path, data in logs:
                output.note(data.summary)
                running.execute(store, quiet=True, plan=partial(Import.plan, store, data, path, reading))
            announce(store, inputs, budget)
            Diagnose.plan(store, inputs, budget)
        if not running.execute(store, detach, quiet=True):
            return
        if as_json:
            listed = {each["id"]: each for each in records.mode_records(store)}
            output.print_json([
                listed[e.mode.id] | {"sentences": e.sentences, "remedy": e.remedy and recipes.record(store, e.remedy)}
                for e in findings.every(store)
            ])  # fmt: skip
        else:
            print_findings(store)


def announce(store: Store, inputs: Inputs, budget: int) -> None:
    baseline, probe = shares(store, inputs, budget)
    parts = f"{baseline:,} for a baseline, {probe:,} for a probe, and the rest" if baseline else "all"
    output.note(f"Cost: {cost_of(store, budget)}; {parts} for remedies.")


def print_findings(store: Store) -> None:
    counts, found = totals.totals(store), findings.every(store)
    output.say("", *notes.cautions(store, counts), f"Baseline: {counts.of_baseline}.")
    for each in found:
        output.say("", f"Mode {each.mode.id}")
        for name, text in each.sentences.items():
            output.say(textwrap.fill(text, 110, initial_indent=f"  {name:<8}", subsequent_indent=" " * 10))
    waiting = sum(mode.status == "candidate" for mode in modes.every(store))
    output.say("", *([] if found else ["No mode was confirmed."]), *notes.on_failures(store))
    if waiting:
        output.say(f"Candidates that more cases could test: {waiting}. `workbench modes {store.path}` lists them.")
