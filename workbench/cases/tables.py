"""Reads the rows of a file in any of the supported formats, without yet knowing what its columns mean."""

from __future__ import annotations

import csv
import datetime
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from workbench.cases import columns, decoding
from workbench.core.errors import WorkbenchError

LARGEST_ROW = 2_000_000  # characters
MOST_ROWS = 1_000_000
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30
Grid = list[tuple[int, list[Any]]]  # cells with their row numbers


@dataclass(frozen=True)
class Table:
    rows: list[tuple[int, dict[str, Any]]]  # with the number that an editor shows for each
    note: str = ""
    from_cells: bool = False  # every value was a cell, so structures and numbers may be written as text
    decimal_comma: bool = False

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for _, row in self.rows for name in row))


def read_table(path: Path, encoding: str | None = None, prompt_column: str | None = None) -> Table:
    data = decoding.read_bytes(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if data.startswith(b"PAR1"):
        table = _parquet(data, path)
    elif data.startswith(b"PK\x03\x04"):
        table = _workbook(data, path, prompt_column)
    elif data.startswith(b"\xd0\xcf\x11\xe0"):
        raise WorkbenchError(f"{path} is an old or protected Excel file.", "Save it as .xlsx or .csv.")
    else:
        text, guessed = decoding.decode(data, path, encoding)
        note = f"Read as {guessed}; --encoding chooses another. " if guessed else ""
        text = text.rstrip("\x1a\0")
        if suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".csv", ".tsv") and text.lstrip()[:1] in "[{"):
            table = Table(json_rows(text, path), note)
        else:
            table = _delimited(text, path, note, prompt_column)
    if not table.rows:
        raise WorkbenchError(f"{path} has no rows.", "Give a file with a prompt in each row.")
    if len(table.rows) > MOST_ROWS:
        raise WorkbenchError(f"{path} has over {MOST_ROWS:,} rows, which is the limit.", "Split it or sample it.")
    return table


