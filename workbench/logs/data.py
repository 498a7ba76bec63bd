"""Reads a data file as cases, with their recorded replies if there are any."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from workbench.checks.verdict import checker_for
from workbench.core import progress
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Reply, as_text
from workbench.core.text import abridged, counted, one_line, storable
from workbench.logs import columns, layouts, limits
from workbench.logs.episodes import rows as episodes
from workbench.logs.formats.reader import EPISODE, OF_ITS_TRIAL, DataFile, Table
from workbench.logs.rows import RowReader
from workbench.logs.tables import table_in

_OF_EPISODES = EPISODE, OF_ITS_TRIAL
_SHOWN = 500  # characters of the first case


@dataclass(frozen=True)
class Reading:
    """The user's choices about how to read a file."""

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    first_option: str | None = None  # `0`, `1`, or `none` if references are no positions
    episodes: bool | None = None  # whether recorded rows are episodes; by default, if they use tools
    scores: str | None = None  # the path of a file that holds their scores


@dataclass(frozen=True)
class DataSet:
    name: str
    rows: list[tuple[Case, Reply | None]]
    summary: str  # how the file was read, to be shown to the user
    model: str | None = None  # the model that a log names

    @cached_property
    def cases(self) -> list[Case]:
        return list({case.id: case for case, _ in self.rows}.values())

    @property
    def is_recorded(self) -> bool:
        """Whether its rows have replies or scores, going by the first of them."""
        return any(reply and (reply.text or reply.score is not None or case.episode) for case, reply in self.rows[:20])

    @property
    def preview(self) -> list[str]:
        """Lines that show the first case as the model sees it, and say how to read the file otherwise."""
        case = self.rows[0][0]
        if case.episode:
            steps = [f"  | {step.kind:<6} {one_line(step.action, 100)}" for step in case.episode.steps]
            return [f"The first episode has {counted(len(steps), 'step')}:", *steps[:6]]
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
    return from_table(table, file, chosen, reading if recorded else replace(reading, episodes=False))


def from_table(table: Table, file: DataFile, chosen: columns.Columns, reading: Reading) -> DataSet:
    """Turns each row into a case and its reply, and sums up how the file was read."""
    path = file.path
    name = storable(path.name.removesuffix(".gz").rsplit(".", 1)[0])
    if column := episodes.column_of(table, chosen, reading.episodes):
        chosen = episodes.with_score(chosen, reading.columns)
    else:
        chosen = replace(chosen, metadata=tuple(name for name in chosen.metadata if name not in _OF_EPISODES))
    for number, row in () if column else table.rows:
        if sum(len(str(value)) for name, value in row.items() if name != EPISODE) > limits.LARGEST_ROW:
            raise limits.too_long(path, number)
    rows, where = [], str(path)
    try:
        reader = (
            episodes.EpisodeReader(name, table, chosen, column, reading.first_option)
            if column
            else RowReader(name, table, chosen, reading.first_option)
        )
        for number, row in progress.over(table.rows, f"Reading {path.name}"):
            where = f"{path}, row {number}"
            if not reader.is_filler(row):
                rows.append(reader.read(row))
                if not column and len(rows[-1][0].prompt) > limits.LARGEST_PROMPT:
                    raise limits.too_long_a_prompt()
    except WorkbenchError as error:
        raise WorkbenchError(f"{where}: {error.cause}", error.remedy) from None
    if not rows:
        raise WorkbenchError(f"{path}: {chosen.roles['prompt']!r} is blank in every row.", "Give --prompt-column.")
    fillers = len(table.rows) - len(rows)
    skipped = f"Left out {counted(fillers, 'row')} with no prompt or answer. " if fillers else ""
    decoded = f"Read as {file.decoded_as}; --encoding chooses another. " if file.decoded_as else ""
    shown = replace(chosen, metadata=tuple(name for name in chosen.metadata if name not in _OF_EPISODES))
    summary = f"{path.name}: {counted(len(rows), 'row')}. {decoded}{table.note}{skipped}{reader.note}Columns: {shown}."
    return DataSet(name, rows, summary, table.model)
