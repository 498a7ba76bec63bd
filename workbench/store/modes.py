"""Modes, the cases inside them, and the cases that tested them."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal

from workbench.core import groups
from workbench.core.errors import WorkbenchError
from workbench.core.records import REFUSED
from workbench.core.stats import Rate
from workbench.modes.boundary import Boundary
from workbench.modes.mode import MISS, MISSED, Basis, Confusion, Error, Mode
from workbench.store import settings
from workbench.store.file import Store, to_json

Role = Literal["member", "inside", "outside"]
ROLES: tuple[Role, ...] = ("member", "inside", "outside")
_FOUND = ("source", "family", "counts", "status", "why", "basis", "share", "p_value", "heading", "withdrawn", "excess")
_FLAGS = ("own", "retest_due")
_AS_JSON = ("symptoms", "central", "pair", "confusions")
_STATUS_ORDER = {"confirmed": 0, "candidate": 1, "rejected": 2}


def _columns(mode: Mode, *more: str) -> dict[str, Any]:
    plain = {name: getattr(mode, name) for name in (*_FOUND, *_FLAGS, *more)}
    plain |= {"rule": mode.boundary.expression, "is_topic": mode.boundary.is_topic}
    as_json = {name: getattr(mode, name) for name in _AS_JSON} | {"error": mode.error and vars(mode.error)}
    return plain | {name: to_json(value) for name, value in as_json.items()}


def _insert(store: Store, columns: dict[str, Any]) -> int:
    sql = f"INSERT INTO modes ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    return store.insert(sql, list(columns.values()))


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


def due(store: Store) -> list[int]:
    """The modes that were confirmed before their groups were known."""
    return store.column("SELECT id FROM modes WHERE retest_due AND merged_into IS NULL ORDER BY id")


def holding(store: Store, seq: int) -> list[int]:
    return store.column("SELECT mode FROM mode_cases WHERE case_seq = ? AND role = 'member' ORDER BY 1", [seq])


def set_subject(store: Store, mode_id: int, subject: str) -> None:
    """Names a topic for good. One with no name is described afresh from its prompts."""
    settings.put_analysis(store, "subject", str(mode_id), subject)


def _topic(store: Store, mode_id: int, rule: str | None) -> Boundary:
    subject = settings.analysis(store, "subject", str(mode_id))
    return Boundary(rule or "", frozenset(case_ids(store, mode_id)), subject or "")


def get(store: Store, mode_id: int) -> Mode:
    if not (found := next((mode for mode in every(store) if mode.id == mode_id), None)):
        raise WorkbenchError(f"There is no mode {mode_id}.", f"`workbench modes {store.path}` lists them.")
    return found


def _trial_rates(store: Store) -> dict[int, list[Rate]]:
    """Each mode's rates inside and outside. A trial that is due to be redone is counted as it was decided."""
    shapes: dict[tuple[int, str], dict[tuple[int, int], int]] = defaultdict(dict)
    for mode, role, hits, size, count in store.rows(
        """SELECT id, role, hits, size, count(*) FROM (
               SELECT m.id, t.role, count(*) AS size,
                      sum(iif(m.counts = ?1, c.verdict = 'unverified' AND c.symptom = ?1, c.verdict != 'pass')) AS hits
               FROM modes m CROSS JOIN mode_cases t ON t.mode = m.id AND t.role IN ('inside', 'outside')
               JOIN cases c ON c.seq = t.case_seq
               WHERE c.verdict != 'unverified' OR (m.counts = ?1 AND c.verdict > '')
                  OR (m.counts = ?2 AND c.symptom IN (SELECT value FROM json_each(?3)))
               GROUP BY 1, 2, iif(m.retest_due, c.id, coalesce(c.leader, c.id)))
           GROUP BY 1, 2, 3, 4""",
        [REFUSED, MISS, to_json(MISSED)],
    ):
        shapes[mode, role][hits, size] = count
    numbers = store.column("SELECT id FROM modes")
    return {mode: groups.rates(shapes[mode, "inside"], shapes[mode, "outside"]) for mode in numbers}


def every(store: Store, merged: bool = False) -> list[Mode]:
    """The modes: confirmed ones first, and within each status those that account for most failures first."""
    sizes = dict(map(tuple, store.rows("SELECT mode, count(*) FROM mode_cases WHERE role = 'member' GROUP BY 1")))
    rates = _trial_rates(store)
    modes = [
        Mode(
            **{name: row[name] for name in {*row.keys()} - {"rule", "is_topic", "basis", "error", *_FLAGS, *_AS_JSON}},
            boundary=_topic(store, row["id"], row["rule"]) if row["is_topic"] else Boundary.parse(row["rule"]),
            basis=Basis(row["basis"]),
            own=bool(row["own"]),
            retest_due=bool(row["retest_due"]),
            symptoms=json.loads(row["symptoms"]),
            error=Error(**error) if (error := json.loads(row["error"])) else None,
            confusions=tuple(Confusion(*each) for each in json.loads(row["confusions"])),
            central=tuple(json.loads(row["central"])),
            pair=tuple(json.loads(row["pair"])),
            inside=rates[row["id"]][0],
            outside=rates[row["id"]][1],
            size=sizes.get(row["id"], 0),
        )
        for row in store.rows("SELECT * FROM modes WHERE ? OR merged_into IS NULL", [merged])
    ]
    return sorted(modes, key=lambda mode: (_STATUS_ORDER[mode.status], -(mode.excess or 0), -mode.reach, mode.id))


# An experiment's cases are left out: testing a remedy for a mode must not raise the mode's share.
_FAILURES = "cases WHERE verdict = 'fail' AND origin != 'experiment'"


def failures_inside(store: Store) -> dict[int, int]:
    """For each confirmed mode, the session's failures that lie inside it."""
    rows = store.rows(
        f"""SELECT m.id, count(*) FROM modes m CROSS JOIN mode_cases t ON t.mode = m.id AND role = 'member'
           WHERE status = 'confirmed' AND +case_seq IN (SELECT seq FROM {_FAILURES}) GROUP BY 1"""
    )
    return dict(map(tuple, rows))


def unexplained(store: Store) -> Rate:
    """The share of the failures that lie in no confirmed mode."""
    (row,) = store.rows(
        f"""SELECT total(seq NOT IN (SELECT case_seq FROM mode_cases WHERE role = 'member' AND mode IN (
                      SELECT id FROM modes WHERE status = 'confirmed' AND merged_into IS NULL))), count(*)
           FROM {_FAILURES}"""
    )
    return Rate(int(row[0]), row[1])


def plotted(store: Store, source: str, limit: int = 4_000) -> list[tuple[dict[str, Any], bool]]:
    """The values of a source's latest verified cases, each with whether it failed."""
    rows = store.rows(
        """SELECT "values", verdict = 'fail' FROM cases WHERE seq IN (
               SELECT seq FROM cases WHERE verdict IN ('pass', 'fail') AND source = ? ORDER BY seq DESC LIMIT ?)""",
        [source, limit],
    )
    return [(json.loads(values), bool(failed)) for values, failed in rows]
