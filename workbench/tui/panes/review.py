"""The reading queue: one reply at a time, which one key labels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from workbench.app.cases import browsing
from workbench.app.cases.browsing import CaseCard
from workbench.app.cases.triage import Decision
from workbench.app.handle import OpenSession
from workbench.app.review import labelling
from workbench.core.records import Label, Result
from workbench.core.text import abridged, one_line
from workbench.tui import draw, slow
from workbench.tui.forms import labels
from workbench.tui.keys import action, bind, bind_row, row_action
from workbench.tui.messages import Did, Message, Pager, Say, Show, Work
from workbench.tui.text import episodes, replies
from workbench.tui.text import kinds as kind_text
from workbench.tui.text.cases import case_detail, opinion_lines
from workbench.tui.view import View

if TYPE_CHECKING:
    from workbench.app.review.queue import Offer, Upcoming
    from workbench.review.learner import Learner

_Card = tuple["Offer", CaseCard, Mapping[str, Result]]  # with the results of the rows nearby
_AHEAD = 60  # replies, which nobody reads in the time that the next ones take to choose
_PROMPT = 400  # characters, so that the reply is on the screen


class ReviewView(View["Offer"]):
    scope, title = "review", "reading"
    subject: str | None  # a kind, to go through its replies in place of the queue
    purpose = "Replies are offered here for you to label, and Tab counts the kinds of bad one."
    terms = "Replies that are picked at random give the counts. The others are picked to show you more of a kind."
    keyed_by, flows = "id", False
    is_endless, list_share, wide_share = True, 0.15, 0.3

    _known: Upcoming | None = None
    _learner: Learner | None = None
    _is_learning = _is_random = False
    _settled = 0  # the first rows, which stay as they are whatever is learnt

    def load(self, session: OpenSession) -> Upcoming:
        if self.subject:
            return slow.queue.Upcoming(slow.queue.of_kind(session, self.subject), slow.counting.counts(session))
        learner = None if self._is_random else self._learner
        return slow.queue.upcoming(session, _AHEAD, learner, [each.id for each in self._staying()])

    def take(self, loaded: Upcoming) -> None:
        self._known, staying = loaded, self.rows if self.subject else self._staying()
        ids = {each.id for each in staying}
        super().take([*staying, *(each for each in loaded.offers if each.id not in ids)])

    def _staying(self) -> Sequence[Offer]:
        self._settled = max(self._settled, self.cursor + 1)
        return self.rows[: self._settled]

    def read(self, session: OpenSession, row: Offer) -> _Card:
        near = {each.case.id: each for each in browsing.by_id(session, (e.id for e in (row, *self.nearby())))}
        return row, browsing.card(session, near[row.id]), near

    def when_empty(self) -> list[Text]:
        return [draw.line(f"None is left to read. {self.purpose}")]

    def lead(self, width: int) -> list[Text]:
        return kind_text.lead(self._known.kinds, width) if self._known else []

    def row(self, row: Offer, width: int) -> Text:
        if not (result := self.card and self.card[2].get(row.id)):
            return draw.BLANK
        sign = draw.glyph(result.verdict if result.label else "")
        return draw.columns(width, (sign, 1), (one_line(result.reply.text, width), 0))

    def detail(self, card: _Card, width: int) -> list[Text]:
        offer, shown, result = card[0], card[1], card[1].result
        lines = [draw.muted(", ".join(filter(None, (f"Case {offer.id[:8]}", offer.why)))), *opinion_lines(shown)]
        if shown.episode:
            return [*lines, *episodes.outline(shown.episode, width)]
        turns = [
            draw.field(each.role.capitalize(), one_line(each.text, 2 * width)) for each in result.case.context[-2:]
        ]
        prompt = draw.field("Prompt", abridged(result.case.own_text, _PROMPT))
        return [*lines, *turns, prompt, draw.BLANK, *replies.reply_lines(result)]

    def _ids(self) -> list[str]:
        return [each.id for each in self.chosen()]

    def _done(self, decision: Decision) -> Message:
        here, advance, self.marked = self.cursor, not self.marked, set()
        self._settled = max(self._settled, here + 2)
        did = Did(decision, advance=advance, undone=lambda: self.move(here - self.cursor))
        has_bad = bool(self._known and self._known.kinds.bad.labelled)
        if self._is_learning or self.subject or not has_bad:
            return did
        self._is_learning = True
        return did, Work(
            lambda s: slow.queue.learn(s), self._learnt, "Learning from the bad replies. Read on meanwhile."
        )

    def _learnt(self, learner: Learner | None) -> None:
        self._learner, self._is_learning, self.stale = learner, learner is not None, True

    def _label(self, _: Offer, value: Label) -> Message:
        return Work(partial(labelling.label, case_ids=self._ids(), value=value), self._done)

    good = bind_row("+ =", "Label it good, and move on", partial(_label, value=Label.OVERRULED), "good")
    bad = bind_row("-", "Label it bad, and move on", partial(_label, value=Label.UPHELD), "bad")
    kind = bind_row(
        "t",
        "Give it a kind, which labels it bad, and move on",
        lambda self, _: labels.kind(self._ids(), self._done),
        "kind",
    )
    note = bind_row("e", "Edit your note on it", lambda self, _: labels.note(self.card[1]), "note")

    @row_action("m", "more like it")
    def more_like_this(self, row: Offer) -> Message:
        """Show more like this: read next the replies that are most like it"""
        seen = {each.id for each in self._staying()}

        def put_next(offers: Sequence[Offer]) -> Message:
            ids, at = {each.id for each in offers} - {each.id for each in self.rows[: self.cursor + 1]}, self.cursor + 1
            self.rows = [
                *self.rows[:at],
                *(e for e in offers if e.id in ids),
                *(e for e in self.rows[at:] if e.id not in ids),
            ]
            self._settled = at + len(ids)
            self.forget()
            return Say(f"The next {len(ids)} replies are those most like case {row.id[:8]}.")

        return Work(lambda session: slow.queue.like(session, row.id, seen), put_next, "Comparing the replies…")

    kinds = bind("tab", "Count the kinds, and rename or merge them", Show("kinds"), "kinds")
    mark = bind("space", "Mark it; the next label goes to all the marked replies", View.toggle_mark)

    @action("o")
    def at_random(self) -> Message:
        """Order the replies at random, which narrows the counts fastest; or mix them again"""
        self._is_random, self.stale = not self._is_random, True
        return Say("All are now picked at random." if self._is_random else "Some are now picked for their likeness.")

    @row_action("enter")
    def whole(self, row: Offer) -> Message:
        """Show the whole case"""
        card = self.card[1]
        return (
            Show("episode", subject=row.id) if card.episode else Pager("Case", case_detail(card, self.status, 76, None))
        )
