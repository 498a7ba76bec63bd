"""A filtered list of cases. The Failures pane is one, and so is the list behind any group, node or mode."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from rich.text import Text

from workbench.app import views
from workbench.app.cases import browsing, similar, triage
from workbench.app.cases.browsing import CaseCard
from workbench.app.cases.triage import Decision
from workbench.app.handle import OpenSession
from workbench.app.review import labelling
from workbench.core.investigation import Citation
from workbench.core.records import Label, Result
from workbench.core.text import abridged, one_line
from workbench.tui import draw
from workbench.tui.forms import asking, experiments, labels, links
from workbench.tui.keys import action, bind, bind_row, row_action
from workbench.tui.messages import Did, Field, Form, Message, Pager, Picker, Say, Show, ShowCases, Work, in_thread
from workbench.tui.text import runs
from workbench.tui.text.cases import as_evidence, as_json, case_detail, case_lines
from workbench.tui.text.replies import reasoning_of
from workbench.tui.view import View

_Card = tuple[CaseCard, Mapping[int, Result]]  # with the results of the rows nearby
_REMEMBERED = 500


def _label(session: OpenSession, seqs: Sequence[int], value: Label) -> Decision:
    return labelling.label(session, [each.case.id for each in browsing.at(session, seqs).values()], value)


class CasesView(View[int]):
    scope = "cases"
    purpose = (
        "Cases are listed here for review, and your label overrides the check. After the verdict, + marks one that "
        "you labelled good, - one that you labelled bad, and j a judge's verdict."
    )
    is_tab = wraps = True
    suffix = ".jsonl"

    def __init__(self, subject: ShowCases | None = None, wanted: int | None = None) -> None:
        super().__init__(subject or ShowCases("verdict:fail", "Failures"), wanted)
        self.title, self.filter, self.sort = one_line(self.subject.title, 100), self.subject.filter, browsing.SORTS[0]
        # A case that was just labelled may no longer match. It stays, so that rows never shift under the cursor.
        self._touched: set[int] = set()
        # A label or a poll has every row read again, and changes few of them.
        self._drawn: dict[tuple[int, int], tuple[Result, list[Text]]] = {}

    def load(self, session: OpenSession) -> tuple[tuple[str, str], Sequence[int]]:
        asked = self.filter, self.sort
        return asked, browsing.matching(session, *asked, list(self._touched), self.subject.among)

    def take(self, loaded: tuple[tuple[str, str], Sequence[int]]) -> None:
        if loaded[0] == (self.filter, self.sort):
            self.marked |= set(loaded[1]) if self.subject.marked and not self.rows else set()
            super().take(loaded[1])

    def read(self, session: OpenSession, row: int) -> _Card:
        nearby, known = {row, *self.nearby()}, card[1] if (card := self.card) else {}
        results = {seq: known[seq] for seq in nearby & known.keys()}
        results |= browsing.at(session, list(nearby - results.keys()))
        return browsing.card(session, results[row]), results

    @property
    def selected(self) -> Any:
        return self.card[0]

    def place_of(self, key: Any) -> int | None:
        return self.cursor if self.current == key else self.rows.index(key) if key in self.rows else None

    def place(self) -> dict[str, Any]:
        return super().place() | {"filter": self.filter, "sort": self.sort}

    def restore(self, place: dict[str, Any]) -> None:
        super().restore(place)
        self.filter = place.get("filter", self.filter)
        self.sort = place["sort"] if place.get("sort") in browsing.SORTS else self.sort

    def when_empty(self) -> list[Text]:
        said = "Verified failures are listed here for review. Press b to take a baseline, or P to probe."
        if self.status and self.status.totals.overall.total:
            yet = "yet " if self.status.state == "running" else ""
            said = f"No case {yet}matches {self.filter or 'this'}. / changes the filter."
        return [draw.line(said), *runs.news(self.status, ("ask",))]

    def header(self, width: int) -> Text:
        about = f"{self.filter or 'all cases'}{'' if self.sort == browsing.SORTS[0] else f', by {self.sort}'}"
        marked = f"  {len(self.marked):,} marked" if self.marked else ""
        return draw.line("   ", (f"/ {about}{marked}", "accent"))

    def lines(self, row: int, width: int) -> list[Text]:
        if not (result := self.card and self.card[1].get(row)):
            return [draw.BLANK]
        if not (known := self._drawn.get((row, width))) or known[0] != result:
            if len(self._drawn) >= _REMEMBERED:
                self._drawn.clear()
            known = self._drawn[row, width] = result, case_lines(result, width)
        return known[1]

    def detail(self, card: _Card, width: int) -> list[Text]:
        return case_detail(card[0], self.status, width, self.detail_height)

    def as_text(self, session: OpenSession, rows: Sequence[int]) -> str:
        return "\n".join(map(as_json, browsing.at(session, rows).values()))

    def evidence(self, session: OpenSession) -> list[Citation]:
        return [as_evidence(each) for each in browsing.at(session, self.chosen()[:200]).values()]

    def _decide(self, value: str, decide: Callable[..., Decision] = _label) -> Message:
        seqs, here = self.chosen(), self.current

        def done(decision: Decision) -> Message:
            self._touched.update(seqs)
            advance, self.marked = decide is _label and not self.marked, set()
            return Did(decision, advance=advance, undone=lambda: self.move((self.place_of(here) or 0) - self.cursor))

        return Work(lambda session: decide(session, seqs, value), done) if seqs else None

    def _requery(self, text: str, sort: str) -> None:
        self.filter, self.sort, self._touched, self.marked = text.strip(), sort, set(), set()
        self.loaded, self.stale = False, True

    confirm = bind_row(
        "- c", "Confirm that the reply is bad, and move on", lambda self, _: self._decide(Label.UPHELD), "bad"
    )
    reject = bind_row(
        "+ = x",
        "Reject the failure: label the reply good, and move on",
        lambda self, _: self._decide(Label.OVERRULED),
        "good",
    )
    note = bind_row("N", "Write a note on it", lambda self, card: labels.note(card))
    kind = bind_row(
        "t", "Give it a kind, which labels it bad", lambda self, card: labels.kind([card.result.case.id], Did)
    )
    skip = bind("s", "Skip it", lambda self: self.move(1))

    @action("/", "filter")
    def refilter(self) -> Message:
        """Filter by words and fields"""

        def submit(text: str) -> Message:
            return Work(lambda session: browsing.check_filter(session, text), lambda _: self._requery(text, self.sort))

        field = partial(Field, "Filter", self.filter and f"{self.filter} ", "verdict:fail family:dates -tag:seen")
        return Work(lambda s: Form("Filter", [field(browsing.completer(s))], submit, browsing.FILTER_HELP))

    @row_action("l")
    def reasoning(self, card: CaseCard) -> Message:
        """Unfold the whole prompt, and the reply's reasoning"""
        thought = reasoning_of(card.result.reply)[0]
        lines = [draw.heading("Reasoning"), draw.line(abridged(thought, 40_000)), draw.BLANK] if thought else []
        return Pager("The whole case", [*lines, *case_detail(card, self.status, 76, None)])

    @row_action("enter", "open")
    def related(self, card: CaseCard) -> Message:
        """Open an episode; for any other case, go to its modes, node, family, seed or hypotheses"""
        return Show("episode", subject=card.result.case.id) if card.episode else Work(partial(links.of_case, card))

    edit_and_ask = bind_row("e", "Edit its reference, or its prompt to ask that now", in_thread(asking.edited), "edit")

    @action("n")
    def next_unreviewed(self) -> Message:
        """Go to the next unreviewed case"""
        rows, order, none = self.rows, self.onwards(), Say("Every case here has been reviewed.")
        find = partial(browsing.first_unreviewed, seqs=rows, order=order)
        return Work(find, lambda at: none if at is None else self.move(at - self.cursor))

    mark = bind("space", "Mark it; the next action takes all the marked cases", View.toggle_mark)

    @action("*")
    def mark_all(self) -> Message:
        """Mark every case in the list"""
        self.marked = set(self.rows)
        return Say(f"Marked {len(self.marked):,}. Esc clears the marks.")

    @action("#")
    def tag(self) -> Message:
        """Tag it; -name takes a tag off"""
        return Form("Tag", [Field("Tag", "", "seen")], lambda n: self._decide(n, triage.tag) if n.strip("-") else None)

    @action("o")
    def order(self) -> Message:
        """Order the list in another way"""
        return Picker("Sort by", {sort: sort for sort in browsing.SORTS}, partial(self._requery, self.filter))

    @row_action("m", "more like this")
    def more_like_this(self, card: CaseCard) -> Message:
        """Show more like this: the cases most like this one"""
        return Work(lambda s: ShowCases("", "like this", similar.most_like(s, card.result)), doing="Comparing…")

    @row_action("v")
    def neighbours(self, card: CaseCard) -> Message:
        """View its more general and more specific neighbours"""
        return Show("neighbours", subject=card.result)

    @row_action("E")
    def experiment(self, card: CaseCard) -> Message:
        """Start an experiment on its mode, or on a rule of your own"""

        def choose(session: OpenSession) -> Message:
            modes = (m.id for m in views.every_mode(session) if m.id in card.modes and m.is_confirmed)
            return experiments.choose(self.evidence(session), card.result.case.family, next(modes, None))

        return Work(choose)

    show_signs = bind("i", "Inspect the signs of all the session's failures", Show("signs"))
    probe_around = bind_row("a", "Ask more around this case", in_thread(asking.around))
