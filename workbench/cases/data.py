"""Reads a data file as cases, with their recorded replies if there are any."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workbench.cases import columns, layouts, limits
from workbench.cases.readers.reader import DataFile, Table
from workbench.cases.rows import RowReader
from workbench.cases.tables import table_in
from workbench.checks.verdict import checker_for
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Reply, as_text
from workbench.core.text import abridged, counted, one_line, storable

_SHOWN = 500  # characters of the first case


@dataclass(frozen=True)
class Reading:
    """The user's choices about how to read a file."""

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    first_option: str | None = None  # `0`, `1`, or `none` if references are no positions


@dataclass(frozen=True)
class DataSet:
    name: str
    rows: list[tuple[Case, Reply | None]]
    summary: str  # how the file was read, to be shown to the user
    model: str | None = None  # the model that a log names

    @property
    def cases(self) -> list[Case]:
        return list({case.id: case for case, _ in self.rows}.values())

    @property
    def preview(self) -> list[str]:
        """Lines that show the first case as the model sees it, and say how to read the file otherwise."""
        case = self.rows[0][0]
        turns = [
            f"{each.role}: {one_line(each.text, _SHOWN // 4)}" for each in (*case.logged_system, *case.context)[-3:]
        ]
        tools = [f"tools: {one_line(', '.join(str(each['name']) for each in case.tools))}"] if case.tools else []
        checker = checker_for(case)
        reference = f"{one_line(as_text(case.reference))}, by the checker {checker}" if checker else "none"
        return [
            "The first case, as the model sees it:",
            *(f"  | {line}" for line in (*turns, *tools, *abridged(case.text, _SHOWN).splitlines())),
            f"  Its reference: {reference}.",
            "To change that, name a column, as in --prompt-column, --reference-column or --passage-column.",
        ]


def read_data(path: Path, reading: Reading | None = None, *, recorded: bool = False) -> DataSet:
    """Returns the cases in a data file, with any replies that it holds."""
    reading = reading or Reading()
    return from_file(DataFile(path, reading.encoding, reading.columns.get("prompt")), reading, recorded)


def from_file(file: DataFile, reading: Reading, recorded: bool) -> DataSet:
    """Reads a file by its columns. Unless it holds `recorded` replies, a lone `output` is the reference."""
    named, table = reading.columns, layouts.flattened(table_in(file), reading.columns, recorded)
    chosen = layouts.choose(table, named, file.path)
    answered = {"reference", "score"} & chosen.roles.keys() or {"reference", "response"} & named.keys()
    if not recorded and not answered and chosen.is_named("response", "output"):
        chosen = layouts.choose(table, {**named, "reference": chosen.roles["response"]}, file.path)
    return from_table(table, file, chosen, reading.first_option)


def from_table(table: Table, file: DataFile, chosen: columns.Columns, first_option: str | None) -> DataSet:
    """Turns each row into a case and its reply, and sums up how the file was read."""
    path = file.path
    name = storable(path.name.removesuffix(".gz").rsplit(".", 1)[0])
    for number, row in table.rows:
        if sum(map(len, map(str, row.values()))) > limits.LARGEST_ROW:
            raise limits.too_long(path, number)
    rows, where = [], str(path)
    try:
        reader = RowReader(name, table, chosen, first_option)
        for number, row in table.rows:
            where = f"{path}, row {number}"
            if not reader.is_filler(row):
                rows.append(reader.read(row))
    except WorkbenchError as error:
        raise WorkbenchError(f"{where}: {error.cause}", error.remedy) from None
    if not rows:
        raise WorkbenchError(f"{path}: {chosen.roles['prompt']!r} is blank in every row.", "Give --prompt-column.")
    fillers = len(table.rows) - len(rows)
    skipped = f"Left out {counted(fillers, 'row')} with no prompt or answer. " if fillers else ""
    decoded = f"Read as {file.decoded_as}; --encoding chooses another. " if file.decoded_as else ""
    summary = f"{path.name}: {counted(len(rows), 'row')}. {decoded}{table.note}{skipped}{reader.note}Columns: {chosen}."
    return DataSet(name, rows, summary, table.model)
