"""Runs, commands to the worker, and calls to the generator and the judge."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

from workbench.core.investigation import Run, Stage
from workbench.core.records import Reply
from workbench.store import tables
from workbench.store.file import Store, to_json
from workbench.store.notebook import now

STEP = "target step"  # the role under which a reply of several calls keeps each, until it is whole
_SELECT = f"""SELECT *, (SELECT count(*) FROM replies WHERE run = runs.id)
        + (SELECT coalesce(sum(calls - 1), 0) FROM replies WHERE run = runs.id AND calls > 1)
        + (SELECT count(*) FROM helper_calls WHERE run = runs.id AND role = '{STEP}') AS used FROM runs"""
# A run that is paused with no cause was only waiting its turn.
_UNFINISHED = """state IN ('queued', 'running', 'paused')
    OR (state = 'failed' AND id = (SELECT max(id) FROM runs WHERE state != 'paused' OR cause != ''))"""


def _run(row: sqlite3.Row) -> Run:
    return Run(**{**row, "spec": json.loads(row["spec"]), "stage": Stage(row["stage"])})


def add(store: Store, kind: str, spec: Mapping[str, Any], budget: int) -> int:
    row = {"kind": kind, "spec": to_json(spec), "state": "queued", "budget": budget, "started": now()}
    return tables.insert(store, "runs", row)


def get(store: Store, run_id: int) -> Run:
    return _run(store.rows(f"{_SELECT} WHERE id = ?", [run_id])[0])


def every(store: Store) -> list[Run]:
    return [_run(row) for row in store.rows(f"{_SELECT} ORDER BY id")]


def unfinished(store: Store) -> list[Run]:
    """The runs that `resume` would take. One that failed is among them only until a later one has been started."""
    return [_run(row) for row in store.rows(f"{_SELECT} WHERE {_UNFINISHED} ORDER BY id")]


def is_importing(store: Store) -> bool:
    """Whether an import has stored only part of its file."""
    return any(run.kind == "import" for run in unfinished(store))


def queued(store: Store) -> list[Run]:
    return [_run(row) for row in store.rows(f"{_SELECT} WHERE state = 'queued' ORDER BY id")]


def latest(store: Store) -> Run | None:
    """The run at work, or else the first that is unfinished, or else the last."""
    order = f"state = 'running' DESC, iif({_UNFINISHED}, id, NULL) NULLS LAST, kind = 'ask', id DESC"
    rows = store.rows(f"{_SELECT} WHERE id = (SELECT id FROM runs ORDER BY {order} LIMIT 1)")
    return _run(rows[0]) if rows else None


def update(store: Store, run_id: int, **changes: str | int) -> None:
    tables.update(store, "runs", run_id, changes)


def send(store: Store, name: str, argument: str = "") -> None:
    tables.insert(store, "commands", {"name": name, "argument": argument})


def take_commands(store: Store) -> list[tuple[str, str]]:
    if not store.value("SELECT 1 FROM commands"):
        return []
    rows = store.rows("SELECT id, name, argument FROM commands ORDER BY id")
    store.change("DELETE FROM commands WHERE id <= ?", [rows[-1]["id"] if rows else 0])
    return [(name, argument) for _, name, argument in rows]


def helper_reply(store: Store, key: str) -> Reply | None:
    rows = store.rows(
        "SELECT text, finish_reason, input_tokens, output_tokens, cost FROM helper_calls WHERE key = ?", [key]
    )
    return Reply(**rows[0]) if rows else None


def drop_helper_replies(store: Store, keys: Sequence[str]) -> None:
    for key in keys:
        tables.delete(store, "helper_calls", key=key)


def add_helper_reply(store: Store, key: str, role: str, run: int | None, reply: Reply) -> None:
    said = {name: getattr(reply, name) for name in ("finish_reason", "input_tokens", "output_tokens", "cost", "text")}
    tables.insert_new(store, "helper_calls", {"key": key, "role": role, "run": run, **said})
