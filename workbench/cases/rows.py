"""Turns one row of a table into a case, with its recorded reply if it has one."""

import math
import re
from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

from workbench.cases import answers, cells, chat, columns, notation
from workbench.cases.readers.reader import Row, Table
from workbench.checks import registry
from workbench.checks.verdict import ending
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Message
from workbench.core.records import Case, Reply, as_text
from workbench.core.text import storable

_CORRECT = "Correct or remove the row."
_SPREADSHEET_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
_ABOUT_SPREADSHEETS = re.compile(r"excel|spreadsheet|formula|=[a-z]+\(", re.IGNORECASE)


class RowReader:
    """Holds what only the whole table can tell: how it writes numbers, and how it counts options."""

    def __init__(self, source: str, table: Table, chosen: columns.Columns) -> None:
        self._source, self._columns, self._from_cells = source, chosen, table.from_cells
        self._has_options = "options" in chosen.roles or bool(chosen.options)
        self._input_follows = chosen.is_named("passage", "input")
        reference = chosen.roles.get("reference", "")
        self._plural = table.from_cells and columns.canonical(reference).endswith("s")
        self._notations = notation.by_column(table, [reference, chosen.roles.get("score", ""), *chosen.metadata])
        self._reference_notation = self._notations[reference]
        self._first_positions = self._find_first_positions(table) if self._has_options else ()

    def _find_first_positions(self, table: Table) -> tuple[int, ...]:
        references = map(cells.tidy, table.column(self._columns.roles.get("reference", "")))
        options = (self._options(row) for _, row in table.rows)
        firsts = answers.first_positions(list(zip(references, options, strict=True)))
        # Programs count from 0, and write JSON or Parquet. A person with a spreadsheet may count from either.
        return firsts if table.from_cells else firsts[:1]

    @property
    def note(self) -> str:
        counting = "".join(f"References count the options from {first}. " for first in self._first_positions)
        return counting + ("Numbers have decimal commas. " if self._reference_notation.decimal_comma else "")

    def is_filler(self, row: Row) -> bool:
        """Whether a sheet's row has nothing in any column that matters, like a row of units or a spare number."""
        if not self._from_cells or cells.tidy(row.get(self._columns.roles["prompt"])) is not None:
            return False
        return all(
            cells.tidy(row.get(name)) is None for name in (*self._columns.roles.values(), *self._columns.options)
        )

    def read(self, row: Row) -> tuple[Case, Reply | None]:
        given = self._by_role(row)
        turns = self._turns(given)
        answered = turns.pop().text if len(turns) > 1 and turns[-1].role == "assistant" else None
        prompt = turns.pop().text
        if not prompt:
            raise WorkbenchError(f"the prompt ({self._columns.roles['prompt']!r}) is blank.", _CORRECT)
        if self._from_cells:
            _refuse_spreadsheet_errors(given, prompt)
        options = self._options(row) if self._has_options else ()
        if len(options) > len(ascii_uppercase):
            raise WorkbenchError(f"it has over {len(ascii_uppercase)} options.", _CORRECT)
        case = Case(
            prompt=prompt,
            reference=self._reference(given.get("reference"), options),
            check=_checker(given.get("check")),
            options=options,
            context=tuple(turns),
            tools=chat.tools(given["tools"]) if "tools" in given else (),
            source=self._source,
            values=self._metadata(row),
        )
        return case, _reply(given, answered)

    def _by_role(self, row: Row) -> Row:
        return {role: cells.tidy(row.get(name)) for role, name in self._columns.roles.items()}

    def _turns(self, given: Row) -> list[Message]:
        prompt, passage, system = given["prompt"], given.get("passage"), given.get("system")
        earlier = chat.messages(passage) if passage else []
        turns = chat.messages(prompt) or [*earlier, self._question(prompt, None if earlier else passage)]
        if system and turns[0].role != "system":
            turns.insert(0, Message("system", as_text(system)))
        return turns

    def _question(self, prompt: Any, passage: Any) -> Message:
        if isinstance(prompt, dict | list):
            raise WorkbenchError("the prompt is neither text nor a list of chat messages.", _CORRECT)
        text = "" if prompt is None else as_text(prompt)
        if text and passage not in (None, []):
            paragraphs = [storable(as_text(each)) for each in (passage if isinstance(passage, list) else [passage])]
            text = "\n\n".join([text, *paragraphs] if self._input_follows else [*paragraphs, text])
        return Message("user", text)

    def _options(self, row: Row) -> tuple[str, ...]:
        listed = cells.tidy(row.get(self._columns.roles.get("options", "")))
        return answers.options(listed or [row.get(name) for name in self._columns.options])

    def _reference(self, written: Any, options: tuple[str, ...]) -> Any:
        if written is None:
            return None
        if options and self._first_positions:
            return answers.letter(written, options, self._first_positions)
        if isinstance(written, int | float):
            return written
        if isinstance(written, str) and written not in options:
            written = self._reference_notation.reference(written)
        return answers.reference(written, self._plural)

    def _metadata(self, row: Row) -> Row:
        values = {name: cells.tidy(row.get(name)) for name in self._columns.metadata}
        if self._from_cells:
            values |= {name: self._notations[name].value(v) for name, v in values.items() if isinstance(v, str)}
        if "metadata" in values and isinstance(nested := cells.structure(values["metadata"]), dict):
            values = {**nested, **values, "metadata": None}
        return {name: value for name, value in values.items() if _is_present(value)}


def _is_present(value: Any) -> bool:
    return math.isfinite(value) if isinstance(value, float) else value is not None and value != ""


def _refuse_spreadsheet_errors(given: Mapping[str, Any], prompt: str) -> None:
    for role in ("prompt", "reference", "response"):
        if given.get(role) in _SPREADSHEET_ERRORS and not _ABOUT_SPREADSHEETS.search(prompt):
            raise WorkbenchError(f"the {role} is the spreadsheet error {given[role]}.", _CORRECT)


def _checker(written: Any) -> str | None:
    if not written:
        return None
    if str(written).startswith(registry.CUSTOM):
        raise WorkbenchError("a data file may not name a Python checker.", "Give it with --checker.")
    return registry.validate(str(written))


def _reply(given: Row, answered: str | None) -> Reply | None:
    score = cells.score(given.get("score"))
    if "response" not in given and answered is None and score is None:
        return None
    text, ended = chat.reply(given.get("response"))
    ended = given.get("finish_reason") or ended
    return Reply(text or answered or "", ending(ended) if ended else "stop", score=score)
