"""The Search pane: the live tree, and steering."""

from __future__ import annotations

from rich.text import Text

from workbench.core.errors import WorkbenchError
from workbench.core.findings import Node
from workbench.session import control, triage
from workbench.store import filters, results, settings, tree
from workbench.store.file import Store
from workbench.store.filters import term
from workbench.tui import draw
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Editor
from workbench.tui.keys import action
from workbench.tui.panes.cases import CasesView, case_line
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


class SearchPane(View[Node]):
    scope = "search"
    title = "Search"
    purpose = "The search tree grows here as a probe looks for failures. Press P to start one."
    list_share = 0.68

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._folded: frozenset[str] = frozenset()

    def load(self, store: Store) -> list[Node]:
        hidden = tuple(f"{key}/" for key in self._folded)
        return [node for node in tree.nodes(store) if not node.key.startswith(hidden)]

    def key(self, row: Node) -> str:
        return row.key

    def header(self, width: int) -> Text:
        return draw.columns(width, ("node", 0), ("state", 9), ("visits", -6), ("yield", -5), ("UCB", -5))

    def row(self, row: Node, width: int) -> Text:
        live = bool(self.desk.status and self.desk.status.state == "running")
        mark = ("▶", "pass") if live and row.in_flight else ("+" if row.key in self._folded else "·", "muted")
        style = "heading" if row.kind == "source" else "muted" if row.state == "noise" or row.steer == "pruned" else ""
        name = draw.line("  " * row.key.count("/"), mark, " ", (" ".join(row.label.split()), style))
        state = {"focus": ("◎ focus", "accent"), "pruned": ("✂ pruned", "muted")}.get(
            row.steer or "", (row.state.split(" ")[0], "muted")
        )
        share = row.failures / max(1, row.visits)
        return draw.columns(
            width,
            (name, 0),
            (state, 9),
            (f"{row.visits:,}", -6),
            ((f"{share:.0%}" if row.visits else "", draw.shade(share)[1]), -5),
            ("" if row.score is None else f"{row.score:.2f}", -5),
        )

    def detail(self, row: Node, width: int) -> list[Text]:
        lines = [draw.line((row.label, "heading"), (f"  {row.state}", "muted"))]
        if self.desk.status and (run := self.desk.status.run) and run.kind == "probe":
            filled = round(20 * run.used / max(1, run.budget))
            lines.append(
                draw.line(
                    ("█" * filled, "accent"),
                    ("░" * (20 - filled), "muted"),
                    f" {run.used:,} of {run.budget:,} calls used",
                )
            )
        lines.append(
            draw.line(
                f"{row.failures:,} failures in {row.visits:,} visits. ", ("A yield is not an error rate.", "muted")
            )
        )
        lines += [draw.muted(_ABOUT.get(row.kind, "")), draw.BLANK]
        if row.visits < 5_000:
            latest = filters.matching(self.store, term("node", row.key), "newest", limit=12)
            shown = results.at(self.store, latest)
            lines += [case_line(shown[seq], width) for seq in latest]
        return lines

    @action("enter", "cases")
    def cases(self) -> None:
        """List the cases under this node"""
        if node := self.current:
            self.desk.go(CasesView(self.desk, term("node", node.key), node.label))

    @action("f", "focus")
    def focus(self) -> None:
        """Spend the budget only here, or stop doing so"""
        if node := self.current:
            self.desk.did(triage.steer(self.store, node, "focus"))

    @action("x", "prune")
    def prune(self) -> None:
        """Spend nothing more here, or allow it again"""
        if node := self.current:
            self.desk.did(triage.steer(self.store, node, "pruned"))

    @action("+", "budget")
    def add_budget(self) -> None:
        """Add calls to the probe, or start another on the same tree"""
        from workbench.session import jobs
        from workbench.tui import starting

        def plan(store: Store, budget: int) -> None:
            if not control.add_budget(store, budget):
                jobs.probe(store, jobs.Inputs(), budget)
            elif not self.desk.status or self.desk.status.state != "running":
                control.requeue(store)

        starting.spend(self.desk, "Add budget", 200, plan)

    @action("space", "fold")
    def fold(self) -> None:
        """Fold or unfold this node"""
        if node := self.current:
            self._folded ^= {node.key}
            self.desk.app.reload()

    @action("e")
    def family(self) -> None:
        """Read or edit this node's family"""
        from workbench.session import families

        stored = settings.families(self.store).get(self.current.source) if self.current else None
        if not stored:
            raise WorkbenchError("This node is not part of a family.")

        def finish(text: str) -> None:
            if text != stored.toml:
                self.desk.say(f"Saved {families.edit(self.store, text).name}. The next probe will use it.")

        self.desk.open(Editor(stored.name, stored.toml, finish=finish, keys="Esc checks and saves it"))
