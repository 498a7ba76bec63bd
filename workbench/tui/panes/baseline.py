"""The Baseline pane: what is known. Its findings come first, and then the share right by group."""

from typing import Literal

from rich.text import Text

from workbench.app import views
from workbench.app.cases import browsing
from workbench.app.handle import OpenSession
from workbench.app.views import Group, ModeCard, Overview
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Citation
from workbench.core.records import Result
from workbench.core.settings import ModelSettings
from workbench.core.text import one_line
from workbench.session.findings import ModeFinding
from workbench.tui import draw, slow
from workbench.tui.forms import links, remedies, starting
from workbench.tui.keys import action, bind, row_action
from workbench.tui.messages import Message, Show, ShowCases, Switch
from workbench.tui.text import documents, kinds, overview, profile, runs
from workbench.tui.text import modes as mode_text
from workbench.tui.view import View

Row = ModeFinding | Group | Literal["unexplained", "labels", "trends"]
_Card = tuple[Row, ModelSettings | None, ModeCard | list[Result] | None]
_UNEXPLAINED = "is:wrong is:unexplained"


def _group_lines(row: Group, width: int) -> list[Text]:
    tally, room = row.tally, width // 5
    estimate = row.estimate if tally.pass_rate.total else None
    share, bar = (
        (estimate, draw.interval(estimate, room)) if estimate else (tally.right, draw.rate_bar(tally.right, room))
    )
    counts = f"{tally.total:,}", -7
    return draw.wrapped(width, (one_line(row.name, 200), 0), (f"{share} right", -19), (bar, room), counts)


