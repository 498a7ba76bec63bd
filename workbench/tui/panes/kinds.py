"""The kinds of bad reply, each with its count, and the notes that could become one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from rich.text import Text

from workbench.app.cases import browsing
from workbench.app.handle import OpenSession
from workbench.app.modes import listing
from workbench.app.review import labelling
from workbench.core.records import Result
from workbench.core.text import one_line
from workbench.session import wording
from workbench.tui import draw, slow
from workbench.tui.forms.fields import whole_number
from workbench.tui.keys import action, row_action
from workbench.tui.messages import Did, Field, Form, Message, Pager, Show, Start, Work
from workbench.tui.text import kinds
from workbench.tui.view import View

if TYPE_CHECKING:
    from workbench.findings.kinds import Kind, Kinds
    from workbench.review.notes import LikeNotes

Row: TypeAlias = "Kind | LikeNotes"
_Card = tuple[Row, Sequence[tuple[Result, str]]]  # with some of its replies, and their notes
_SHOWN = 6


def _is_offered(row: Row) -> bool:
    return isinstance(row, slow.counting.LikeNotes)


class KindsView(View[Row]):
    scope = title = "kinds"
    purpose = "A kind is your name for one way in which replies are bad. L opens the reading queue, where t gives one."
    terms = "To split a kind, go through its replies with Enter, and give some of them another."
    is_short = True
    _known: Kinds | None = None

    def load(self, session: OpenSession) -> tuple[Kinds, Sequence[LikeNotes]]:
        return slow.counting.counts(session), slow.counting.like_notes(session)

    def take(self, loaded: tuple[Kinds, Sequence[LikeNotes]]) -> None:
        self._known = loaded[0]
        super().take([*(each for each in loaded[0].each if each.count.labelled), *loaded[1]])

    def key(self, row: Row) -> tuple[bool, str]:
        return _is_offered(row), row.name

    def read(self, session: OpenSession, row: Row) -> _Card:
        ids = (
            row.cases
            if isinstance(row, slow.counting.LikeNotes)
            else [each.id for each in slow.queue.of_kind(session, row.name)]
        )
        cards = (browsing.card(session, each) for each in browsing.by_id(session, ids[:_SHOWN]))
        return row, [(card.result, " ".join(each.note for each in card.opinions).strip()) for card in cards]

    @property
    def columns(self) -> Sequence[tuple[draw.Part, int]]:
        return kinds.COLUMNS

    def cells(self, row: Row) -> Sequence[draw.Part]:
        if isinstance(row, slow.counting.LikeNotes):
            return (f"Notes like “{one_line(row.name)}”", "accent"), f"{len(row.cases):,}", "Enter makes a kind"
        return kinds.cells(row)

    def lead(self, width: int) -> list[Text]:
        return [draw.heading(self._known.headline), *map(draw.muted, self._known.remarks)] if self._known else []

    def detail(self, card: _Card, width: int) -> list[Text]:
        row, shown = card
        lines = [] if isinstance(row, slow.counting.LikeNotes) or not row.judge else [draw.line(row.on_judge)]
        for result, note in shown:
            lines += [
                draw.field("Prompt", wording.both_ends(wording.in_brief(result.case), width - 12)),
                draw.field("Reply", one_line(result.reply.text, 2 * width)),
                *draw.fields(("Note", note)),
                draw.BLANK,
            ]
        return lines

    @row_action("enter", "replies")
    def replies(self, row: Row) -> Message:
        """Go through its replies; or make a kind of these notes"""
        return self._named(row) if _is_offered(row) else Show("review", subject=row.name)

    @row_action("r", "rename or merge")
    def rename(self, row: Row) -> Message:
        """Rename it. Another kind's name merges the two"""
        return self._named(row)

    def _named(self, row: Row) -> Message:
        def give(session: OpenSession, name: str) -> Message:
            if isinstance(row, slow.counting.LikeNotes):
                return Did(labelling.give_kind(session, row.cases, name))
            if row.name == slow.counting.UNSORTED:
                return Did(labelling.give_kind(session, [e.id for e in slow.queue.of_kind(session, row.name)], name))
            return Did(labelling.rename(session, row.name, name))

        def complete(typed: str) -> str | None:
            return next(
                (each.name for each in self.rows if each.name.startswith(typed) and not _is_offered(each)), None
            )

        field = Field("Name", one_line(row.name, labelling.LONGEST_KIND), complete=complete)
        return Form(
            "Name the kind", [field], lambda name: Work(lambda s: give(s, name)), "Another kind's name merges the two."
        )

    @row_action("f", "find where")
    def where(self, row: Row) -> Message:
        """Find where it happens, among the labelled replies"""

        def find(session: OpenSession) -> Message:
            found = [
                e.finding
                for e in listing.listed(slow.counting.where(session, row.name)).modes
                if e.finding.mode.is_confirmed
            ]
            lines = [each for e in found for each in (draw.heading(e.mode.title), draw.line(e.rates), draw.BLANK)]
            none = draw.line("No pattern is proved among the labelled replies. More labels may show one.")
            return Pager(f"Where “{row.name}” happens", lines or [none])

        return Work(find, doing="Finding modes…")

    @action("a", "ask a judge")
    def judge(self) -> Message:
        """Ask the judge to look for each kind, which narrows the counts"""

        def submit(calls: str) -> Message:
            budget = whole_number(calls, "Calls")
            return Start(lambda session: slow.counting.plan_judge(session, budget))

        return Form(
            "Ask the judge", [Field("Calls", "1000")], submit, "Each call is one reply and one kind. S names the judge."
        )
