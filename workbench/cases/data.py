"""Turns the rows of a data file into cases, with their recorded replies if there are any."""

from __future__ import annotations

import ast
import contextlib
import json
import math
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from workbench.cases import columns, tables
from workbench.checks import registry
from workbench.checks.verdict import ending
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Message, Reply, as_text
from workbench.core.text import storable

_SCORES = {"true": 1.0, "pass": 1.0, "yes": 1.0, "correct": 1.0, "c": 1.0, "p": 0.5}
_SCORES |= {"false": 0.0, "fail": 0.0, "no": 0.0, "incorrect": 0.0, "i": 0.0, "n": 0.0}
_ROLES = {"human": "user", "gpt": "assistant", "developer": "system", "model": "assistant"}
# What `export` puts before a cell that a spreadsheet would take for a formula.
_GUARDED = re.compile(r"^'(?='*[=+\-@\t\r])")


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


def read_data(path: Path, reading: Reading | None = None) -> DataSet:
    reading = reading or Reading()
    table = tables.read_table(path, reading.encoding, reading.columns.get("prompt"))
    return from_table(table, path, reading)


def from_table(table: tables.Table, path: Path, reading: Reading, model: str | None = None) -> DataSet:
    chosen = columns.choose(table.names, reading.columns, path)
    name = storable(path.name.removesuffix(".gz").rsplit(".", 1)[0])
    reader = _RowReader(name, table, chosen)
    rows = []
    for number, row in table.rows:
        try:
            rows.append(reader.read(row))
        except (ValueError, WorkbenchError) as error:
            remedy = error.remedy if isinstance(error, WorkbenchError) else "Correct or remove the row."
            raise WorkbenchError(f"{path}, row {number}: {error.args[0].rstrip('.')}.", remedy) from None
    return DataSet(name, rows, f"{path.name}: {len(rows):,} rows. {table.note}Columns: {chosen}.", model)


def content_text(content: Any) -> str:
    """The text of a message, whose content may be a list of parts."""
    if isinstance(content, list) and all(isinstance(part, Mapping) for part in content):
        return "".join(str(part.get("text") or "") for part in content)
    return "" if content is None else as_text(content)


def _literal(value: Any) -> Any:
    """A list or an object that was written as text, as JSON or as Python prints it."""
    if isinstance(value, str) and value.strip()[:1] + value.strip()[-1:] in ("[]", "{}"):
        for parse in (json.loads, ast.literal_eval):
            with (
                contextlib.suppress(ValueError, SyntaxError, RecursionError, TypeError),
                warnings.catch_warnings(action="ignore"),
            ):
                return json.loads(json.dumps(parse(value.strip())))
    return value


def _typed(cell: Any) -> Any:
    """A metadata cell as the number or truth value that it spells, unless it has leading zeros."""
    if not isinstance(cell, str):
        return cell
    if re.fullmatch(r"-?(?:0|[1-9]\d{0,14})(\.\d{1,15})?", cell):
        return float(cell) if "." in cell else int(cell)
    return {"true": True, "false": False}.get(cell.lower(), cell)


