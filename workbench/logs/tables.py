"""Reads the rows of a file in any of the supported formats, without yet knowing what its columns mean."""

from pathlib import Path

from workbench.core import progress
from workbench.core.errors import WorkbenchError
from workbench.logs import formats, limits
from workbench.logs.formats.reader import DataFile, Table


def read_table(path: Path, encoding: str | None = None, key_column: str | None = None) -> Table:
    """Returns a file's rows, which need no prompt column. A `key_column` helps to find a header under titles."""
    return table_in(DataFile(path, encoding, key_column))


def table_in(file: DataFile) -> Table:
    """Returns the rows that the first reader to recognise the file finds, without taking it for a log."""
    with progress.task(f"Opening {file.path.name}"):
        table = next(each for each in formats.READERS if not each.is_log and each.recognises(file)).read(file)
    if not table.rows:
        raise WorkbenchError(f"{file.path} has no rows.", "Give a file with at least one row of data.")
    if len(table.rows) > limits.MOST_ROWS:
        raise limits.too_many_rows(file.path)
    return table
