"""`workbench modes`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output
from workbench.core.settings import COLUMN_SETTINGS
from workbench.findings import upkeep
from workbench.modes.grouping import require_columns
from workbench.session import notes, own_features, records, wording
from workbench.store import modes, results, totals
from workbench.store.file import Store


@click.command()
@options.session
@options.columns
@click.option("--retest", is_flag=True, help="Test again the modes that were confirmed without allowing for groups.")
@click.option("--again", is_flag=True, help="Seek the modes afresh, in the replies so far.")
@click.option(
    "--feature", multiple=True, metavar="NAME=EXPR", help="Add a feature of your own, and seek again. NAME= removes it."
)
@options.encoder
@options.as_json
def command(session: Path, retest: bool, again: bool, feature: tuple[str, ...], as_json: bool, **given: Any) -> None:
    opened, changes = Store.open(session), dict(options.changes_from(given).run)
    changes |= {"features": own_features.checked(opened, feature)} if feature else {}
    if changes.keys() & set(COLUMN_SETTINGS):
        require_columns(results.cases(opened), changes)
    with upkeep.up_to_date(opened, changes, retest, again) as store:
        output.note(*notes.cautions(store, totals.totals(store)))
        if as_json:
            output.print_json(records.mode_records(store))
        elif modes.every(store):
            print_modes(store)
        else:
            output.say("No modes: no pattern was found in the failures, if there are any.", *notes.on_confusions(store))
        output.note(*notes.on_groups(store), *notes.on_columns(store), *notes.on_retests(store), *notes.on_size(store))


def print_modes(store: Store) -> None:
    for mode in modes.every(store):
        output.say("", f"{mode.id}. [{mode.status}] {mode.title}")
        lines = [f"{mode.rates.capitalize()}; covers {mode.share:.1%} of {mode.source}."]
        if mode.status == "confirmed":
            lines += [mode.what, *map(wording.exchange, results.get_all(store, mode.pair))]
        else:
            lines.append(mode.why)
        output.say(*(f"   {line}" for line in (*lines, wording.expressions(mode)) if line))
    output.say("", *notes.on_failures(store))
