"""Remedies: the outcome of each search for a cure."""

import json
from dataclasses import replace

from workbench.core.errors import WorkbenchError
from workbench.modes.boundary import Boundary
from workbench.remedies import routes
from workbench.remedies.remedy import Change, Remedy
from workbench.store import settings, tables
from workbench.store.file import Store, to_json

_ORDER = "fixed", "improved", "harms", "none"


def add(store: Store, remedy: Remedy) -> int:
    plain = {name: getattr(remedy, name) for name in ("run", "route_of", "outcome", "summary")}
    parts = {"modes": remedy.modes, "change": remedy.change.settings, "figures": remedy.figures}
    row = {name: to_json(each) for name, each in parts.items()}
    return tables.insert(store, "remedies", {**plain, **row, "words": remedy.change.words})


def every(store: Store) -> list[Remedy]:
    stored = [
        Remedy(
            tuple(json.loads(row["modes"])),
            Change(row["words"], json.loads(row["change"])),
            figures=json.loads(row["figures"]),
            **{name: row[name] for name in ("outcome", "summary", "route_of", "run", "id")},
        )
        for row in store.rows("SELECT * FROM remedies ORDER BY id")
    ]
    return [_with_obstacle(store, each) for each in stored]


def _with_obstacle(store: Store, remedy: Remedy) -> Remedy:
    """The remedy, marked if it routes by something that is not known before the model is asked."""
    for route in remedy.change.settings.get("routes", ()):
        from workbench.families import family_files  # here, since it loads pydantic

        stored = settings.families(store).get(route["source"])
        family = family_files.parse(stored.toml, "The session")[0] if stored else None
        if why := routes.obstacle(Boundary.parse(route["rule"]), family):
            return replace(remedy, obstacle=why, summary=f"Not deployable. {why} {remedy.summary}")
    return remedy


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
    """For each mode, the latest of its deployable remedies with the best outcome."""
    ranked = sorted(
        (each for each in every(store) if not each.obstacle),
        key=lambda each: (-_ORDER.index(each.outcome), not each.route_of, each.id),
    )
    return {each.modes[0]: each for each in ranked if len(each.modes) == 1}
