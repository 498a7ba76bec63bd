"""Reads the rows of a file in any of the supported formats, without yet knowing what its columns mean."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.cases import decoding, delimited, grid, json_rows, limits, parquet, workbook
from workbench.core.errors import WorkbenchError

_PARQUET, _ZIP, _OLD_EXCEL = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Table:
    rows: list[tuple[int, dict[str, Any]]]  # with the number that an editor shows for each
    note: str = ""  # what was guessed or left out, to be shown to the user
    from_cells: bool = False  # every value was a cell, so structures and numbers may be written as text
    semicolons: bool = False  # the delimiter of the countries that write decimal commas

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for _, row in self.rows for name in row))

    def column(self, name: str) -> list[Any]:
        return [row.get(name) for _, row in self.rows]


def read_table(path: Path, encoding: str | None = None, key_column: str | None = None) -> Table:
    """The table needs no prompt column. Naming any one column, as `key_column`, helps to find a header under titles."""
    table = _read(decoding.read_bytes(path), path, encoding, key_column)
    if not table.rows:
        raise WorkbenchError(f"{path} has no rows.", "Give a file with at least one row of data.")
    if len(table.rows) > limits.MOST_ROWS:
        raise limits.too_many_rows(path)
    return table


def _read(data: bytes, path: Path, encoding: str | None, key_column: str | None) -> Table:
    if data.startswith(_PARQUET):
        return Table(parquet.read(data, path))
    if data.startswith(_OLD_EXCEL):
        raise WorkbenchError(f"{path} is an old or protected Excel file.", "Save it as .xlsx or .csv.")
    if data.startswith(_ZIP):
        cells, sheet = workbook.read(data, path, key_column)
        rows, layout = grid.named_rows(cells, path, key_column, delimited=False)
        return Table(rows, sheet + layout, from_cells=True)
    text, guessed = decoding.decode(data, path, encoding)
    text = decoding.unfenced(text)
    note = f"Read as {guessed}; --encoding chooses another. " if guessed else ""
    if _is_json(text, decoding.suffix(path)):
        return Table(json_rows.read(text, path), note)
    cells, delimiter = delimited.read(text, path, key_column)
    rows, layout = grid.named_rows(cells, path, key_column, delimited=True)
    return Table(rows, note + layout, from_cells=True, semicolons=delimiter == ";")


def _is_json(text: str, suffix: str) -> bool:
    return suffix in json_rows.SUFFIXES or (suffix not in (".csv", ".tsv") and bool(re.match(r"\s*[\[{]", text)))
