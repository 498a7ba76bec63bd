"""`workbench modes`"""

from pathlib import Path

import click

from workbench.cli import options, output
from workbench.findings import upkeep
from workbench.session import records, wording
from workbench.store import modes, results
from workbench.store.file import Store


@click.command()
@options.session
@options.encoder
@options.as_json
def command(session: Path, as_json: bool, run_encoder: str | None) -> None:
    with upkeep.up_to_date(Store.open(session), run_encoder) as store:
        if as_json:
            output.print_json(records.mode_records(store))
        elif modes.every(store):
            print_modes(store)
        else:
            output.say("No modes: the failures, if there are any, share no pattern that could be found.")


def print_modes(store: Store) -> None:
    for mode in modes.every(store):
        output.say(
            "", f"{mode.id}. [{mode.status}] {mode.title}", f"   {mode.rates}; covers {mode.share:.1%} of {mode.source}"
        )
        if mode.status == "confirmed":
            output.say(*(f"   {wording.exchange(result)}" for result in results.get_all(store, mode.pair)))
        else:
            output.say(f"   {mode.why}")
