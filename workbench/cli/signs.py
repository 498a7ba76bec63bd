"""`workbench signs`"""

from typing import Any

import click

from workbench.app.causes.signs import SignsRequest, measure_signs
from workbench.cli import options, output, requests
from workbench.signs.catalogue import GUIDES


def request(budget: int, mode: int | None, **given: Any) -> SignsRequest:
    return SignsRequest(**requests.for_run(given), budget=budget, mode=mode)


action = measure_signs


@click.command()
@options.session
@click.option(
    "--budget",
    type=options.COUNT,
    default=SignsRequest.budget,
    show_default=True,
    metavar="N",
    help="The calls to spend.",
)
@click.option("--mode", type=options.COUNT, metavar="ID", help="Only this mode's failures.")
@options.as_json
@options.calling
def command(as_json: bool, **given: Any) -> None:
    """Measure signs on failures and matched passes, and score how well each tells them apart."""
    if not (measured := measure_signs(request(**given))):
        return
    output.note(*measured.summaries)
    found = measured.signs
    if found and as_json:
        output.print_json([sign.dump() | vars(GUIDES[sign.name]) for sign in found.signs])
    elif found:
        output.table([("sign", "AUROC", "result"), *((sign.name, sign.area, sign.result) for sign in found.signs)])
        for sign in found.telling:
            reading = GUIDES[sign.name]
            output.say("", sign.name, f"  Shows: {reading.shows}", f"  Cannot show: {reading.cannot_show}")
            output.say(f"  Try next: {reading.try_next}")
