"""`workbench notebook`"""

from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import click

from workbench.cli import options, output
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Hypothesis, HypothesisOutcome
from workbench.session import triage
from workbench.store import notebook
from workbench.store.file import Store

_OUTCOME = click.Choice(get_args(HypothesisOutcome))


@click.command()
@options.session
@click.option("--search", default="", help="Only the hypotheses that hold all these words.")
@click.option("--timeline", is_flag=True, help="List every run and decision instead.")
@click.option("--add", metavar="CLAIM", callback=options.text_or_file, help="Record a claim without testing it.")
@click.option("--on", type=options.COUNT, metavar="ID", help="The hypothesis for --note and --outcome.")
@click.option("--note", callback=options.text_or_file, help="Add to its notes: Markdown, or @FILE.")
@click.option("--outcome", type=_OUTCOME, help="Set its outcome.")
@options.as_json
def command(session: Path, search: str, timeline: bool, as_json: bool, **edits: Any) -> None:
    """List the hypotheses with their findings and notes, or the timeline, or write in the notebook."""
    editing = any(edits.values())
    with Store.open(session, read_only=not editing) as store:
        edited = _edit(store, **edits) if editing else None
        events = notebook.timeline(store)[::-1]
        hypotheses = [each for each in notebook.search(store, search) if edited in (None, each.id)]
    if as_json:
        output.print_json([asdict(each) for each in (events if timeline else hypotheses)])
    elif timeline:
        output.say(*(f"{event.at}  {event.text}" for event in events))
    elif not hypotheses:
        output.note("No hypothesis matches." if search else "The notebook is empty. `workbench hypothesis` tests one.")
    else:
        for each in hypotheses:
            output.say(f"{each.id}. [{each.outcome}] {each.claim}", *(f"   {line}" for line in _lines(each)), "")


def _edit(store: Store, add: str | None, on: int | None, note: str | None, outcome: str | None) -> int:
    options.one_of(add=add, on=on)
    with store.writing():
        if not (number := notebook.add(store, Hypothesis(add)) if add else on):
            raise WorkbenchError("--note and --outcome need --on ID.", f"`workbench notebook {store.path}` lists them.")
        hypothesis = notebook.get(store, number)
        if note:
            notebook.edit(store, hypothesis.id, "notes", f"{hypothesis.notes}\n\n{note}".strip())
        if outcome:
            triage.conclude(store, hypothesis.id, hypothesis.outcome, outcome)
    return hypothesis.id


def _lines(hypothesis: Hypothesis) -> list[str]:
    fields = [
        ("Expectation", hypothesis.expectation),
        ("Experiment", (hypothesis.experiment or {}).get("about")),
        *((finding.outcome.capitalize(), finding.summary) for finding in hypothesis.findings),
        *((f"Evidence, {each.kind} {each.ref}", each.summary or "linked") for each in hypothesis.evidence),
    ]
    return [*(f"{name}: {value}" for name, value in fields if value), *hypothesis.notes.splitlines()]
