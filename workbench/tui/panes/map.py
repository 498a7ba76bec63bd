"""The map of boxes, a view of the Modes pane: nested nodes, coloured by failure rate."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from workbench.core import home
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Evidence
from workbench.core.records import digest
from workbench.core.text import one_line
from workbench.session.triage import Decision
from workbench.store import modes, results, runs, totals
from workbench.store.file import Store
from workbench.tui import documents, draw, map_text
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Field, Form
from workbench.tui.keys import action
from workbench.tui.map_text import Window
from workbench.tui.panes.cases import CasesView
from workbench.tui.panes.runs import news
from workbench.tui.view import View

if TYPE_CHECKING:
    from workbench.findings.boxes.box_maps import BoxMap, BoxNode

Row = tuple[str, int, int]  # a source, a node and its depth
_Loaded = tuple[str, dict[str, "BoxMap"], bool]  # a mark of what was read, the maps, and whether they are out of date
_PAN = 0.25
_ZOOM = 1.6


def make_boxes(desk: Desk) -> None:
    from workbench.runs.boxes import MapBoxes

    def in_memory(store: Store) -> Store:
        from workbench.findings.boxes import building

        return building.in_memory(store.in_memory_copy())

    if desk.store.read_only:
        desk.background("Making boxes in memory…", in_memory, desk.app.adopt)
    else:
        desk.start(MapBoxes.plan)


class MapView(View[Row]):
    scope = "map"
    title = "map"
    purpose = (
        "The map nests prompts from general to specific, and tells a weak topic from a weak special case of a sound "
        "one. Press r to make it, which calls no model. Colour and shade grow with the failure rate, a smaller "
        "rectangle holds more specific prompts, and ● marks a weak node, or one that hides some."
    )
    list_share = 0.22
    wide_share = 0.33
    fills = ("remake",)

    def __init__(self, desk: Desk, top: tuple[str, int] | None = None, other: Path | None = None) -> None:
        super().__init__(desk)
        self._top, self._other = top, other
        self._read: _Loaded = ("", {}, False)
        self._window, self._room, self._curves = Window(), (80, 20), False

    def load(self, store: Store) -> _Loaded:
        from workbench.findings.boxes import box_maps, storage

        ended = [run.id for run in runs.every(store) if run.state == "done"]
        claims = [(mode.id, mode.boundary.expression, mode.status, mode.name) for mode in modes.every(store)]
        if (mark := digest(totals.fingerprints(store), ended, claims, store.in_memory, self._other)) == self._read[0]:
            return self._read
        other = None
        if self._other:
            with Store.open(self._other, read_only=True) as second:
                other = box_maps.failures(second)
        maps = {each.source: each for each in box_maps.read(store, other)}
        return mark, maps, bool(maps and storage.stale(store))

    def take(self, loaded: _Loaded) -> None:
        if loaded is self._read and self.loaded:
            return
        self._read, maps = loaded, loaded[1]
        tops = [self._top] if self._top else [(source, 0) for source in maps]
        held = [(source, at) for source, at in tops if source in maps and at < len(maps[source].nodes)]
        super().take([(source, node.at, depth) for source, at in held for node, depth, _ in maps[source].under(at)])

    def when_empty(self) -> list[Text]:
        return [*super().when_empty(), *news(self.desk.status, "boxes")]

    def _node(self, row: Row | None) -> BoxNode:
        if not row:
            raise WorkbenchError("There is no map yet.", "r makes it.")
        return self._read[1][row[0]].nodes[row[1]]

    def header(self, width: int) -> Text:
        return draw.columns(width, ("node", 0), ("cases", -5), ("fails", -11 if self._other else -5))

    def row(self, row: Row, width: int) -> Text:
        node = self._node(row)
        kind = f"● {node.kind.removeprefix('weak ')}: " if node.kind else ""
        title = draw.line(" " * min(row[2], 12), (kind, "fail"), one_line(node.title, 100))
        rates = (node.rates, draw.shade(node.rate.value)[1])
        return draw.columns(width, (title, 0), (f"{len(node.ids):,}", -5), (rates, -11 if self._other else -5))

    def detail(self, row: Row, width: int) -> list[Text]:
        found, node = self._read[1][row[0]], self._node(row)
        height = self.desk.app.query_one("#detail").size.height
        notes = ["The map is out of date. r makes it again."] * self._read[2] + [*found.notes][:1]
        lines = [draw.line((note, "unverified")) for note in notes]
        if self._curves:
            return lines + self._curve_lines(found, width, max(5, min(17, height - 7)))
        kind = (f"{node.kind}: " if node.kind else "", "fail")
        named = draw.line(
            kind, (one_line(node.title, 100), "heading"), (f"  log-volume {node.log_volume:.1f}", "muted")
        )
        said = [draw.columns(width, (named, 0)), draw.line(found.reading(node))]
        # Two lines are always kept for the reading, so that the map does not move with the cursor.
        self._room = width, max(6, height - 3 - sum(1 + line.cell_len // width for line in lines))
        return [*map_text.map_lines(found, self._areas(found), node.at, *self._room), *lines, *said]

    def _areas(self, found: BoxMap, window: Window | None = None) -> dict[int, map_text.Area]:
        return map_text.areas(found, self._top[1] if self._top else 0, window or self._window, *self._room)

    def _curve_lines(self, found: BoxMap, width: int, height: int) -> list[Text]:
        from workbench.report.box_map import errors

        if not found.curves:
            return [draw.line("Only a data set with enough verdicts has these curves. s goes back to the map.")]
        legend = draw.line(
            (f"Pass rate in {found.source}", "heading"), ("  • smoothed", "accent"), ("  - sigmoid", "fail")
        )
        return [
            legend,
            *map_text.curve_lines(found.curves, width, height),
            *documents.lines([errors(found.curves)], width),
        ]

    def evidence(self) -> list[Evidence]:
        if not self.current:
            return []
        node = self._node(self.current)
        if node.mode:
            return [Evidence("mode", str(node.mode), node.title)]
        failures = [each for each in results.get_all(self.store, node.ids[:200]) if each.failed]
        return [Evidence("case", each.case.id, f"fails in the node {node.title}") for each in failures[:5]]

    @action("enter", "drill")
    def drill(self) -> None:
        """Show this node alone, or its cases if nothing lies within it"""
        node = self._node(self.current)
        if (node.source, node.at) == self._top or all(n.parent != node.at for n in self._read[1][node.source].nodes):
            self.cases()
            return
        view = MapView(self.desk, (node.source, node.at), self._other)
        view.title, view._read = one_line(node.title, 20), self._read
        self.desk.go(view)

    @action("n", "next weak")
    def next_weak(self) -> None:
        """Go to the next weak node"""
        places = ((self.cursor + step) % len(self.rows) for step in range(1, len(self.rows) + 1))
        if (place := next((at for at in places if self._node(self.rows[at]).kind), None)) is None:
            self.desk.say("No node here is weak beyond chance.")
        else:
            self.cursor = place
            self._centre(self._window.zoom)

    @action("m", "make mode")
    def promote(self) -> None:
        """Promote this weak node to a mode"""
        node = self._node(self.current)

        def promoted(store: Store) -> Decision:
            from workbench.session.promotion import promote

            return promote(store, node)[1]

        self.desk.background("Making it a mode…", promoted, self.desk.did)

    @action("+ =", "zoom")
    def zoom_in(self) -> None:
        """Enlarge the map around this node"""
        self._centre(self._window.zoom * _ZOOM)

    @action("-")
    def zoom_out(self) -> None:
        """Shrink the map"""
        self._window = self._window.moved(self._window.x, self._window.y, self._window.zoom / _ZOOM)

    def _centre(self, zoom: float) -> None:
        node, (width, height) = self._node(self.current), self._room
        found = self._read[1][node.source]
        placed = self._areas(found, middle := self._window.moved(0.5, 0.5, zoom))
        left, top, right, bottom = placed[map_text.nearest_drawn(found, placed, node.at)]
        across, down = (left + right - width) / 2 / width, (top + bottom - height) / 2 / height
        self._window = middle.moved(0.5 + across / middle.zoom, 0.5 + down / middle.zoom, zoom)

    def _pan(self, across: float, down: float) -> None:
        now = self._window
        self._window = now.moved(now.x + across / now.zoom, now.y + down / now.zoom, now.zoom)

    @action("H left")
    def pan_left(self) -> None:
        """Pan left"""
        self._pan(-_PAN, 0)

    @action("L right")
    def pan_right(self) -> None:
        """Pan right"""
        self._pan(_PAN, 0)

    @action("K")
    def pan_up(self) -> None:
        """Pan up"""
        self._pan(0, -_PAN)

    @action("J")
    def pan_down(self) -> None:
        """Pan down"""
        self._pan(0, _PAN)

    @action("c", "cases")
    def cases(self) -> None:
        """List this node's cases"""
        node = self._node(self.current)
        self.desk.background(
            "Reading…",
            lambda store: [seq for case in node.ids if (seq := results.seq_of(store, case))],
            lambda seqs: self.desk.go(CasesView(self.desk, "", node.title, seqs)),
        )

    @action("s", "curves")
    def curves(self) -> None:
        """Switch between the map and score against specificity"""
        self._curves = not self._curves

    @action("d")
    def compare(self) -> None:
        """Compare with another session on this map"""
        from workbench.tui.starting import typed_path

        def submit(typed: str) -> None:
            if typed.strip():
                Store.open(typed_path(typed), read_only=True).close()
            self._other = typed_path(typed) if typed.strip() else None
            self.desk.app.reload()

        latest = next((str(each) for each in home.recent() if each != self.store.path.resolve()), "")
        about = "Its rates fill the right half of each rectangle. Leave this empty to stop comparing."
        self.desk.open(Form("Compare on the map", [Field("With", "" if self._other else latest)], submit, about))

    @action("r")
    def remake(self) -> None:
        """Make the map, or bring it up to date; this calls no model"""
        make_boxes(self.desk)