class BaselinePane(View[Row]):
    scope, title = "baseline", "Baseline"
    purpose = (
        "A baseline is the target's pass rate on cases that nobody picked for being hard. "
        "Press b to take one, A for a profile from few probes, or P to probe for failures straight away."
    )
    terms = (
        "A finding's bar is its share of all the failures; findings can overlap. They are ordered by how many more "
        "failures each has than the other cases would lead you to expect. A range is a 95% interval."
    )
    is_tab = wraps = True
    list_share, wide_share = 0.55, 0.55
    filled_by = ("baseline",)
    _known: Overview | None = None

    def load(self, session: OpenSession) -> Overview:
        return views.overview(session, is_first=not self.loaded)

    def take(self, loaded: Overview) -> None:
        had_none = not (self._known and self._known.findings)
        is_new = had_none and not self.cursor and self.wanted is None
        self._known, self.stale = loaded, self.stale or not loaded.is_whole
        left: list[Row] = ["unexplained"] if loaded.findings and loaded.unexplained.count else []
        left += ["labels"] if loaded.tables else []
        left += ["trends"] if loaded.trends else []
        super().take([*loaded.findings, *left, *loaded.groups])
        if is_new:  # the first finding takes the cursor from the totals
            self.cursor = 0
        if had_none and loaded.findings:  # they arrive above the cursor, and must not be out of sight
            self.top = 0

    def read(self, session: OpenSession, row: Row) -> _Card:
        if isinstance(row, Group):
            return row, session.model(), None
        shown = browsing.first(session, _UNEXPLAINED, 8) if isinstance(row, str) else views.mode_card(session, row.mode)
        return row, None, shown

    def key(self, row: Row) -> str:
        if isinstance(row, Group):
            return row.name if row.estimate else row.filter
        return row if isinstance(row, str) else f"mode:{row.mode.id}"

    def lead(self, width: int) -> list[Text]:
        return overview.lead(self._known, self.status, width) if self._known else []

    def when_empty(self) -> list[Text]:
        """A probe with no baseline has results before it has any row here."""
        if not (self._known and self._known.totals.overall.total):
            is_probing = (
                self.status and self.status.state == "running" and self.status.run and self.status.run.kind == "probe"
            )
            return [draw.line("A probe is under way. 2 follows it.")] if is_probing else super().when_empty()
        if self._known.totals.is_unjudged:
            return [*self.lead(80), draw.BLANK, *(kinds.lead(self._known.kinds, 78) if self._known.kinds else ())]
        return [*self.lead(80), draw.muted("A search seeks failures. For the share right, b takes a baseline.")]

    def header(self, width: int) -> Text | None:
        if not (self._known and self._known.findings):
            return None
        is_all_failed = self._known.unexplained.total == self._known.totals.overall.failed
        return draw.columns(width, ("Findings", 0), (f"share of {'failures' if is_all_failed else 'all those'}", -18))

    def lines(self, row: Row, width: int) -> list[Text]:
        assert self._known  # there are rows only once it is loaded
        if isinstance(row, Group):
            return _group_lines(row, width)
        if row == "labels":
            return [draw.columns(width, ("", 1), ("Labels: precision, recall and what is confused with what", 0))]
        if row == "trends":
            return overview.trend_lines(self._known, width)
        if isinstance(row, str):
            return [overview.unexplained_line(self._known, width)]
        return overview.finding_lines(row, self._known.unexplained.total, width)

    def detail(self, card: _Card, width: int) -> list[Text]:
        row, target, shown = card
        if isinstance(shown, ModeCard):
            return mode_text.evidence_first(shown, width)
        if isinstance(row, Group):
            return self._card((row, target), width)
        if row == "labels":
            return overview.label_tables(self._known.tables if self._known else {})
        if row == "trends" and self._known:
            return documents.lines(
                (e for each in self._known.trends for e in slow.trends.of_trend(each, width // 3)), width
            )
        return mode_text.exchanges(shown or [], width, "Cases that no mode holds")

    def evidence(self, session: OpenSession) -> list[Citation]:
        return [mode_text.as_evidence(row.mode)] if isinstance(row := self.current, ModeFinding) else []

    def _finding(self) -> ModeFinding:
        """The finding under the cursor, or else the first."""
        if not (self._known and self._known.findings):
            raise WorkbenchError("There is no confirmed mode yet.", "f finds modes, and P probes for more.")
        return row if isinstance(row := self.current, ModeFinding) else self._known.findings[0]

    def _card(self, card: tuple[Group, ModelSettings | None], width: int) -> list[Text]:
        (row, target), status = card, self.status
        if row.profiled:
            weakest = draw.muted(f"Next: a probes the weakest dimension, {row.profiled[1].weakest.name}.")
            return [*profile.card(*row.profiled, status.sampled if status else None, width), weakest]
        if row.estimate and status:
            return [draw.line(str(status.sampled)), draw.muted("Each probe is weighted by the cases it stands for.")]
        lines = [draw.line((row.name.strip(), "heading"), f"  {row.tally}")]
        lines += [draw.muted("A range is a 95% interval. The pass rate leaves out the unverified cases."), draw.BLANK]
        if not status:
            return lines
        lines += draw.fields(("Target", status.target), ("System prompt", target.system if target else ""))
        causes = ", ".join(f"{why} ({count:,})" for why, count in status.totals.unverified.items())
        lines += draw.fields(("Unverified in the session", causes))
        lines += [draw.line(each) for each in (*(self._known.remarks if self._known else ()), *status.notes)]
        if status.stability:
            lines.append(draw.line(views.describe_stability(status.stability), (" (filter is:flaky)", "muted")))
        if (agreement := status.judge_agreement).total:
            lines.append(draw.field("Your labels agree with the judge", f"{agreement} of {agreement.total}"))
        stopped = runs.outcome(status.run) if status.run and status.run.cause else []
        return [*stopped, *lines, *runs.spending(status)]

    @row_action("enter", "cases")
    def cases(self, row: Row) -> Message:
        """List its cases"""
        if isinstance(row, Group):
            return ShowCases(row.filter, row.name.strip())
        if row in ("labels", "trends"):
            return ShowCases("verdict:fail", "failures")
        return ShowCases(_UNEXPLAINED, row) if isinstance(row, str) else links.failures_of(row.mode)

    remedy = bind("C", "Seek a remedy for this finding", lambda self: remedies.seek(self._finding().mode), "remedy")
    recipe = bind("Y", "Show its remedy, to paste", lambda self: remedies.show(self._finding().mode))
    mode = bind("M", "Open it as a mode", lambda self: Show("modes", self._finding().mode.id), "mode")
    find = bind("f", "Find modes in the replies so far; this calls no model", starting.analyse("modes"))
    unverified = bind("U", "List the unverified cases", ShowCases("verdict:unverified", "unverified"), "unverified")
    assess = bind("A", "Draw up a reliability profile from few probes", starting.with_target(starting.assess))

    @action("a")
    def probe_weakest(self) -> Message:
        """Ask more in the profile's weakest dimension"""
        if not (found := next((row.profiled[1] for row in self.rows if isinstance(row, Group) and row.profiled), None)):
            raise WorkbenchError("There is no profile yet.", "A draws one up.")

        def plan(session: OpenSession, budget: int) -> None:
            slow.probe.in_dimension(session, budget, found.weakest, found)

        return starting.spend(f"Probe {found.weakest.name}", 300, plan, Switch("search"))
