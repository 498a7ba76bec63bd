"""`workbench modes`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output
from workbench.core.errors import WorkbenchError
from workbench.core.settings import COLUMN_SETTINGS
from workbench.modes.mode import Mode
from workbench.session import notes, records, wording
from workbench.session.findings import ModeFinding
from workbench.store import modes, remedies, results, totals
from workbench.store.file import Store


@click.command()
@options.session
@options.columns
@click.option("--retest", is_flag=True, help="Test again the modes that were confirmed without allowing for groups.")
@click.option("--again", is_flag=True, help="Seek the modes afresh, in the replies so far.")
@click.option(
    "--feature", multiple=True, metavar="NAME=EXPR", help="Add a feature of your own, and seek again. NAME= removes it."
)
@click.option("--from-hypothesis", type=options.COUNT, metavar="ID", help="Make a mode of this supported hypothesis.")
@click.option(
    "--read", type=options.COUNT, metavar="N", help="Have the generator read the prompts for features, in N calls."
)
@options.model("generator")
@options.encoder
@options.as_json
def command(session: Path, retest: bool, again: bool, feature: tuple[str, ...], as_json: bool, **given: Any) -> None:
    store = Store.open(session)
    if retest or again or feature or any(given.values()) or totals.stale_sources(store):
        store.close()
        store = _brought_up_to_date(session, retest, again, feature, given)
    with store:
        output.note(*notes.cautions(store, totals.totals(store)))
        if as_json:
            output.print_json(records.mode_records(store))
        elif not print_modes(store):
            output.say("No modes: no pattern was found in the failures, if there are any.", *notes.on_confusions(store))
        output.note(*notes.on_groups(store), *notes.on_columns(store), *notes.on_retests(store), *notes.on_size(store))


def _brought_up_to_date(
    session: Path, retest: bool, again: bool, feature: tuple[str, ...], given: dict[str, Any]
) -> Store:
    from workbench.findings import upkeep
    from workbench.modes.grouping import require_columns
    from workbench.runs.experiment.as_mode import as_mode
    from workbench.session import own_features

    if given["read"]:
        _read(session, given)
    elif given["generator_model"]:
        raise WorkbenchError("The generator is asked only to read the prompts.", "Add --read N, with its budget.")
    opened, changes = Store.open(session), dict(options.changes_from(given).run)
    changes |= {"features": own_features.checked(opened, feature)} if feature else {}
    if changes.keys() & set(COLUMN_SETTINGS):
        require_columns(results.cases(opened), changes)
    if given["from_hypothesis"]:
        output.note(wording.as_mode(as_mode(opened, given["from_hypothesis"])))
    return upkeep.up_to_date(opened, changes, retest, again)


def _read(session: Path, given: dict[str, Any]) -> None:
    from workbench.cli import running
    from workbench.runs.questions import Questions
    from workbench.session import setup

    with setup.prepare(session, options.changes_from(given), needs=["generator"]) as store:
        Questions.plan(store, given["read"])
        running.execute(store, quiet=True)


def print_modes(store: Store) -> bool:
    """Prints the modes, and says whether there are any."""
    cures, every = remedies.best(store), modes.every(store)
    for mode in every:
        output.say("", f"{mode.id}. [{mode.status}] {mode.title}")
        finding = ModeFinding(mode, cures.get(mode.id))
        lines = [("Where", f"{mode.rates.capitalize()}; covers {mode.share:.1%} of {mode.source}.")]
        lines.append(("What", mode.what) if mode.status == "confirmed" else ("Status", mode.why))
        lines += [("Remedy", finding.sentences["Remedy"])] if finding.remedy else []
        lines += [("", each) for each in (*_examples(store, mode), wording.expressions(mode))]
        output.say(*(f"   {name:<7} {text}" for name, text in lines if text))
    if every:
        output.say("", *notes.on_failures(store))
    return bool(every)


def _examples(store: Store, mode: Mode) -> list[str]:
    if mode.is_of_episodes and mode.status != "rejected":
        from workbench.session import episodes

        return episodes.of_mode(store, mode)
    return [wording.exchange(each) for each in results.get_all(store, mode.pair if mode.status == "confirmed" else ())]
