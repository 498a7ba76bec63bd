"""`workbench assess`"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from workbench.assess.pool import DOMAINS
from workbench.cli import documents, options, output, running
from workbench.report import profile
from workbench.runs.assess import Assess
from workbench.runs.inputs import Inputs
from workbench.session import setup
from workbench.store import profiles


@click.command()
@options.session
@click.option("--probes", type=options.COUNT, default=100, show_default=True, metavar="N", help="Each takes six calls.")
@click.option("--domain", type=click.Choice(DOMAINS), multiple=True, help="Add this pack to the built-in pool.")
@options.data
@options.family
@options.choosing
@options.as_json
@options.reading
@options.columns
@options.calling
def command(session: Path, probes: int, domain: list[str], as_json: bool, detach: bool, **given: Any) -> None:
    inputs = Inputs.read(given["data"], given["family"], options.given_from(given, session))
    changes, choosing = options.changes_from(given), running.choosing(probes, inputs, given)
    running.announce(inputs, changes, session)
    with setup.prepare(session, changes) as store:
        Assess.plan(store, inputs, choosing, domain)
        if not running.execute(store, detach, quiet=as_json):
            return
        found, sampled = profiles.read(store), profiles.estimate(store)
        if as_json:
            output.print_json((asdict(sampled) if sampled else {}) | (found.as_json() if found else {}))
        elif found:
            documents.show(profile.section(found))
            output.note(f"The weakest is {found.weakest.name}. In `workbench open {session}`, a probes it.")
