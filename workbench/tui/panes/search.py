"""The Search pane: the live tree, and steering."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text

from workbench.app import views
from workbench.app.cases import browsing, triage
from workbench.app.cases.browsing import term
from workbench.app.handle import OpenSession
from workbench.core.investigation import Node, RegionState, Run, Steer
from workbench.core.records import Result
from workbench.core.text import counted, one_line
from workbench.tui import draw, slow
from workbench.tui.forms import starting, writing
from workbench.tui.keys import bind, bind_row, row_action
from workbench.tui.messages import Did, Message, ShowCases, Work
from workbench.tui.text import runs, search
from workbench.tui.text.modes import exchanges
from workbench.tui.view import View

_BAR = 8
_ADD_BUDGET = starting.spend("Add budget", 200, lambda session, budget: slow.probe.add_calls(session, budget))


class SearchPane(View[Node]):
    scope, title = "search", "Search"
    purpose = "The search tree grows here as a probe looks for failures. Press P to start one."
    terms = (
        "A search seeks failures, so its share that failed (the yield) is no error rate. The next call goes to the "
        "branch that promises most (by UCB). New ground is the macro move, and around failures the micro move."
    )
    is_tab = wraps = True
    keyed_by = "key"
    list_share, wide_share = 0.62, 0.56
    filled_by = ("probe",)
    columns = (("", 1), ("where the calls go", 0), ("", 16), ("calls", -6), ("", _BAR), ("failed", -6))
    _folded: frozenset[str] = frozenset()
    _learnt = _spent = ""

    def load(self, session: OpenSession) -> tuple[list[Node], list[Run]]:
        return slow.following.nodes(session), [run for run in views.every_run(session) if run.kind == "probe"]

    def take(self, loaded: tuple[list[Node], list[Run]]) -> None:
        hidden = tuple(f"{key}/" for key in self._folded)
        nodes, self._spent = [node for node in loaded[0] if not node.key.startswith(hidden)], search.spent(*loaded)
        self._guides, self._learnt = search.guides(nodes), search.news(nodes, self.rows) or self._learnt
        self._most = max((node.visits for node in nodes), default=0)
        self._pruned = tuple(f"{node.key}/" for node in nodes if node.steer == "pruned")
        super().take(nodes)

    def read(self, session: OpenSession, row: Node) -> tuple[Node, list[Result]]:
        return row, browsing.latest_under(session, row.key, 8)

    @property
    def _probe(self) -> Run | None:
        run = self.status and self.status.run
        return run if run and run.kind == "probe" else None

    @property
    def _live(self) -> bool:
        return bool(self._probe and self.status and self.status.state == "running")

    def cells(self, row: Node) -> Sequence[draw.Part]:
        spent = row.state == RegionState.NOISE or f"{row.key}/".startswith(self._pruned)
        style = "muted" if spent else "heading" if row.kind == "source" else ""
        guide = self._guides[row.key] + ("+ " if row.key in self._folded else "")
        label = draw.line((guide, "muted"), (one_line(search.name(row), 400), style))
        asking, calls = (
            "▶" if self._live and row.in_flight else "",
            draw.bar(_BAR, (row.visits / max(1, self._most), "▬", "accent")),
        )
        failed = f"{row.failures:,}" if row.visits else "", draw.shade(row.failures / max(1, row.visits))[1]
        return (asking, "pass"), label, search.state(row), f"{row.visits:,}", calls, failed

    def lead(self, width: int) -> list[Text]:
        lines, leaves = [], search.leaves(self.rows)
        if run := self._probe:
            share = min(1, run.used / max(1, run.budget))
            bar = draw.bar(20, (share, "█", "accent"), (1 - share, "░", "muted"))
            lines.append(draw.line(bar, f" {run.used:,} of {run.budget:,} calls used", (f"; {self._spent}", "muted")))
        lines += draw.fields(("Just learnt" if self._live else "Last learnt", self._learnt))
        if self._live and (best := max(leaves, key=lambda node: (node.in_flight, node.score or 0), default=None)):
            now = (
                f"{search.name(best)} in {best.source}, as {search.why(best, self.rows)}."
                if best.in_flight
                else run and run.phase
            )
            lines += draw.fields(("▶ Now", now or ""))
        return lines

    def detail(self, card: tuple[Node, list[Result]], width: int) -> list[Text]:
        (row, latest), run = card, self._probe
        counts = f"  {counted(row.failures, 'failure')} in {counted(row.visits, 'call')}"
        turn = search.standing(row, self.rows) if run and run.state != "done" else ""
        lines = [
            draw.line((search.name(row), "heading"), counts),
            draw.line((f"{search.ABOUT.get(row.kind, '')} ", "muted"), turn),
        ]
        lines += exchanges(latest, width, "The latest")
        if run and self.status:
            lines += [draw.BLANK, *runs.outcome(run), *runs.spending(self.status)]
        return lines

    def _steer(self, node: Node, value: Steer) -> Message:
        did = partial(Did, after="" if self._live else " + probes further.")
        return Work(lambda session: triage.steer(session, node, value), did)

    @row_action("enter", "cases")
    def cases(self, node: Node) -> Message:
        """List the cases of this branch"""
        return ShowCases(term("node", node.key), search.name(node))

    focus = bind_row("O", "Spend the budget only here, or stop doing so", partial(_steer, value="focus"), "only here")
    prune = bind_row(
        "d", "Drop this branch from the search, or allow it again", partial(_steer, value="pruned"), "drop"
    )
    add_budget = bind("+", "Add calls to the probe, or start another on the same tree", _ADD_BUDGET, "more calls")

    @row_action("space", "fold")
    def fold(self, node: Node) -> None:
        """Fold or unfold this branch"""
        self._folded, self.stale = self._folded ^ {node.key}, True

    family = bind_row("e", "Edit this branch's family", lambda _, node: writing.family(node.source), "edit family")
