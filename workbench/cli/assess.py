"""`workbench assess`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from workbench.assess.pool import DOMAINS
from workbench.cli import documents, options, output, running
from workbench.session import assessing, jobs, profile, setup


@click.command()
@options.session
@click.option("--probes", type=options.COUNT, default=100, show_default=True, metavar="N", help="Each takes six calls.")
@click.option("--domain", type=click.Choice(DOMAINS), multiple=True, help="Add this pack to the built-in pool.")
@options.data
@options.family
@options.choosing
@options.as_json
@options.reading
@options.calling
def command(session: Path, probes: int, domain: list[str], as_json: bool, detach: bool, **given: Any) -> None:
    inputs = jobs.Inputs.read(given["data"], given["family"], options.reading_from(given))
    changes, choosing = options.changes_from(given), running.choosing(probes, inputs, given)
    running.announce(inputs, changes, session)
    with setup.prepare(session, changes) as store:
        assessing.assess(store, inputs, choosing, domain)
        if not running.execute(store, detach, quiet=as_json):
            return
        if as_json:
            output.print_json(profile.as_json(store))
        elif found := profile.read(store):
            documents.show(profile.blocks(found))
            output.note(f"The weakest is {found.weakest.name}. In `workbench open {session}`, a probes it.")
