"""`workbench demo`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.cli.diagnose import print_findings
from workbench.core import home
from workbench.runs import control
from workbench.runs.diagnose import Diagnose
from workbench.runs.inputs import Inputs
from workbench.session import setup

TARGET = {"model": "local/HuggingFaceTB/SmolLM2-360M-Instruct", "system": "Answer briefly.", "max_tokens": 48}
FAMILIES = ("subtraction", "multiplication", "comparison")


@click.command()
@click.argument("session", type=options.FILE, required=False)
@click.option("--headless", is_flag=True, help="Print progress and results instead of opening the app.")
@click.option("--budget", type=options.COUNT, default=500, metavar="N", help="The target's calls, in all.")
@options.model()
@options.running
def command(session: Path | None, headless: bool, budget: int, detach: bool, **given: Any) -> None:
    session, changes = session or home.unused_path("demo"), options.changes_from(given)
    inputs = Inputs.read([], FAMILIES)
    with setup.prepare(
        session, setup.Changes({"target": {**TARGET, **changes.models["target"]}}, changes.run)
    ) as store:
        if not control.requeue(store):
            Diagnose.plan(store, inputs, budget)
        if headless or detach or not output.has_terminal():
            if running.execute(store, detach, quiet=True):
                print_findings(store)
        else:
            from workbench.cli.open import show
            from workbench.tui import opening

            control.detach(store)
            show(session, opening.for_demo)
            print_findings(store)
    output.note(f"\nThe investigation is in one file. Come back to it with: workbench open {session}")
