"""How each of a session's data sets was read."""

import json

from workbench.checks.grading import Grading
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.reading import Reading
from workbench.store import tables
from workbench.store.file import Store, to_json


def every(store: Store) -> dict[str, Reading]:
    """The readings by data set, the latest last."""
    return {
        row["source"]: Reading(
            Mapping.load(json.loads(row["mapping"])),
            Grading.load(json.loads(row["grading"])),
            tuple(json.loads(row["doubts"])),
            bool(row["accepted"]),
        )
        for row in store.rows("SELECT * FROM readings ORDER BY rowid")
    }


def put(store: Store, source: str, reading: Reading) -> None:
    parts = {"mapping": reading.mapping.dump(), "grading": reading.grading.dump(), "doubts": reading.doubts}
    row = {name: to_json(each) for name, each in parts.items()}
    tables.upsert(store, "readings", "source", {"source": source, "accepted": reading.accepted, **row})


def gradings(store: Store) -> dict[str, Grading]:
    return {source: reading.grading for source, reading in every(store).items()}


def in_doubt(store: Store) -> dict[str, Reading]:
    return {source: reading for source, reading in every(store).items() if reading.is_in_doubt}
