"""A session's settings, its families, and results that are kept whole."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from workbench.core.settings import COLUMN_SETTINGS, ModelSettings, Role, RunSettings
from workbench.store.file import Store, to_json


@dataclass(frozen=True)
class StoredFamily:
    name: str
    toml: str
    level: int
    provenance: Mapping[str, Any]  # empty unless a generator lifted it

    @property
    def is_suspect(self) -> bool:
        return bool(self.provenance.get("suspect"))


def get(store: Store, name: str, default: Any = None) -> Any:
    value = store.value("SELECT value FROM settings WHERE name = ?", [name])
    return default if value is None else json.loads(value)


def put(store: Store, name: str, value: Any) -> None:
    store.change("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, to_json(value)])


def model(store: Store, role: Role = "target") -> ModelSettings | None:
    stored = get(store, role)
    return ModelSettings.load(stored) if stored else None


def running(store: Store) -> RunSettings:
    return RunSettings.load(get(store, "run", {}))


def set_running(store: Store, run: RunSettings) -> None:
    """Stores the run settings. A change to the columns has the modes sought afresh."""
    before = running(store)
    with store.writing():
        put(store, "run", run.dump())
        if any(getattr(before, name) != getattr(run, name) for name in COLUMN_SETTINGS):
            put(
                store,
                "modes",
                {name: mark for name, mark in get(store, "modes", {}).items() if name in families(store)},
            )


def add_variant(store: Store, settings: ModelSettings) -> None:
    store.change("INSERT OR IGNORE INTO variants VALUES (?, ?)", [settings.key, to_json(settings.dump())])


def variants(store: Store) -> dict[str, ModelSettings]:
    return {key: ModelSettings.load(json.loads(text)) for key, text in store.rows("SELECT * FROM variants")}


def families(store: Store) -> dict[str, StoredFamily]:
    rows = store.rows("SELECT name, toml, level, provenance FROM families ORDER BY rowid")
    return {name: StoredFamily(name, toml, level, json.loads(provenance)) for name, toml, level, provenance in rows}


def put_family(store: Store, name: str, toml: str, provenance: Mapping[str, Any] | None = None) -> None:
    store.change(
        """INSERT INTO families (name, toml, provenance) VALUES (?, ?, ?)
           ON CONFLICT (name) DO UPDATE SET toml = excluded.toml, level = 0,
               provenance = json_remove(provenance, '$.suspect') WHERE toml != excluded.toml""",
        [name, toml, to_json(provenance or {})],
    )


def provenance(store: Store, family: str | None) -> dict[str, Any]:
    """How a generator wrote the family; empty for any other."""
    return dict(json.loads(store.value("SELECT provenance FROM families WHERE name = ?", [family]) or "{}"))


def set_provenance(store: Store, name: str, provenance: Mapping[str, Any]) -> None:
    store.change("UPDATE families SET provenance = ? WHERE name = ?", [to_json(provenance), name])


def set_level(store: Store, name: str, level: int) -> None:
    store.change("UPDATE families SET level = ? WHERE name = ?", [level, name])


def analysis(store: Store, kind: str, subject: str = "") -> Any:
    stored = store.value("SELECT result FROM analyses WHERE kind = ? AND subject = ?", [kind, subject])
    return stored and json.loads(stored)


def analyses(store: Store, kind: str) -> dict[str, Any]:
    """Every result of a kind, by its subject."""
    rows = store.rows("SELECT subject, result FROM analyses WHERE kind = ? ORDER BY subject", [kind])
    return {subject: json.loads(result) for subject, result in rows}


def forget_modes(store: Store, source: str) -> None:
    """Has a source's modes sought afresh, the next time that they are brought up to date."""
    put(store, "modes", {name: mark for name, mark in get(store, "modes", {}).items() if name != source})


def put_analysis(store: Store, kind: str, subject: str, result: Any) -> None:
    store.change("INSERT OR REPLACE INTO analyses VALUES (?, ?, ?)", [kind, subject, to_json(result)])


def target_name(store: Store) -> str:
    target = model(store)
    return target.model if target else str(get(store, "recorded", "no target yet"))
