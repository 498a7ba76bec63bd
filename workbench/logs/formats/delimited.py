"""Reads CSV, TSV and their kin."""

import contextlib
import csv
import itertools
import re
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.logs import limits
from workbench.logs.formats import grid
from workbench.logs.formats.reader import DataFile, Reader, RowTable

_DELIMITERS = ",;\t|"
_SAMPLE = 100_000
_SCANNED = 100 * _SAMPLE
_DECLARATION = re.compile(r'"?sep=(.)"?(?=[\r\n])')
_LINE = re.compile(rf"[^\r\n]{{1,{limits.LARGEST_ROW + 1}}}(?:\r\n?|\n)?|\r\n?|\n")
_SPACE_AFTER_LAST_QUOTE = re.compile(r'(?<=") +(?=[\r\n]|$)')


def _read(file: DataFile) -> RowTable:
    text, path = file.text, file.path
    csv.field_size_limit(limits.LARGEST_ROW)
    if declared := _DECLARATION.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _fit(text[:_SAMPLE], each, file.key_column))
    spaced = f'{delimiter} "' in text[:_SCANNED] and f'{delimiter}"' not in text[:_SCANNED]

    def split(text: str, **dialect: Any) -> RowTable:
        rows = _rows(text, path, delimiter=delimiter, skipinitialspace=spaced, **dialect)
        return grid.table(limits.gathered(rows, path), file, delimiter)

    with contextlib.suppress(_BadQuoting):
        return split(text)
    if delimiter == "\t":
        # Many tools write TSV with no quoting at all, so that a quotation mark is only a character.
        return split(text, quoting=csv.QUOTE_NONE)
    return split(_SPACE_AFTER_LAST_QUOTE.sub("", text))


class _BadQuoting(WorkbenchError):
    pass


def _fit(sample: str, delimiter: str, key_column: str | None) -> tuple[int, float, int]:
    """Scores a delimiter by the known column names that it uncovers, and then by how even its rows are."""
    reader = csv.reader(_LINE.findall(sample), delimiter=delimiter)
    rows = list(itertools.islice(filter(any, reader), 200)) or [[]]
    widths = [len(row) for row in rows]
    header = max(rows[: grid.HEADER_WITHIN], key=lambda row: grid.known_names(row, key_column))
    known = grid.known_names(header, key_column)
    width = len(header) if known else statistics.mode(widths)
    if len(rows) < 3 and not known:
        width = widths[0]  # the sample ends within the first rows of a very wide table
    evenness = widths.count(width) / len(widths) if known or width > 1 else 0
    return known, evenness, width


def _rows(text: str, path: Path, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(_lines(text, path), strict=True, **dialect)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.too_long(path, number) from None
        cause = "a quotation mark is never closed" if "end of data" in str(error) else "text follows a closing quote"
        remedy = 'Put quotes around the whole cell, and write "" for a quotation mark inside it.'
        raise _BadQuoting(f"{path}, row {number}: {cause}.", remedy) from None


def _lines(text: str, path: Path) -> Iterator[str]:
    for number, line in enumerate(_LINE.finditer(text), start=1):
        if line.end() - line.start() > limits.LARGEST_ROW:
            raise limits.too_long(path, number)
        yield line[0]


READER = Reader("delimited text", lambda _: True, _read)
