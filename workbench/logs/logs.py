"""Reads recorded replies from another tool's log, or from a plain data file."""

import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.logs import columns, formats, joined_scores
from workbench.logs.data import DataSet, Reading, from_file, from_table
from workbench.logs.formats.reader import DataFile

_DAMAGED = (LookupError, TypeError, AttributeError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error)


def read_recorded(path: Path, reading: Reading | None = None, model: str | None = None) -> DataSet:
    """Returns the cases and replies in a file, or in a folder's only log. `model` picks one from a log of several."""
    reading = reading or Reading()
    data = _read(path, reading, model)
    return joined_scores.added(data, Path(reading.scores)) if reading.scores else data


def _read(path: Path, reading: Reading, model: str | None) -> DataSet:
    path = _only_log(path) if path.is_dir() else path
    file = DataFile(path, reading.encoding, reading.columns.get("prompt"), model)
    reader = next((each for each in formats.READERS if each.recognises(file)), None)
    if reader is None or not reader.is_log or (reader.gives_way and reading.columns):
        return from_file(file, reading, recorded=True)
    try:
        table = reader.read(file)
    except _DAMAGED as error:
        raise WorkbenchError(
            f"{path} is a damaged or unfinished log ({type(error).__name__}: {error}).", "Write it again with its tool."
        ) from None
    if not table.rows:
        raise WorkbenchError(f"{path} is a log of {reader.name} with no replies.", "Run it with its samples logged.")
    table = replace(table, note=f"A log of {reader.name}. {table.note}")
    return from_table(table, file, columns.choose(table.names, reading.columns, path), reading)


def _only_log(folder: Path) -> Path:
    logs = [path for reader in formats.READERS if reader.in_folder for path in folder.glob(reader.in_folder)]
    if len(logs) != 1:
        raise WorkbenchError(f"{folder} holds {len(logs)} logs.", "Name one file.")
    return logs[0]
