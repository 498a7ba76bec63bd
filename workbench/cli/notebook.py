"""`workbench notebook`"""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import click

from workbench.cli import options, output
from workbench.store import notebook
from workbench.store.file import Store


@click.command()
@options.session
@click.option("--search", default="", help="Only the hypotheses that hold all these words.")
@click.option("--timeline", is_flag=True, help="List every run and decision instead.")
@options.as_json
def command(session: Path, search: str, timeline: bool, as_json: bool) -> None:
    with Store.open(session, read_only=True) as store:
        events, hypotheses = notebook.timeline(store)[::-1], notebook.search(store, search)
    if as_json:
        output.print_json([asdict(each) for each in (events if timeline else hypotheses)])
    elif timeline:
        output.say(*(f"{event.at}  {event.text}" for event in events))
    else:
        for each in hypotheses:
            lines = [
                f"Expected: {each.expectation}",
                *(finding.summary for finding in each.findings),
                *each.notes.splitlines(),
            ]
            output.say(f"{each.id}. [{each.outcome}] {each.claim}", *(f"   {line}" for line in lines), "")