class _RowReader:
    def __init__(self, name: str, table: tables.Table, chosen: columns.Columns) -> None:
        self._name, self._table, self._columns = name, table, chosen
        reference = chosen.roles.get("reference", "")
        written = [row.get(reference) for _, row in table.rows]
        self._plural = table.from_cells and columns.canonical(reference).endswith("s")
        self._commas = table.decimal_comma and any(re.fullmatch(r"-?\d+,(\d\d?|\d{4,})", str(each)) for each in written)
        # A column of small whole numbers beside options counts them, from 0 if a 0 occurs, unless they are the options.
        options = [self._options(row) for _, row in table.rows] if "options" in chosen.roles or chosen.options else []
        counts = options and all(re.fullmatch(r"\d\d?", str(each)) for each in written)
        spelled = all(str(each) in among for each, among in zip(written, options, strict=False))
        self._indexed = bool(counts and not spelled)
        from_one = any(str(each) == str(len(among)) for each, among in zip(written, options, strict=False))
        self._first_index = int(from_one and "0" not in map(str, written))

    def _cell(self, row: Mapping[str, Any], role: str) -> Any:
        value = row.get(self._columns.roles.get(role, ""))
        if isinstance(value, str):
            value = storable(value).replace("\r\n", "\n").strip()
            return (_GUARDED.sub("", value) if self._table.from_cells else value) or None
        return None if isinstance(value, float) and math.isnan(value) else value

    def read(self, row: Mapping[str, Any]) -> tuple[Case, Reply | None]:
        if (
            sum(len(value) if isinstance(value, str) else len(str(value)) for value in row.values())
            > tables.LARGEST_ROW
        ):
            raise ValueError(f"it is over {tables.LARGEST_ROW:,} characters long, which is the limit")
        turns = self._turns(row)
        answered = turns.pop()["content"] if len(turns) > 1 and turns[-1]["role"] == "assistant" else None
        if not turns or not turns[-1]["content"]:
            raise ValueError(f"the prompt ({self._columns.roles['prompt']!r}) is blank")
        options, check = self._options(row), self._cell(row, "check")
        if len(options) > len(ascii_uppercase):
            raise ValueError("it has over 26 options")
        if check and str(check).startswith(registry.CUSTOM):
            raise ValueError("a data file may not name a Python checker; give it with --checker")
        case = Case(
            prompt=turns[-1]["content"],
            reference=self._reference(row, options),
            check=registry.validate(str(check)) if check else None,
            options=options,
            context=tuple(turns[:-1]),
            tools=self._tools(row),
            source=self._name,
            values=self._metadata(row),
        )
        return case, self._reply(row, answered)

    def _turns(self, row: Mapping[str, Any]) -> list[Message]:
        prompt = self._cell(row, "prompt")
        listed = _literal(prompt)
        if isinstance(listed, list) and listed and all(isinstance(turn, Mapping) for turn in listed):
            return [self._turn(turn) for turn in listed]
        if isinstance(prompt, Mapping | list):
            raise ValueError("the prompt is neither text nor a list of chat messages")
        passage = self._cell(row, "passage")
        passage = "\n\n".join(map(as_text, passage)) if isinstance(passage, list) else passage
        parts = [as_text(part) for part in (passage, prompt) if part is not None]
        if columns.canonical(self._columns.roles.get("passage")) == "input":
            parts.reverse()
        system = [{"role": "system", "content": as_text(text)}] if (text := self._cell(row, "system")) else []
        return [*system, {"role": "user", "content": "" if prompt is None else "\n\n".join(parts)}]

    @staticmethod
    def _turn(turn: Mapping[str, Any]) -> Message:
        role = str(turn.get("role") or turn.get("from") or "user")
        content = content_text(turn.get("content", turn.get("value")))
        calls = as_text(turn["tool_calls"]) if turn.get("tool_calls") else ""
        return {"role": _ROLES.get(role, role), "content": storable(content or calls).strip()}

    def _options(self, row: Mapping[str, Any]) -> tuple[str, ...]:
        listed = _literal(self._cell(row, "options")) or [row.get(name) for name in self._columns.options]
        if isinstance(listed, Mapping):
            listed = listed.get("text") or list(listed.values())
        if isinstance(listed, str):
            listed = re.split(
                r"\n" if "\n" in listed else r"\|" if "|" in listed else ";" if ";" in listed else ",", listed
            )
        options = (
            ["" if each is None else storable(as_text(each)).strip() for each in listed]
            if isinstance(listed, list)
            else []
        )
        while options and not options[-1]:
            options.pop()
        labelled = [
            re.match(rf"\(?{letter}[.):] +(.+)", each, re.DOTALL)
            for letter, each in zip(ascii_uppercase, options, strict=False)
        ]
        return (
            tuple(match[1] for match in labelled if match) if all(labelled) and len(options) <= 26 else tuple(options)
        )

    def _reference(self, row: Mapping[str, Any], options: tuple[str, ...]) -> Any:
        reference = self._cell(row, "reference")
        if self._indexed:
            if not 0 <= int(reference) - self._first_index < len(options):
                raise ValueError(f"the reference {reference} is not the number of an option")
            return ascii_uppercase[int(reference) - self._first_index]
        if isinstance(reference, Mapping) and isinstance(reference.get("text") or reference.get("aliases"), list):
            return reference.get("text") or reference["aliases"]
        if not isinstance(reference, str):
            return reference
        if worked := re.search(r"(?:^|\s)#### *(\S[^\n]*)$", reference):
            return worked[1]
        listed = _literal(reference)
        if isinstance(listed, Mapping) or (
            isinstance(listed, list) and all(isinstance(x, str | Mapping) for x in listed) and listed
        ):
            return listed
        if self._commas and re.fullmatch(r"-?[\d.]+,\d+", reference):
            return reference.replace(".", "").replace(",", ".")
        return (
            [part.strip() for part in reference.split(";") if part.strip()]
            if self._plural and ";" in reference
            else reference
        )

    def _tools(self, row: Mapping[str, Any]) -> tuple[Mapping[str, Any], ...]:
        listed = _literal(self._cell(row, "tools")) or []
        tools = (
            [tool.get("function", tool) for tool in listed if isinstance(tool, Mapping)]
            if isinstance(listed, list)
            else []
        )
        return tuple(tool for tool in tools if isinstance(tool, Mapping) and "name" in tool)

    def _metadata(self, row: Mapping[str, Any]) -> dict[str, Any]:
        values = {name: row.get(name) for name in self._columns.metadata}
        if isinstance(nested := _literal(values.get("metadata")), Mapping):
            values = {**nested, **values, "metadata": None}
        typed = {
            k: _typed(v.strip()) if self._table.from_cells and isinstance(v, str) else v for k, v in values.items()
        }
        return {k: v for k, v in typed.items() if v is not None and v != "" and v == v}

    def _reply(self, row: Mapping[str, Any], answered: str | None) -> Reply | None:
        response, score = self._cell(row, "response"), self._score(self._cell(row, "score"))
        if "response" not in self._columns.roles and answered is None and score is None:
            return None
        ended = self._cell(row, "finish_reason")
        if isinstance(response, Mapping) and isinstance(response.get("choices"), list) and response["choices"]:
            ended = ended or response["choices"][0].get("finish_reason")
            response = response["choices"][0].get("message")
        if isinstance(response, Mapping) and "role" in response:
            response = self._turn(response)["content"]
        text = (
            as_text(response) if isinstance(response, list) and not content_text(response) else content_text(response)
        )
        return Reply(storable(text or answered or ""), ending(ended), score=score)

    @staticmethod
    def _score(written: Any) -> float | None:
        if written is None:
            return None
        text = str(written).strip().lower().replace(",", ".")
        with contextlib.suppress(ValueError):
            score = _SCORES[text] if text in _SCORES else float(text.rstrip("%")) / (100 if "%" in text else 1)
            if 0 <= score <= 1:
                return score
        raise WorkbenchError(f"the score {written!r} is not from 0 to 1", "Rescale it, or give --score-column none.")
