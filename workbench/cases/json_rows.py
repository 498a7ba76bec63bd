"""Reads JSON and JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.cases import columns, limits
from workbench.core.errors import WorkbenchError

SUFFIXES = (".json", ".jsonl", ".ndjson")
_BETWEEN_DOCUMENTS = re.compile(r"(?:[\s,\ufeff]++|(?:#|//)[^\r\n]*+)*+")


def read(text: str, path: Path) -> list[tuple[int, dict[str, Any]]]:
    rows = limits.gathered(documents(text, path), path)
    if len(rows) == 1:
        rows = list(enumerate(_records(rows[0][1]), start=1))
    for number, row in rows:
        if not isinstance(row, dict):
            raise WorkbenchError(f"{path}, row {number}: not a JSON object.", 'Write each as {"prompt": ...}.')
    return [(number, row) for number, row in rows if row]


def documents(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """The JSON values in a text, one to a line or not, each with the line on which it starts."""
    decoder = json.JSONDecoder(strict=False)
    line_end = "\n" if "\n" in text else "\r"
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_DOCUMENTS.match(text, end)) and gap.end() < len(text):
        line += text.count(line_end, start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _invalid(error, path, line) from None
        except (ValueError, RecursionError):
            raise WorkbenchError(f"{path}, row {line}: a value is too deep or too large.", "Remove it.") from None
        yield line, value


def _invalid(error: json.JSONDecodeError, path: Path, line: int) -> WorkbenchError:
    around = error.doc[max(0, error.pos - 80) : error.pos + 1]
    cause = "a comma before the closing bracket" if re.search(r",\s*[]}]$", around) else error.msg.removesuffix(" at")
    return WorkbenchError(
        f"{path}, row {line}: not valid JSON ({cause}, at line {error.lineno}, column {error.colno}).",
        "Correct or remove it.",
    )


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


def _from_columns(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Each column is a list or, as pandas writes it, an object keyed by the row's index."""
    values = list(document.values())
    if _all(values, dict) and all(each.keys() == values[0].keys() for each in values):
        return [{name: column[index] for name, column in document.items()} for index in values[0]]
    if _all(values, list) and len(set(map(len, values))) == 1 and not any(_all(each, dict) for each in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return []


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(each, kind) for each in values)
