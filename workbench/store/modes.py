"""Modes, the cases inside them, and the cases that tested them."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from workbench.core.errors import WorkbenchError
from workbench.core.records import REFUSED
from workbench.core.stats import Rate
from workbench.modes.boundary import Boundary
from workbench.modes.mode import Basis, Mode
from workbench.store import settings
from workbench.store.file import Store, to_json

Role = Literal["member", "inside", "outside"]
ROLES: tuple[Role, ...] = ("member", "inside", "outside")
_FOUND = ("source", "family", "counts", "status", "why", "basis", "share", "p_value", "heading", "own")
_AS_JSON = ("symptoms", "central", "pair")
_STATUS_ORDER = {"confirmed": 0, "candidate": 1, "rejected": 2}


def _columns(mode: Mode, *more: str) -> dict[str, Any]:
    plain = {name: getattr(mode, name) for name in (*_FOUND, *more)}
    return plain | {name: to_json(getattr(mode, name)) for name in _AS_JSON} | {"rule": mode.boundary.expression}


def _insert(store: Store, columns: dict[str, Any]) -> int:
    sql = f"INSERT INTO modes ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))}) RETURNING id"
    return int(store.change(sql, list(columns.values()))[0][0])


def save(store: Store, mode: Mode) -> int:
    """Writes what was found. The user's name, label and note are left alone, as they may have just changed."""
    if not mode.id:
        return _insert(store, _columns(mode))
    columns = _columns(mode)
    store.change(f"UPDATE modes SET {' = ?, '.join(columns)} = ? WHERE id = ?", [*columns.values(), mode.id])
    return mode.id


def add_as_is(store: Store, mode: Mode) -> None:
    """Adds a mode from another session, which keeps its id and what the user wrote."""
    _insert(store, _columns(mode, "id", "name", "label", "note"))


def annotate(store: Store, mode_id: int, field: Literal["name", "label", "note", "merged_into"], value: Any) -> None:
    store.change(f"UPDATE modes SET {field} = ? WHERE id = ?", [value, mode_id])


def drop_if_untouched(store: Store, mode_id: int) -> None:
    store.change(
        """DELETE FROM modes WHERE id = ?1 AND name = '' AND note = '' AND label IS NULL AND NOT own
           AND NOT EXISTS (SELECT 1 FROM modes WHERE merged_into = ?1)
           AND NOT EXISTS (SELECT 1 FROM evidence WHERE kind = 'mode' AND ref = CAST(?1 AS TEXT))""",
        [mode_id],
    )


def set_cases(store: Store, mode_id: int, role: Role, case_ids: Iterable[str]) -> None:
    with store.writing():
        store.change("DELETE FROM mode_cases WHERE mode = ? AND role = ?", [mode_id, role])
        store.change(
            "INSERT INTO mode_cases SELECT ?, ?, seq FROM cases WHERE id IN (SELECT value FROM json_each(?))",
            [mode_id, role, to_json(list(case_ids))],
        )


def case_ids(store: Store, mode_id: int, role: Role = "member", asked: bool = False) -> list[str]:
    return store.column(
        """SELECT c.id FROM mode_cases m JOIN cases c ON c.seq = m.case_seq
           WHERE mode = ? AND role = ? AND (NOT ? OR c.verdict IS NOT NULL) ORDER BY c.seq""",
        [mode_id, role, asked],
    )


def trial_ids(store: Store, mode_id: int) -> list[str]:
    return [*case_ids(store, mode_id, "inside"), *case_ids(store, mode_id, "outside")]


def holding(store: Store, seq: int) -> list[int]:
    return store.column("SELECT mode FROM mode_cases WHERE case_seq = ? AND role = 'member' ORDER BY 1", [seq])


def set_subject(store: Store, mode_id: int, subject: str) -> None:
    """Names a topic for good. One with no name is described afresh from its prompts."""
    settings.put_analysis(store, "subject", str(mode_id), subject)


def _topic(store: Store, mode_id: int) -> Boundary:
    subject = settings.analysis(store, "subject", str(mode_id))
    return Boundary(topic=frozenset(case_ids(store, mode_id)), subject=subject or "")


def get(store: Store, mode_id: int) -> Mode:
    if not (found := next((mode for mode in every(store) if mode.id == mode_id), None)):
        raise WorkbenchError(f"There is no mode {mode_id}.", f"`workbench modes {store.path}` lists them.")
    return found


def every(store: Store, merged: bool = False) -> list[Mode]:
    """The modes: confirmed ones first, and within each status those that affect most first."""
    sizes = dict(map(tuple, store.rows("SELECT mode, count(*) FROM mode_cases WHERE role = 'member' GROUP BY 1")))
    rates = {
        (mode, role): Rate(count, total)
        for mode, role, count, total in store.rows(
            """SELECT m.id, t.role,
                      sum(iif(m.counts = ?1, c.verdict = 'unverified' AND c.symptom = ?1, c.verdict = 'fail')), count(*)
               FROM modes m CROSS JOIN mode_cases t ON t.mode = m.id AND t.role IN ('inside', 'outside')
               JOIN cases c ON c.seq = t.case_seq WHERE c.verdict != 'unverified' OR (m.counts = ?1 AND c.verdict > '')
               GROUP BY 1, 2""",
            [REFUSED],
        )
    }
    modes = [
        Mode(
            **{name: row[name] for name in {*row.keys()} - {"rule", "basis", "own", *_AS_JSON}},
            boundary=_topic(store, row["id"]) if row["rule"] is None else Boundary.parse(row["rule"]),
            basis=Basis(row["basis"]),
            own=bool(row["own"]),
            symptoms=json.loads(row["symptoms"]),
            central=tuple(json.loads(row["central"])),
            pair=tuple(json.loads(row["pair"])),
            inside=rates.get((row["id"], "inside"), Rate()),
            outside=rates.get((row["id"], "outside"), Rate()),
            size=sizes.get(row["id"], 0),
        )
        for row in store.rows("SELECT * FROM modes WHERE ? OR merged_into IS NULL", [merged])
    ]
    return sorted(modes, key=lambda mode: (_STATUS_ORDER[mode.status], -mode.reach, mode.id))


def plotted(store: Store, source: str, limit: int = 4_000) -> list[tuple[dict[str, Any], bool]]:
    """The values of a source's latest verified cases, each with whether it failed."""
    rows = store.rows(
        """SELECT "values", verdict = 'fail' FROM cases WHERE seq IN (
               SELECT seq FROM cases WHERE verdict IN ('pass', 'fail') AND source = ? ORDER BY seq DESC LIMIT ?)""",
        [source, limit],
    )
    return [(json.loads(values), bool(failed)) for values, failed in rows]
