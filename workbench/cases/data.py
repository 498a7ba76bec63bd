"""Reads a data file as cases, with their recorded replies if there are any."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.cases import cells, columns, limits
from workbench.cases.readers.reader import DataFile, Table
from workbench.cases.rows import RowReader
from workbench.cases.tables import table_in
from workbench.checks import registry
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Reply
from workbench.core.text import counted, storable


@dataclass(frozen=True)
class Reading:
    """The user's choices about how to read a file."""

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None


@dataclass(frozen=True)
class DataSet:
    name: str
    rows: list[tuple[Case, Reply | None]]
    summary: str  # how the file was read, to be shown to the user
    model: str | None = None  # the model that a log names

    @property
    def cases(self) -> list[Case]:
        return list({case.id: case for case, _ in self.rows}.values())


def read_data(path: Path, reading: Reading | None = None, *, recorded: bool = False) -> DataSet:
    """Returns the cases in a data file, with any replies that it holds."""
    reading = reading or Reading()
    return from_file(DataFile(path, reading.encoding, reading.columns.get("prompt")), reading.columns, recorded)


def from_file(file: DataFile, named: Mapping[str, str], recorded: bool) -> DataSet:
    """Reads a file by its columns' names. Unless it holds `recorded` replies, a lone `output` is the reference."""
    table, path = table_in(file), file.path
    wanted = _without_namesakes(table, named, path)
    chosen = columns.choose(table.names, wanted, path)
    answered = {"reference", "score"} & chosen.roles.keys() or {"reference", "response"} & wanted.keys()
    if not recorded and not answered and chosen.is_named("response", "output"):
        chosen = columns.choose(table.names, {**wanted, "reference": chosen.roles["response"]}, path)
    return from_table(table, file, chosen)


def from_table(table: Table, file: DataFile, chosen: columns.Columns) -> DataSet:
    """Turns each row into a case and its reply, and sums up how the file was read."""
    path = file.path
    name = storable(path.name.removesuffix(".gz").rsplit(".", 1)[0])
    for number, row in table.rows:
        if sum(map(len, map(str, row.values()))) > limits.LARGEST_ROW:
            raise limits.too_long(path, number)
    reader = RowReader(name, table, chosen)
    rows = []
    for number, row in table.rows:
        try:
            if not reader.is_filler(row):
                rows.append(reader.read(row))
        except WorkbenchError as error:
            raise WorkbenchError(f"{path}, row {number}: {error.cause}", error.remedy) from None
    if not rows:
        raise WorkbenchError(f"{path}: {chosen.roles['prompt']!r} is blank in every row.", "Give --prompt-column.")
    fillers = len(table.rows) - len(rows)
    skipped = f"Left out {counted(fillers, 'row')} with no prompt or answer. " if fillers else ""
    decoded = f"Read as {file.decoded_as}; --encoding chooses another. " if file.decoded_as else ""
    summary = f"{path.name}: {counted(len(rows), 'row')}. {decoded}{table.note}{skipped}{reader.note}Columns: {chosen}."
    return DataSet(name, rows, summary, table.model)


def _without_namesakes(table: Table, wanted: Mapping[str, str], path: Path) -> dict[str, str]:
    """Adds to the user's choices that a school `grade` is no score, and a reviewer's `check` no checker."""
    chosen = columns.choose(table.names, wanted, path)
    namesakes = {}
    if chosen.is_named("score", "grade", "correct") and not all(_parsed(cells.score, table, chosen.roles["score"])):
        namesakes["score"] = columns.NONE
    if chosen.is_named("check", "check") and not any(_parsed(registry.validate, table, chosen.roles["check"])):
        namesakes["check"] = columns.NONE
    return {**namesakes, **wanted}


def _parsed(parse: Callable[[str], Any], table: Table, column: str) -> list[bool]:
    """Whether each distinct value of a column can be parsed."""
    outcomes = []
    for written in {str(cell) for cell in map(cells.tidy, table.column(column)) if cell is not None}:
        try:
            parse(written)
        except WorkbenchError:
            outcomes.append(False)
        else:
            outcomes.append(True)
    return outcomes
