"""The Search pane: the live tree, and steering."""

from __future__ import annotations

from collections.abc import Sequence

from rich.text import Text

from workbench.core.investigation import Node, RegionState, Run, Steer
from workbench.core.text import counted, one_line
from workbench.runs import control
from workbench.session import triage
from workbench.store import locks, results, tree
from workbench.store.file import Store
from workbench.store.filters import term
from workbench.tui import draw
from workbench.tui.case_text import case_line
from workbench.tui.desk import Desk
from workbench.tui.keys import action
from workbench.tui.panes import families, runs
from workbench.tui.panes.cases import CasesView
from workbench.tui.view import View

_ABOUT = {
    "source": "A family or a data set. Its children share its calls.",
    "macro": "Macro moves go where nothing has been asked yet.",
    "micro": "Micro moves stay close to cases that were asked.",
    "leads": "Close neighbours of a new failure show whether it is a weakness or noise.",
    "region": "A weakness whose edges are being mapped. Its rule is a best guess until it is confirmed.",
    "move": "A rewording that keeps the answer.",
    "generated": "Cases that the generator wrote.",
}
_COLUMNS = (
    "Yield is the share of visits that failed. The search seeks failures, so it is not an error rate. "
    "The next call goes where UCB is highest."
)
_STEERS = {"focus": ("◎ focus", "accent"), "pruned": ("× pruned", "muted")}


def _guides(nodes: Sequence[Node]) -> dict[str, str]:
    """The lines that join each node to its parent."""
    last = {node.key.rpartition("/")[0]: node.key for node in nodes}
    guides: dict[str, str] = {}
    for node in nodes:
        parent = node.key.rpartition("/")[0]
        above = guides.get(parent, "").replace("├", "│").replace("└", " ")
        guides[node.key] = parent and above + ("└ " if last[parent] == node.key else "├ ")
    return guides


class SearchPane(View[Node]):
    scope = "search"
    title = "Search"
    purpose = "The search tree grows here as a probe looks for failures. Press P to start one."
    list_share = 0.62
    wide_share = 0.56
    fills = ("probe",)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._folded: frozenset[str] = frozenset()
        self._guides: dict[str, str] = {}
        self._pruned: tuple[str, ...] = ()

    def load(self, store: Store) -> list[Node]:
        hidden = tuple(f"{key}/" for key in self._folded)
        return [node for node in tree.nodes(store) if not node.key.startswith(hidden)]

    def take(self, loaded: list[Node]) -> None:
        self._guides = _guides(loaded)
        self._pruned = tuple(f"{node.key}/" for node in loaded if node.steer == "pruned")
        super().take(loaded)

    def key(self, row: Node) -> str:
        return row.key

    def when_empty(self) -> list[Text]:
        return [*super().when_empty(), *runs.news(self.desk.status, "probe")]

    @property
    def _probe(self) -> Run | None:
        run = self.desk.status and self.desk.status.run
        return run if run and run.kind == "probe" else None

    @property
    def _live(self) -> bool:
        return bool(self._probe and self.desk.status and self.desk.status.state == "running")

    def header(self, width: int) -> Text:
        return draw.columns(width, ("", 1), ("node", 0), ("state", 9), ("visits", -6), ("yield", -5), ("UCB", -5))

    def row(self, row: Node, width: int) -> Text:
        spent = row.state == RegionState.NOISE or f"{row.key}/".startswith(self._pruned)
        style = "muted" if spent else "heading" if row.kind == "source" else ""
        guide = self._guides[row.key] + "+ " * (row.key in self._folded)
        state = _STEERS.get(row.steer or "", (row.state.split(" ")[0], "muted"))
        share = row.failures / max(1, row.visits)
        return draw.columns(
            width,
            (("▶" if self._live and row.in_flight else "", "pass"), 1),
            (draw.line((guide, "muted"), (one_line(row.label, 200), style)), 0),
            (state, 9),
            (f"{row.visits:,}", -6),
            ((f"{share:.0%}" if row.visits else "", draw.shade(share)[1]), -5),
            ("" if row.score is None else f"{row.score:.2f}", -5),
        )

    def detail(self, row: Node, width: int) -> list[Text]:
        lines = []
        if run := self._probe:
            filled = min(20, round(20 * run.used / max(1, run.budget)))
            used = f" {run.used:,} of {run.budget:,} calls used"
            trying = ("  ▶ is being tried", "muted") if self._live else ""
            lines.append(draw.line(("█" * filled, "accent"), ("░" * (20 - filled), "muted"), used, trying))
        counts = f"  {counted(row.failures, 'failure')} in {counted(row.visits, 'visit')}"
        lines.append(draw.line((row.label, "heading"), counts, (f"  {row.state}", "muted")))
        latest = tree.latest(self.store, row.key, 8)
        shown = results.at(self.store, latest)
        lines += [case_line(shown[seq], width) for seq in latest]
        lines += [draw.BLANK, draw.muted(f"{_ABOUT.get(row.kind, '')} {_COLUMNS}".strip())]
        if run and self.desk.status:
            lines += [draw.BLANK, *runs.outcome(run), *runs.spending(self.desk.status)]
        return lines

    def _steer(self, value: Steer) -> None:
        if node := self.current:
            self.desk.did(triage.steer(self.store, node, value))
            if not self._live:
                self.desk.say(f"{self.desk.message} + probes further.")

    @action("enter", "cases")
    def cases(self) -> None:
        """List the cases under this node"""
        if node := self.current:
            self.desk.go(CasesView(self.desk, term("node", node.key), node.label))

    @action("f", "focus")
    def focus(self) -> None:
        """Spend the budget only here, or stop doing so"""
        self._steer("focus")

    @action("x", "prune")
    def prune(self) -> None:
        """Spend nothing more here, or allow it again"""
        self._steer("pruned")

    @action("+", "budget")
    def add_budget(self) -> None:
        """Add calls to the probe, or start another on the same tree"""
        from workbench.runs.inputs import Inputs
        from workbench.runs.probe import Probe
        from workbench.tui import starting

        def plan(store: Store, budget: int) -> None:
            if not control.add_budget(store, budget):
                Probe.plan(store, Inputs(), budget)
            elif not locks.has_worker(store.path):
                control.requeue(store)

        starting.spend(self.desk, "Add budget", 200, plan)

    @action("space", "fold")
    def fold(self) -> None:
        """Fold or unfold this node"""
        if node := self.current:
            self._folded ^= {node.key}
            self.desk.app.reload()

    @action("e", "family")
    def family(self) -> None:
        """Read or edit this node's family"""
        if node := self.current:
            families.edit(self.desk, node.source)
