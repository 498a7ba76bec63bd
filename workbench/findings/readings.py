"""Keeps each data set's reading, and has it check itself against the verdicts that it gives."""

from dataclasses import replace

from workbench.checks import choose_grading, doubts
from workbench.core.errors import WorkbenchError
from workbench.logs.data_set import DataSet
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.reading import Reading
from workbench.store import notebook, readings, settings
from workbench.store.cases import results
from workbench.store.file import Store


def add(store: Store, data: DataSet) -> None:
    """Stores how a file was read. What the user has accepted stands for as long as the mapping does."""
    old, new = readings.every(store).get(data.name), data.reading
    if old and old.mapping == new.mapping:
        new = replace(new, doubts=old.doubts, accepted=old.accepted)
    readings.put(store, data.name, new)
    if old and old.mapping.leaks != new.mapping.leaks:
        settings.forget_modes(store, data.name)


def add_unless_read(store: Store, data: DataSet) -> None:
    """Stores the reading of a file that is to be asked, unless its data set has one, which its verdicts go by."""
    if data.name not in readings.every(store) and not results.count(store, data.name):
        readings.put(store, data.name, data.reading)


def grade_the_ungraded(store: Store) -> None:
    """Chooses a grading for each data set that has none, from its stored cases and replies."""
    read = readings.every(store)
    for source in [each for each in results.data_sets(store) if each not in read]:
        rows = [(each.case, each.reply) for each in results.first_results(store, source) if not each.case.parent]
        readings.put(store, source, Reading(Mapping(), choose_grading.choose(rows)))


def check(store: Store) -> None:
    """Looks again for the signs of a misreading. A data set whose doubts change has its modes decided afresh."""
    for source, reading in readings.every(store).items():
        found = tuple(doubts.of(results.of_baseline(store, source, doubts.SAMPLED), bool(reading.grading.tasks)))
        if found != reading.doubts:
            _change(store, source, reading, replace(reading, doubts=found))


def accept(store: Store) -> list[str]:
    """Holds every reading that is in doubt to be right, and gives their data sets."""
    doubted = readings.in_doubt(store)
    for source, reading in doubted.items():
        _change(store, source, reading, replace(reading, accepted=True))
        notebook.log(store, "settings", f"Accepted the reading of {source}, despite its doubts")
    return list(doubted)


def _change(store: Store, source: str, old: Reading, new: Reading) -> None:
    with store.writing():
        readings.put(store, source, new)
        if old.is_in_doubt != new.is_in_doubt:
            settings.forget_modes(store, source)


def require_same_fields(store: Store, data: DataSet) -> None:
    """Refuses to read a data set's file again with other prompts or replies, which would mix the two readings."""
    old, new = readings.every(store).get(data.name), data.reading.mapping
    known = {each.field for each in data.fields}
    for role in ("prompt", "context", "reply") if old and results.count(store, data.name) else ():
        before = old.mapping.paths(role) if old else ()
        if before and before != new.paths(role) and known >= set(before):
            raise WorkbenchError(
                f"{store.path} holds {data.name} as it was read with {', '.join(before)} for its {role}.",
                "Import it into a new session, so that the two readings do not mix.",
            )
