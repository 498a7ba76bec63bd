"""Reads recorded replies from the log of Inspect, lm-eval or promptfoo, or from a plain data file."""

from __future__ import annotations

import zipfile
import zlib
from pathlib import Path
from typing import Any

from workbench.cases import columns, decoding, json_rows, log_inspect, log_lm_eval, log_promptfoo
from workbench.cases.data import DataSet, Reading, from_table, read_data
from workbench.cases.log_record import Log
from workbench.cases.tables import Table
from workbench.core.errors import WorkbenchError

_DAMAGED = (LookupError, TypeError, AttributeError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error)


def read_recorded(path: Path, reading: Reading | None = None, model: str | None = None) -> DataSet:
    """`model` picks one from a log of several."""
    reading = reading or Reading()
    if path.is_dir():
        path = _only_log(path)
    try:
        log = _read_log(path, reading.encoding, model)
    except _DAMAGED as error:
        raise WorkbenchError(
            f"{path} is a damaged or unfinished log ({type(error).__name__}: {error}).", "Write it again with its tool."
        ) from None
    if log is None:
        return read_data(path, reading, recorded=True)
    if not log.rows:
        raise WorkbenchError(f"{path} is a log of {log.tool} with no replies.", "Run it with its samples logged.")
    table = Table(list(enumerate(log.rows, start=1)), f"A log of {log.tool}. ")
    return from_table(table, path, columns.choose(table.names, reading.columns, path), log.model)


def _only_log(folder: Path) -> Path:
    logs = [*folder.rglob("samples_*.jsonl"), *folder.glob("*.eval")]
    if len(logs) != 1:
        raise WorkbenchError(f"{folder} holds {len(logs)} logs.", "Name one file.")
    return logs[0]


def _read_log(path: Path, encoding: str | None, model: str | None) -> Log | None:
    if decoding.suffix(path) == ".eval":
        return log_inspect.from_archive(path)
    if decoding.suffix(path) not in json_rows.SUFFIXES:
        return None
    text = decoding.read_text(path, encoding)
    documents = (document for _, document in json_rows.documents(text, path))
    first: Any = next(documents, None)
    match first:
        case {"eval": dict(), "plan": _}:
            return log_inspect.from_document(first)
        case {"doc_id": _, "resps": _}:
            return log_lm_eval.from_samples([first, *documents], path)
        case {"configs": _, "results": _}:
            return log_lm_eval.from_results(first, path)
        case {"results": {"results": list(results)}}:
            return log_promptfoo.from_results(results, path, model)
        case {"gradingResult": _}:
            return log_promptfoo.from_results([first, *documents], path, model)
    return None
