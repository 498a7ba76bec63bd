"""`workbench assess`"""

from dataclasses import asdict
from typing import Any

import click

from workbench.app.asking.assess import AssessRequest, assess
from workbench.app.asking.inputs import Guidance
from workbench.assess.pool import DOMAINS
from workbench.cli import documents, options, output, requests
from workbench.report import profile


def request(probes: int, domain: list[str], **given: Any) -> AssessRequest:
    guidance = Guidance(given["history"], given["adaptive"], given["precision"])
    return AssessRequest(**requests.for_inputs(given), probes=probes, domains=domain, guidance=guidance)


action = assess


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
def command(as_json: bool, **given: Any) -> None:
    if not (found := assess(request(**given))):
        return
    if as_json:
        output.note(*found.summaries)
        estimate = asdict(found.estimate) if found.estimate else {}
        output.print_json(estimate | (found.profile.as_json() if found.profile else {}))
        return
    output.say(*found.summaries)
    if found.profile:
        documents.show(profile.section(found.profile))
        output.note(
            f"The weakest is {found.profile.weakest.name}. In `workbench open {given['session']}`, a probes it."
        )
