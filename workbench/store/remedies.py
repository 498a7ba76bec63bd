"""Remedies: the outcome of each search for a cure."""

import json

from workbench.core.errors import WorkbenchError
from workbench.remedies.remedy import Change, Remedy
from workbench.store import tables
from workbench.store.file import Store, to_json

_ORDER = "fixed", "improved", "harms", "none"


def add(store: Store, remedy: Remedy) -> int:
    plain = {name: getattr(remedy, name) for name in ("run", "route_of", "outcome", "summary")}
    parts = {"modes": remedy.modes, "change": remedy.change.settings, "figures": remedy.figures}
    row = {name: to_json(each) for name, each in parts.items()}
    return tables.insert(store, "remedies", {**plain, **row, "words": remedy.change.words})


def every(store: Store) -> list[Remedy]:
    return [
        Remedy(
            tuple(json.loads(row["modes"])),
            Change(row["words"], json.loads(row["change"])),
            figures=json.loads(row["figures"]),
            **{name: row[name] for name in ("outcome", "summary", "route_of", "run", "id")},
        )
        for row in store.rows("SELECT * FROM remedies ORDER BY id")
    ]


def get(store: Store, number: int) -> Remedy:
    if not (found := next((each for each in every(store) if each.id == number), None)):
        raise WorkbenchError(f"There is no remedy {number}.", f"`workbench remedy {store.path}` lists them.")
    return found


def change_of(store: Store, number: int) -> Change:
    """What a remedy changes. A search that found nothing has no change."""
    if (remedy := get(store, number)).outcome == "none":
        raise WorkbenchError(f"Remedy {number} is a search that found nothing.", "Use one that helped.")
    return remedy.change


def best(store: Store) -> dict[int, Remedy]:
    """For each mode, the latest of its remedies with the best outcome."""
    ranked = sorted(every(store), key=lambda each: (-_ORDER.index(each.outcome), not each.route_of, each.id))
    return {each.modes[0]: each for each in ranked if len(each.modes) == 1}