def json_documents(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """The JSON values in a text, one to a line or not, each with the line on which it starts."""
    decoder, blank = json.JSONDecoder(strict=False), re.compile(r"(?:[\s,\ufeff]+|(?:#|//)[^\r\n]*)*")
    position = counted = 0
    line = 1
    while (gap := blank.match(text, position)) and (start := gap.end()) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            detail = (
                f"{error.msg}, at line {error.lineno}"
                if isinstance(error, json.JSONDecodeError)
                else "too deep or large"
            )
            raise WorkbenchError(f"{path}, row {line}: not valid JSON ({detail}).", "Correct or remove it.") from None
        yield line, value


def json_rows(text: str, path: Path) -> list[tuple[int, dict[str, Any]]]:
    rows = list(json_documents(text, path))
    if len(rows) == 1:
        rows = list(enumerate(_records(rows[0][1]), start=1))
    for number, row in rows:
        if not isinstance(row, dict):
            raise WorkbenchError(f"{path}, row {number}: not a JSON object.", 'Write each as {"prompt": ...}.')
    return [(number, row) for number, row in rows if row]


def _records(document: Any) -> list[Any]:
    """The rows of one JSON document: a list, a list under some key, a table of columns, or a single row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if "prompt" in columns.roles_named(document):
        by_column = len(values) > 1 and all(isinstance(each, list) and len(each) == len(values[0]) for each in values)
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)] if by_column else [document]
    lists = [each for each in values if isinstance(each, list) and each and isinstance(each[0], dict)]
    nested = values and all(isinstance(each, dict) for each in values)
    return max(lists, key=len) if lists else values if nested else [document]


def _delimited(text: str, path: Path, note: str, prompt_column: str | None) -> Table:
    csv.field_size_limit(LARGEST_ROW)
    declared = re.match(r'"?sep=(.)"?[\r\n]', text)

    def fitness(delimiter: str) -> tuple[int, float]:
        rows = [row for row in csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter) if any(row)]
        widths = [len(row) for row in rows[:200]] or [1]
        usual = max(set(widths), key=widths.count)
        named = max((_header_roles(row, prompt_column) for row in rows[:_HEADER_WITHIN]), default=0)
        return named, widths.count(usual) / len(widths) * (usual > 1)

    delimiter = declared[1] if declared else max(_DELIMITERS, key=fitness)
    spaced = bool(re.search(rf'{re.escape(delimiter)} +"', text[:100_000])) and not re.search(
        f'{re.escape(delimiter)}"', text
    )

    def parse(quoting: Any) -> Grid:
        stream = io.StringIO(re.sub(r'(?m)(?<=")[ ]+(?=\r?$)', "", text), newline="")
        reader = csv.reader(stream, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=spaced)
        grid: Grid = []
        start = 1
        try:
            for cells in reader:
                grid.append((start, list(cells)))
                start = reader.line_num + 1
        except csv.Error as error:
            if delimiter == "\t" and quoting != csv.QUOTE_NONE:
                return parse(csv.QUOTE_NONE)
            remedy = (
                f'Close each quote, write "" for one inside a cell, and keep a row under {LARGEST_ROW:,} characters.'
            )
            raise WorkbenchError(f"{path}, row {start}: {error}.", remedy) from None
        return grid

    grid = parse(csv.QUOTE_MINIMAL)[bool(declared) :]
    rows, layout = _named_rows(grid, path, prompt_column, ragged=False)
    return Table(rows, note + layout, from_cells=True, decimal_comma=delimiter == ";")


def _header_roles(cells: Iterable[Any], prompt_column: str | None) -> int:
    cells = list(cells)
    roles = columns.roles_named(cells)
    if prompt_column and columns.canonical(prompt_column) in map(columns.canonical, cells):
        roles.add("prompt")
    return len(roles) if "prompt" in roles else 0


def _is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _named_rows(
    grid: Grid, path: Path, prompt_column: str | None, ragged: bool
) -> tuple[list[tuple[int, dict[str, Any]]], str]:
    grid = [(number, cells) for number, cells in grid if not all(map(_is_blank, cells))]
    if not grid:
        return [], ""
    head = [cells for _, cells in grid[:_HEADER_WITHIN]]
    at = max(range(len(head)), key=lambda index: _header_roles(head[index], prompt_column))
    if not _header_roles(head[at], prompt_column) and (guessed := _headerless(head)):
        header, body, note = guessed, grid, "It has no header. "
    else:
        header, body, note = ["" if cell is None else str(cell).strip() for cell in head[at]], grid[at + 1 :], ""
    if twice := [name for name in header if header.count(name) > 1 and columns.roles_named([name])]:
        raise WorkbenchError(f"{path} has two columns named {twice[0]!r}.", "Rename or remove one.")
    width = max(index for index, name in enumerate(header) if name) + 1
    rows = []
    for number, cells in body:
        if not ragged and not all(map(_is_blank, cells[width:])) and len(cells) != len(header):
            raise WorkbenchError(
                f"{path}, row {number}: it has {len(cells)} cells, but the header has {width}.",
                "Put quotes around a cell that holds the separator.",
            )
        if [str(cell).strip() for cell in cells[:width]] != header[:width]:
            rows.append((number, {name: cell for name, cell in zip(header, cells, strict=False) if name}))
    return rows, note


def _headerless(head: list[list[Any]]) -> list[str] | None:
    """A first row that holds a question is data: a prompt, any options, and the answer."""
    first, width = head[0], len(head[0])
    if width > 3 and all(len(row) == width and str(row[-1]).strip() in [*ascii_uppercase[: width - 2]] for row in head):
        return ["prompt", *ascii_uppercase[: width - 2], "reference"]
    return (
        ["prompt", "reference"][:width] if width <= 2 and len(str(first[0]).split()) > 3 and "?" in first[0] else None
    )


def _cell_value(cell: Any, formula: Any, path: Path) -> Any:
    value, style = cell.value, getattr(cell, "number_format", None) or ""
    if (value is None and formula.data_type == "f") or cell.data_type == "e":
        raise WorkbenchError(
            f"{path}, cell {formula.coordinate}: it holds {value or 'a formula with no saved value'}.",
            "Open the file in a spreadsheet, correct the cell and save it.",
        )
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.time | datetime.date | datetime.timedelta):
        return str(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    if "%" in style:
        return f"{value * 100:.12g}%"
    return f"{int(value):0{len(style)}d}" if value == int(value) and re.fullmatch("00+", style) else f"{value:.15g}"


def _workbook(data: bytes, path: Path, prompt_column: str | None) -> Table:
    from openpyxl import load_workbook

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > decoding.LARGEST_FILE:
            raise decoding.too_large(path)
        with warnings.catch_warnings(action="ignore"):
            values, formulas = (load_workbook(io.BytesIO(data), True, data_only=only) for only in (True, False))
            for sheet in (*values.worksheets, *formulas.worksheets):
                sheet.reset_dimensions()

            def has_header(sheet: Any) -> tuple[bool, bool]:
                head = sheet.iter_rows(max_row=_HEADER_WITHIN, values_only=True)
                return sheet.sheet_state == "visible", any(_header_roles(row, prompt_column) for row in head)

            sheet = max(values.worksheets, key=has_header)
            pairs = enumerate(zip(sheet.iter_rows(), formulas[sheet.title].iter_rows(), strict=True), start=1)
            grid = [(n, [_cell_value(*pair, path) for pair in zip(*row, strict=True)]) for n, row in pairs]
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError, EOFError) as error:
        raise WorkbenchError(f"{path} is not a readable .xlsx file: {error}.", "Save it again, or as .csv.") from None
    rows, note = _named_rows(grid, path, prompt_column, ragged=True)
    return Table(rows, f"Sheet {sheet.title!r}. {note}" if len(values.worksheets) > 1 else note, from_cells=True)


def _parquet(data: bytes, path: Path) -> Table:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise WorkbenchError(f"{path} is Parquet, which needs an extra.", "Install it: pip install pyarrow") from None
    try:
        file = parquet.ParquetFile(io.BytesIO(data))
        if file.metadata.num_rows > MOST_ROWS:
            raise WorkbenchError(f"{path} has over {MOST_ROWS:,} rows, which is the limit.", "Split it or sample it.")
        rows: list[Mapping[str, Any]] = file.read().to_pylist()
    except (ArrowException, OSError) as error:
        raise WorkbenchError(f"{path} is not a readable Parquet file: {error}.", "Write it again.") from None
    return Table(list(enumerate(json.loads(json.dumps(rows, default=str)), start=1)))
