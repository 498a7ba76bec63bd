"""Runs, commands to the worker, and calls to the generator and the judge."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from workbench.core.investigation import Run, Stage
from workbench.core.records import Reply
from workbench.store.file import Store, to_json
from workbench.store.notebook import now

_SELECT = "SELECT *, (SELECT count(*) FROM replies WHERE run = runs.id) AS used FROM runs"
# A run that is paused with no cause was only waiting its turn.
_UNFINISHED = """state IN ('queued', 'running', 'paused')
    OR (state = 'failed' AND id = (SELECT max(id) FROM runs WHERE state != 'paused' OR cause != ''))"""


def _run(row: sqlite3.Row) -> Run:
    return Run(**{**row, "spec": json.loads(row["spec"]), "stage": Stage(row["stage"])})


def add(store: Store, kind: str, spec: Mapping[str, Any], budget: int) -> int:
    sql = "INSERT INTO runs (kind, spec, state, budget, started) VALUES (?, ?, 'queued', ?, ?) RETURNING id"
    return int(store.change(sql, [kind, to_json(spec), budget, now()])[0][0])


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
    store.change(
        f"UPDATE runs SET {', '.join(f'{name} = ?' for name in changes)} WHERE id = ?", [*changes.values(), run_id]
    )


def send(store: Store, name: str, argument: str = "") -> None:
    store.change("INSERT INTO commands (name, argument) VALUES (?, ?)", [name, argument])


def take_commands(store: Store) -> list[tuple[str, str]]:
    if not store.value("SELECT 1 FROM commands"):
        return []
    return [(name, argument) for name, argument in store.change("DELETE FROM commands RETURNING name, argument")]


def helper_reply(store: Store, key: str) -> Reply | None:
    rows = store.rows("SELECT text, finish_reason FROM helper_calls WHERE key = ?", [key])
    return Reply(*rows[0]) if rows else None


def add_helper_reply(store: Store, key: str, role: str, run: int, reply: Reply) -> None:
    store.change(
        "INSERT OR IGNORE INTO helper_calls VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [key, role, run, reply.finish_reason, reply.input_tokens, reply.output_tokens, reply.cost, reply.text],
    )
