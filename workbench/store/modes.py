"""Modes, the cases inside them, and the cases that tested them."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, Literal

from workbench.core.investigation import REFUSED, Mode
from workbench.core.stats import Rate
from workbench.store.file import Store, to_json

Role = Literal["member", "inside", "outside"]
ROLES: tuple[Role, ...] = ("member", "inside", "outside")
_FOUND = ("source", "family", "rule", "counts", "status", "why", "basis", "share", "p_value", "heading", "own")
_AS_JSON = ("symptoms", "central", "pair")
_STATUS_ORDER = {"confirmed": 0, "candidate": 1, "rejected": 2}


def save(store: Store, mode: Mode) -> int:
    """Writes what was found. The user's name, label and note are left alone, as they may have just changed."""
    values = [*(getattr(mode, name) for name in _FOUND), *(to_json(getattr(mode, name)) for name in _AS_JSON)]
    names, marks = ", ".join((*_FOUND, *_AS_JSON)), ", ".join("?" * len(values))
    if mode.id:
        store.change(f"UPDATE modes SET ({names}) = ({marks}) WHERE id = ?", [*values, mode.id])
        return mode.id
    return int(store.change(f"INSERT INTO modes ({names}) VALUES ({marks}) RETURNING id", values)[0][0])


def add_as_is(store: Store, mode: Mode) -> None:
    """A mode from another session, which keeps its id and what the user wrote."""
    names = ("id", *_FOUND, "name", "label", "note")
    values = [*(getattr(mode, name) for name in names), *(to_json(getattr(mode, name)) for name in _AS_JSON)]
    store.change(
        f"INSERT INTO modes ({', '.join((*names, *_AS_JSON))}) VALUES ({', '.join('?' * len(values))})", values
    )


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


def every(store: Store, merged: bool = False) -> list[Mode]:
    """Confirmed modes first, and within each status those that affect most first."""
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
            **{name: row[name] for name in {*row.keys()} - {"own", *_AS_JSON}},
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
