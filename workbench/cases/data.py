"""Reads a data file as cases, with their recorded replies if there are any."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.cases import cells, columns, limits
from workbench.cases.rows import RowReader
from workbench.cases.tables import Table, read_table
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
    """Unless the file is known to hold `recorded` replies, an `output` with no other answer beside it is expected."""
    reading = reading or Reading()
    table = read_table(path, reading.encoding, reading.columns.get("prompt"))
    wanted = _without_namesakes(table, reading.columns, path)
    chosen = columns.choose(table.names, wanted, path)
    answered = {"reference", "score"} & chosen.roles.keys() or {"reference", "response"} & wanted.keys()
    if not recorded and not answered and chosen.is_named("response", "output"):
        chosen = columns.choose(table.names, {**wanted, "reference": chosen.roles["response"]}, path)
    return from_table(table, path, chosen)


def from_table(table: Table, path: Path, chosen: columns.Columns, model: str | None = None) -> DataSet:
    name = storable(path.name.removesuffix(".gz").rsplit(".", 1)[0])
    _require_short_rows(table, path)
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
    summary = f"{path.name}: {counted(len(rows), 'row')}. {table.note}{skipped}{reader.note}Columns: {chosen}."
    return DataSet(name, rows, summary, model)


def _require_short_rows(table: Table, path: Path) -> None:
    for number, row in table.rows:
        if sum(map(len, map(str, row.values()))) > limits.LARGEST_ROW:
            raise limits.too_long(path, number)


def _without_namesakes(table: Table, wanted: Mapping[str, str], path: Path) -> dict[str, str]:
    """A school `grade` is no score, and a reviewer's `check` is no checker. They stay metadata."""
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
