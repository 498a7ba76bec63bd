"""Hypotheses with their evidence and findings, and the timeline."""

import datetime
import json
import sqlite3
from typing import Literal

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Event, Evidence, Finding, Hypothesis
from workbench.store.file import Store, to_json

Editable = Literal["claim", "expectation", "outcome", "notes", "experiment"]


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def log(store: Store, kind: str, text: str) -> None:
    store.change("INSERT INTO events (at, kind, text) VALUES (?, ?, ?)", [now(), kind, text])


def timeline(store: Store, limit: int = -1) -> list[Event]:
    """The events, newest first."""
    return [Event(*row) for row in store.rows("SELECT at, kind, text FROM events ORDER BY id DESC LIMIT ?", [limit])]


def add(store: Store, hypothesis: Hypothesis) -> int:
    experiment = hypothesis.experiment and to_json(hypothesis.experiment)
    with store.writing():
        number = store.insert(
            "INSERT INTO hypotheses VALUES (NULL, ?, ?, ?, ?, ?)",
            [hypothesis.claim, hypothesis.expectation, hypothesis.outcome, hypothesis.notes, experiment],
        )
        for evidence in hypothesis.evidence:
            attach(store, number, evidence)
        log(store, "hypothesis", f"Hypothesis {number}: {hypothesis.claim}")
    return number


def edit(store: Store, hypothesis_id: int, field: Editable, text: str) -> None:
    store.change(f"UPDATE hypotheses SET {field} = ? WHERE id = ?", [text, hypothesis_id])


def attach(store: Store, hypothesis_id: int, evidence: Evidence) -> None:
    store.change(
        "INSERT OR REPLACE INTO evidence VALUES (?, ?, ?, ?)",
        [hypothesis_id, evidence.kind, evidence.ref, evidence.summary],
    )


def detach(store: Store, hypothesis_id: int, evidence: Evidence) -> None:
    store.change(
        "DELETE FROM evidence WHERE (hypothesis, kind, ref) = (?, ?, ?)", [hypothesis_id, evidence.kind, evidence.ref]
    )


def conclude(store: Store, hypothesis_id: int, run: int, finding: Finding) -> None:
    with store.writing():
        store.change(
            "INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?)",
            [run, hypothesis_id, finding.outcome, finding.summary, to_json(finding.table), to_json(finding.figures)],
        )
        edit(store, hypothesis_id, "outcome", finding.outcome)


def _finding(row: sqlite3.Row) -> Finding:
    table = tuple(map(tuple, json.loads(row["table"])))
    return Finding(row["outcome"], row["summary"], table, json.loads(row["figures"]))


def hypotheses(store: Store) -> list[Hypothesis]:
    evidence, findings = (store.rows(f"SELECT * FROM {table} ORDER BY rowid") for table in ("evidence", "findings"))
    return [
        Hypothesis(
            **{**row, "experiment": row["experiment"] and json.loads(row["experiment"])},
            evidence=tuple(Evidence(*each[1:]) for each in evidence if each["hypothesis"] == row["id"]),
            findings=tuple(_finding(each) for each in findings if each["hypothesis"] == row["id"]),
        )
        for row in store.rows("SELECT * FROM hypotheses ORDER BY id")
    ]


def get(store: Store, number: int) -> Hypothesis:
    if not (found := next((each for each in hypotheses(store) if each.id == number), None)):
        raise WorkbenchError(f"There is no hypothesis {number}.", f"`workbench notebook {store.path}` lists them.")
    return found


def search(store: Store, words: str) -> list[Hypothesis]:
    def text(each: Hypothesis) -> str:
        found = (finding.summary for finding in each.findings)
        return " ".join([each.claim, each.expectation, each.notes, each.outcome, *found]).casefold()

    return [each for each in hypotheses(store) if all(word in text(each) for word in words.casefold().split())]
