"""How a data set's replies get their verdicts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from workbench.core.records import Case, as_text
from workbench.core.text import counted

_WORDS = {
    "number": "as a number",
    "choice": "as one of the options",
    "yesno": "as yes or no",
    "literal": "as a Python value",
    "record": "field by field",
    "json": "as JSON",
    "tool": "as tool calls",
    "sql": "as SQL",
    "code": "by running the tests",
    "list": "as a list",
    "date": "as a date",
    "latex": "as mathematics",
    "exact:case": "letter for letter",
}


@dataclass(frozen=True)
class Grading:
    """Where a reply's answer is, and how it is compared with the reference."""

    checker: str | None = None  # with none, each reference chooses its own
    answer_in: str | None = None  # the JSON key, the tag or the line's label under which replies give their answer
    labels: tuple[str, ...] = ()
    has_replies: bool = False  # so an empty one is a missing reply, and not a log of scores alone
    marks_answer: bool = False  # whole replies mark their answer, so one that stops short of that was cut off
    overrules: bool = True  # code that is sure may overrule the file's own verdict
    task: str | None = None  # the column that names each case's task
    tasks: Mapping[str, Grading] = field(default_factory=dict)  # by that column's value

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Grading:
        tasks = {name: cls.load(each) for name, each in stored.get("tasks", {}).items()}
        return cls(**{**stored, "labels": tuple(stored.get("labels", ())), "tasks": tasks})

    def dump(self) -> dict[str, Any]:
        """The fields that are not at their defaults."""
        names = (each.name for each in fields(self) if getattr(self, each.name) != getattr(ROW_BY_ROW, each.name))
        tasks = {"tasks": {name: each.dump() for name, each in self.tasks.items()}} if self.tasks else {}
        return {name: getattr(self, name) for name in names} | tasks

    def of(self, case: Case) -> Grading:
        """The grading of the case's task."""
        return self.tasks.get(as_text(case.values.get(self.task)), self) if self.task else self

    def __str__(self) -> str:
        if self.tasks:
            ways = list(dict.fromkeys(map(str, self.tasks.values())))
            return f"for each {self.task} in its own way ({'; '.join(ways[:4])}{'; …' if ways[4:] else ''})"
        if self.labels:
            how = f"as one of {counted(len(self.labels), 'label')}"
        else:
            name = "record" if (self.checker or "").startswith("record:") else self.checker
            how = _WORDS.get(name, f"by {name}") if name else "by the form of each reference"
        return f"{how}, with the answer under {self.answer_in!r}" if self.answer_in else how


ROW_BY_ROW = Grading()
