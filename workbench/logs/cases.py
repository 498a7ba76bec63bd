"""Makes cases and replies of all a table's rows."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from workbench.core import progress
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Reply, as_text, digest
from workbench.core.text import counted
from workbench.logs import limits, paths, scoring
from workbench.logs.data_set import Rows
from workbench.logs.episodes import rows as episodes
from workbench.logs.formats.reader import EPISODE, Table
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.rows import BlankPrompt, RowReader

_MOST_BLANK = 0.05  # of the prompts; with more, the column is more likely the wrong one
_MOST_TWINS = 0.25  # of the rows; with more, the file asks its cases several times on purpose
_PROSE = 40  # characters


def of(
    name: str, table: Table, mapping: Mapping, path: Path, are_episodes: bool | None, recorded: bool
) -> tuple[Rows, str, list[str]]:
    """The rows, a note on what was assumed or left out, and the names of the columns that are metadata."""
    column = episodes.column_of(table, mapping, are_episodes)
    for number, row in () if column else table.rows:
        if sum(len(str(value)) for key, value in row.items() if key != EPISODE) > limits.LARGEST_ROW:
            raise limits.too_long(path, number)
    scored, where = scoring.of(table, mapping, path), str(path)
    rows: Rows = []
    blank: list[int] = []
    try:
        reader = (
            episodes.EpisodeReader(name, table, mapping, column)
            if column
            else RowReader(name, table, mapping, path.parent)
        )
        for (number, row), (score, logged) in zip(
            progress.over(table.rows, f"Reading {path.name}"), scored.rows, strict=True
        ):
            where = f"{path}, row {number}"
            if reader.is_filler(row):
                continue
            try:
                case, reply = reader.read(row)
            except BlankPrompt:
                blank.append(number)
                if len(blank) > _MOST_BLANK * len(table.rows):
                    raise
                continue
            if not column and len(case.prompt) > limits.LARGEST_PROMPT:
                raise limits.too_long_a_prompt()
            is_scored = score is not None or logged is not None
            rows.append((case, replace(reply or Reply(""), score=score, logged=logged) if is_scored else reply))
    except WorkbenchError as error:
        raise WorkbenchError(f"{where}: {error.cause}", error.remedy) from None
    if not rows:
        raise WorkbenchError(f"{path}: {mapping.prompt!r} is blank in every row.", "Give --prompt-column.")
    fillers = len(table.rows) - len(rows) - len(blank)
    note = f"Left out {counted(fillers, 'row')} with no prompt or answer. " if fillers else ""
    note += f"Left out for a blank prompt: {counted(len(blank), 'row')}, from row {blank[0]}. " if blank else ""
    rows, twins = _told_apart(rows, mapping) if recorded and not column else (rows, "")
    return rows, f"{note}{twins}{reader.note}{scored.note}", reader.metadata_names


def _told_apart(rows: Rows, mapping: Mapping) -> tuple[Rows, str]:
    """The rows, with an id of its own for each that repeats a prompt but has another id and was given other text."""
    key, counts = mapping.path("id"), Counter(case.id for case, _ in rows if mapping.path("id"))
    if not key or not 0 < len(rows) - len(counts) <= _MOST_TWINS * len(rows):
        return rows, ""
    first: dict[str, Case] = {}
    apart: Rows = []
    differing = Counter[str]()
    for case, reply in rows:
        earlier = first.setdefault(case.id, case)
        name = next((name for name in case.values if _differs(case, earlier, name, mapping)), None)
        if name and case.values.get(key) != earlier.values.get(key):
            case = replace(case, pinned_id=digest(case.id, case.values.get(key)))
            differing[name] += 1
        apart.append((case, reply))
    if not differing:
        return rows, ""
    count, name = counted(differing.total(), "row"), differing.most_common(1)[0][0]
    return apart, f"Kept as cases of their own: {count} with a repeated prompt, but another {key} and {name}. "


def _differs(case: Case, other: Case, name: str, mapping: Mapping) -> bool:
    value = case.values[name]
    is_prose = isinstance(value, str | list) and len(text := as_text(value)) > _PROSE and " " in text
    return is_prose and value != other.values.get(name) and not any(paths.holds(name, each) for each in mapping.leaks)
