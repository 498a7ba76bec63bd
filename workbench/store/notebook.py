"""Hypotheses with their evidence and findings, and the timeline."""

import datetime
import json
import sqlite3
from dataclasses import asdict
from typing import Literal

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Citation, ExperimentResult, Hypothesis, TimelineEntry
from workbench.store import tables
from workbench.store.file import Store, to_json

Editable = Literal["claim", "expectation", "outcome", "notes", "experiment"]


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def log(store: Store, kind: str, text: str) -> None:
    tables.insert(store, "events", {"at": now(), "kind": kind, "text": text})


def timeline(store: Store, limit: int = -1) -> list[TimelineEntry]:
    """The events, newest first."""
    return [
        TimelineEntry(**row)
        for row in store.rows("SELECT at, kind, text FROM events ORDER BY id DESC LIMIT ?", [limit])
    ]


def add(store: Store, hypothesis: Hypothesis) -> int:
    experiment = hypothesis.experiment and to_json(hypothesis.experiment)
    with store.writing():
        written = {name: getattr(hypothesis, name) for name in ("claim", "expectation", "outcome", "notes")}
        number = tables.insert(store, "hypotheses", written | {"experiment": experiment})
        for evidence in hypothesis.evidence:
            attach(store, number, evidence)
        log(store, "hypothesis", f"Hypothesis {number}: {hypothesis.claim}")
    return number


def edit(store: Store, hypothesis_id: int, field: Editable, text: str) -> None:
    tables.update(store, "hypotheses", hypothesis_id, {field: text})


def attach(store: Store, hypothesis_id: int, evidence: Citation) -> None:
    tables.put(store, "citations", {"hypothesis": hypothesis_id, **asdict(evidence)})


def detach(store: Store, hypothesis_id: int, evidence: Citation) -> None:
    tables.delete(store, "citations", hypothesis=hypothesis_id, kind=evidence.kind, ref=evidence.ref)


def conclude(store: Store, hypothesis_id: int, run: int, finding: ExperimentResult) -> None:
    with store.writing():
        row = asdict(finding) | {"table": to_json(finding.table), "figures": to_json(finding.figures)}
        tables.put(store, "findings", {"run": run, "hypothesis": hypothesis_id, **row})
        edit(store, hypothesis_id, "outcome", finding.outcome)


def _finding(row: sqlite3.Row) -> ExperimentResult:
    table = tuple(map(tuple, json.loads(row["table"])))
    return ExperimentResult(row["outcome"], row["summary"], table, json.loads(row["figures"]))


def hypotheses(store: Store) -> list[Hypothesis]:
    evidence, findings = (store.rows(f"SELECT * FROM {table} ORDER BY rowid") for table in ("citations", "findings"))
    return [
        Hypothesis(
            **{**row, "experiment": row["experiment"] and json.loads(row["experiment"])},
            evidence=tuple(
                Citation(each["kind"], each["ref"], each["summary"])
                for each in evidence
                if each["hypothesis"] == row["id"]
            ),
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
