"""Just enough of each case to compare two sets of replies, without loading any text."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.store.file import Store, to_json

_COLUMNS = """v.symptom, c.origin, c.source, c.family, iif(c.family IS NULL, coalesce(c.seed, c.id), c.id),
              coalesce(c.checker, ''), v.checker, r.variant, r.repeat, c.verdict != v.verdict"""


class Outcome(NamedTuple):
    verdict: str
    symptom: str | None
    origin: str
    source: str
    family: str | None
    group: str
    check: str  # the checker that the case names, if it names one
    checked_by: str
    variant: str
    repeat: int
    overridden: bool  # by a person's label


def of_session(store: Store) -> dict[str, Outcome]:
    """Each case's outcome, from the target's first reply."""
    rows = store.rows(
        f"""SELECT c.id, c.verdict, {_COLUMNS} FROM cases c
            CROSS JOIN replies r ON r.case_seq = c.seq AND r.variant = '' AND r.repeat = 0
            JOIN verdicts v ON v.reply = r.id WHERE +c.verdict IS NOT NULL ORDER BY c.seq"""
    )
    return {row[0]: Outcome(*row[1:]) for row in rows}


def of_run(store: Store, run: int) -> dict[str, Outcome]:
    """Each case's outcome, from the last reply that the run bought, or else the one that it found stored."""
    rows = store.rows(
        f"""SELECT c.id, iif(r.variant = '' AND r.repeat = 0, coalesce(c.verdict, v.verdict), v.verdict), {_COLUMNS}
            FROM replies r JOIN cases c ON c.seq = r.case_seq JOIN verdicts v ON v.reply = r.id
            WHERE r.run = ?1
               OR (r.variant = '' AND r.repeat = 0 AND c.seq IN (SELECT case_seq FROM planned WHERE run = ?1))
            ORDER BY r.run IS ?1, r.variant != '', r.id""",
        [run],
    )
    return {row[0]: Outcome(*row[1:])._replace(overridden=False) for row in rows}


def verdicts(store: Store, case_ids: Sequence[str] | None = None) -> dict[str, str]:
    """The verdict in force on each answered case, or on those of these ids."""
    among = "" if case_ids is None else "AND id IN (SELECT value FROM json_each(:ids))"
    rows = store.rows(f"SELECT id, verdict FROM cases WHERE verdict > '' {among}", {"ids": to_json(case_ids)})
    return dict(map(tuple, rows))
