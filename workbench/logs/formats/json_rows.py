"""Reads JSON and JSON Lines."""

import re
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.logs import columns, limits
from workbench.logs.formats.reader import DataFile, Reader, Row, Table


def _recognises(file: DataFile) -> bool:
    return file.is_named_json or (file.suffix not in (".csv", ".tsv") and bool(re.match(r"\s*[\[{]", file.text)))


def _read(file: DataFile) -> Table:
    rows = limits.gathered(file.documents(), file.path)
    if len(rows) == 1:
        rows = list(enumerate(_records(rows[0][1]), start=1))
    for number, row in rows:
        if not isinstance(row, dict):
            raise WorkbenchError(f"{file.path}, row {number}: not a JSON object.", 'Write each as {"prompt": ...}.')
    return Table([(number, row) for number, row in rows if row])


def _records(document: Any) -> list[Any]:
    """The rows of one document: a list, a list under some key, a table of columns, rows by id, or a single row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if "prompt" in columns.roles_named(document):
        return _from_columns(document) or [document]
    if isinstance(document.get("columns"), list) and _all(document.get("data"), list):
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
    if lists := [each for each in values if _all(each, dict)]:
        return list(max(lists, key=len))
    return values if _all(values, dict) else [document]


def _from_columns(document: Row) -> list[Row]:
    """Returns the rows of columns that are lists or, as pandas writes them, objects keyed by the row's index."""
    values = list(document.values())
    if _all(values, dict) and all(each.keys() == values[0].keys() for each in values):
        return [{name: column[index] for name, column in document.items()} for index in values[0]]
    if _all(values, list) and len(set(map(len, values))) == 1 and not any(_all(each, dict) for each in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return []


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(each, kind) for each in values)


READER = Reader("JSON", _recognises, _read)
