"""A file once it has been read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.checks import by_code
from workbench.checks.attempt import Checking
from workbench.core.errors import FieldSample
from workbench.core.messages import images_in
from workbench.core.records import Case, Reply, as_text
from workbench.core.text import abridged, counted, one_line
from workbench.logs.reading import Reading

Rows = list[tuple[Case, Reply | None]]
_SHOWN = 500  # characters of the first case


@dataclass(frozen=True)
class DataSet:
    name: str
    rows: Rows
    summary: str  # how the file was read, to be shown to the user
    reading: Reading
    fields: Sequence[FieldSample] = ()
    model: str | None = None  # the model that a log names
    files: tuple[Path, ...] = ()  # that it was read from

    @cached_property
    def cases(self) -> list[Case]:
        return list({case.id: case for case, _ in self.rows}.values())

    @property
    def is_recorded(self) -> bool:
        """Whether its rows have replies or scores, going by the first of them."""
        first = [(case, reply) for case, reply in self.rows[:20] if reply]
        return any(reply.text or reply.score is not None or reply.logged or case.episode for case, reply in first)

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
        images = list(map(str, images_in(case.messages)))[:3]
        checker = by_code.chosen(case, Checking(gradings={self.name: self.reading.grading}))
        reference = f"{one_line(as_text(case.reference))}, by the checker {checker}" if checker else "none"
        return [
            "The first case, as it was read:" if self.is_recorded else "The first case, as the model sees it:",
            *(f"  | {line}" for line in (*turns, *tools, *images, *abridged(case.text, _SHOWN).splitlines())),
            f"  Its reference: {reference}.",
            "To change that, name a column, as in --prompt-column, --reference-column or --passage-column.",
        ]
