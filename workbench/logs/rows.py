"""Turns one row of a table into a case, with its recorded reply if it has one."""

import math
import re
from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

from workbench.checks import registry
from workbench.checks.custom import CUSTOM
from workbench.core.endings import ending
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Message
from workbench.core.records import Case, Reply, as_text
from workbench.core.text import storable
from workbench.logs import answers, cells, chat, columns, layouts, notation, responses
from workbench.logs.formats.reader import Row, Table

_CORRECT = "Correct or remove the row."
_SPREADSHEET_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
_ABOUT_SPREADSHEETS = re.compile(r"excel|spreadsheet|formula|=[a-z]+\(", re.IGNORECASE)


class RowReader:
    """Holds what only the whole table can tell: how it writes numbers, and how it counts options."""

    def __init__(self, source: str, table: Table, chosen: columns.Columns, first_option: str | None) -> None:
        self._source, self._columns, self._from_cells = source, chosen, table.from_cells
        self._has_options = "options" in chosen.roles or bool(chosen.options)
        self._input_follows = chosen.is_named("passage", "input")
        reference = chosen.roles.get("reference", "")
        self._plural = table.from_cells and columns.canonical(reference).endswith("s")
        self._notations = notation.by_column(table, [reference, chosen.roles.get("score", ""), *chosen.metadata])
        self._reference_notation = self._notations[reference]
        rows = (row for _, row in table.rows if self._has_options and not self._labelled_letter(row))
        numbered = [(cells.tidy(row.get(reference)), self._options(row)) for row in rows]
        # Programs count from 0, and write JSON or Parquet. A person with a spreadsheet may count from either.
        guesses = not table.from_cells and not chosen.is_named("reference", "cop", "correct_option", "correct_choice")
        self._counting = answers.Counting.of(numbered, first_option, layouts.usual_first(chosen), guesses)

    @property
    def note(self) -> str:
        return self._counting.note + ("Numbers have decimal commas. " if self._reference_notation.decimal_comma else "")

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
        answered = responses.of_message(turns.pop()) if len(turns) > 1 and turns[-1].role == "assistant" else None
        last = turns.pop()
        held = list(last.results or ())
        prompt = last.text or (held.pop()["text"] if held else "")
        provenance: Row = {"system": as_text(given["logged_system"])} if given.get("logged_system") else {}
        provenance |= {"tool results": held} if held else {}
        if not prompt:
            raise WorkbenchError(f"the prompt ({self._columns.roles['prompt']!r}) is blank.", _CORRECT)
        if self._from_cells:
            _refuse_spreadsheet_errors(given, prompt)
        options = self._options(row) if self._has_options else ()
        if len(options) > len(ascii_uppercase):
            raise WorkbenchError(f"it has over {len(ascii_uppercase)} options.", _CORRECT)
        written = given.get("reference")
        reference = (self._has_options and self._labelled_letter(row)) or self._reference(written, options)
        case = Case(
            prompt=prompt,
            reference=reference,
            check=_checker(given.get("check")) or answers.implied_check(written, reference, bool(given.get("passage"))),
            options=options,
            context=tuple(turns),
            tools=chat.tools(given["tools"]) if "tools" in given else (),
            source=self._source,
            values=self.metadata(row),
            provenance=provenance,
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
            paragraphs = list(map(storable, _paragraphs(passage)))
            text = "\n\n".join([text, *paragraphs] if self._input_follows else [*paragraphs, text])
        return Message("user", text)

    def _options(self, row: Row) -> tuple[str, ...]:
        listed = cells.tidy(row.get(self._columns.roles.get("options", "")))
        return answers.options(listed or [row.get(name) for name in self._columns.options])

    def _labelled_letter(self, row: Row) -> str | None:
        reference, listed = (
            cells.tidy(row.get(self._columns.roles.get(role, ""))) for role in ("reference", "options")
        )
        return answers.labelled_letter(reference, listed)

    def _reference(self, written: Any, options: tuple[str, ...]) -> Any:
        if written is None:
            return None
        if options and self._counting.first is not None:
            return self._counting.letters(written, options)
        if isinstance(written, int | float):
            return written
        if isinstance(written, str) and written not in options:
            written = self._reference_notation.reference(written)
        return answers.reference(written, self._plural)

    def metadata(self, row: Row) -> Row:
        values = {name: cells.tidy(row.get(name)) for name in self._columns.metadata}
        if self._from_cells:
            values |= {name: self._notations[name].value(v) for name, v in values.items() if isinstance(v, str)}
        if "metadata" in values and isinstance(nested := cells.structure(values["metadata"]), dict):
            values = {**nested, **values, "metadata": None}
        return {name: value for name, value in values.items() if _is_present(value)}


def _paragraphs(passage: Any) -> list[str]:
    match passage:
        case {"title": list(titles), "sentences": list(texts)}:
            return [f"{title}: {''.join(map(str, each))}" for title, each in zip(titles, texts, strict=False)]
        case {"contexts": list(texts)} | list(texts):
            return list(map(as_text, texts))
    return [as_text(passage)]


def _is_present(value: Any) -> bool:
    return math.isfinite(value) if isinstance(value, float) else value is not None and value != ""


def _refuse_spreadsheet_errors(given: Mapping[str, Any], prompt: str) -> None:
    for role in ("prompt", "reference", "response"):
        if given.get(role) in _SPREADSHEET_ERRORS and not _ABOUT_SPREADSHEETS.search(prompt):
            raise WorkbenchError(f"the {role} is the spreadsheet error {given[role]}.", _CORRECT)


def _checker(written: Any) -> str | None:
    if not written:
        return None
    if str(written).startswith(CUSTOM):
        raise WorkbenchError("a data file may not name a Python checker.", "Give it with --checker.")
    return registry.validate(str(written))


def _reply(given: Row, answered: str | None) -> Reply | None:
    score = cells.score(given.get("score"))
    if "response" not in given and answered is None and score is None:
        return None
    reply, ended = responses.read(given.get("response")), given.get("finish_reason")
    finish_reason = ending(ended) if ended and reply.finish_reason != "rejected" else reply.finish_reason
    return Reply(reply.text or answered or "", finish_reason, reply.reasoning, score=score)
