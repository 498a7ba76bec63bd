"""The map of boxes, a view of the Modes pane: nested nodes, coloured by failure rate."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.text import Text

from workbench.app import views
from workbench.app.cases import browsing
from workbench.app.handle import OpenSession, checked_path
from workbench.core.investigation import Citation
from workbench.core.text import one_line
from workbench.report.blocks import Block
from workbench.tui import draw, slow
from workbench.tui.forms import starting
from workbench.tui.forms.fields import latest_other, typed_path
from workbench.tui.keys import action, bind, row_action
from workbench.tui.messages import Did, Field, Form, Message, Say, Show, ShowCases, Work
from workbench.tui.text import documents, maps
from workbench.tui.view import View

if TYPE_CHECKING:
    from workbench.findings.boxes.box_maps import BoxMap, BoxNode

Row = tuple[str, int, int]  # a source, a node and its depth
_WORDS = 4
_LINES_A_NODE = 4  # its border, and a bar for each of two sessions
_PAN, _ZOOM = 0.25, 1.6


class MapView(View[Row]):
    scope = title = "map"
    subject: tuple[str, int] | None  # the source and the node that it shows alone
    purpose = (
        "The map nests prompts from general to specific, and tells a weak topic from a weak special case of a sound "
        "one. Press f to make it, which calls no model."
    )
    terms = (
        "A bar is the failure rate, a smaller rectangle holds more specific prompts, and ● marks a weak node, or one "
        "that hides some. A prompt's breadth is the log-volume of its box. The fitted curve is a sigmoid."
    )
    wraps, flows = True, False
    list_share, wide_share = 0.22, 0.4
    filled_by = ("boxes",)
    _other: Path | None = None
    _maps = views.Maps("", {})
    _window, _room, _curves = maps.Window(), (80, 20), False

    def load(self, session: OpenSession) -> views.Maps:
        return views.maps(session, self._other, self._maps)

    def take(self, loaded: views.Maps) -> None:
        if loaded is self._maps and self.loaded:
            return
        self._maps, found = loaded, loaded.by_source
        tops = [self.subject] if self.subject else [(source, 0) for source in found]
        tops = [(source, at) for source, at in tops if source in found and at < len(found[source].nodes)]
        super().take([(source, node.at, depth) for source, at in tops for node, depth, _ in found[source].under(at)])

    def read(self, session: OpenSession, row: Row) -> tuple[Row, list[Block]]:
        return row, [slow.box_map.errors(curves)] if (curves := self._map(row).curves) else []

    def _map(self, row: Row) -> BoxMap:
        return self._maps.by_source[row[0]]

    def _node(self, row: Row) -> BoxNode:
        return self._map(row).nodes[row[1]]

    @property
    def columns(self) -> Sequence[tuple[str, int]]:
        return ("node", 0), ("cases", -5), ("fails", -11 if self._other else -5)

    def cells(self, row: Row) -> Sequence[draw.Part]:
        node = self._node(row)
        kind = f"● {node.kind.removeprefix('weak ')}: " if node.kind else ""
        title = draw.line(" " * min(row[2], 12), (kind, "fail"), one_line(node.title, 100))
        return title, f"{len(node.ids):,}", (node.rates, draw.shade(node.rate.value)[1])

    def detail(self, card: tuple[Row, list[Block]], width: int) -> list[Text]:
        found, node = self._map(card[0]), self._node(card[0])
        notes = ["The map is out of date. f makes it again."] if self._maps.is_stale else []
        lines = [draw.line((note, "unverified")) for note in (*notes, *found.notes[:1])]
        if self._curves:
            return lines + self._curve_lines(found, width) + documents.lines(card[1], width)
        said = [
            draw.line((f"{one_line(node.title, 100)}: ", "heading"), (found.answer(node), "fail" if node.kind else ""))
        ]
        said.append(draw.line(found.reading(node)))
        # The words always get this many lines, so that the map does not move with the cursor.
        used = sum(1 + line.cell_len // width for line in said)
        said += [draw.BLANK] * (_WORDS - used)
        left = self.detail_height - _WORDS - sum(1 + line.cell_len // width for line in lines)
        nodes = sum(row[0] == found.source for row in self.rows)
        self._room = width, min(max(6, left), _LINES_A_NODE * nodes)
        return [*said, *maps.map_lines(found, self._areas(found, self._window), node.at, *self._room), *lines]

    def _areas(self, found: BoxMap, window: maps.Window) -> dict[int, maps.Area]:
        return maps.areas(found, self.subject[1] if self.subject else 0, window, *self._room)

    def _curve_lines(self, found: BoxMap, width: int) -> list[Text]:
        if not found.curves:
            return [draw.line("Only a data set with enough verdicts has these curves. Tab goes back to the map.")]
        legend = (f"Pass rate in {found.source}", "heading"), ("  • smoothed", "accent"), ("  - fitted", "fail")
        return [draw.line(*legend), *maps.curve_lines(found.curves, width, max(5, min(17, self.detail_height - 7)))]

    def evidence(self, session: OpenSession) -> list[Citation]:
        if not self.current:
            return []
        if (node := self._node(self.current)).mode:
            return [Citation("mode", str(node.mode), node.title)]
        failures = [each for each in browsing.by_id(session, node.ids[:200]) if each.failed]
        return [Citation("case", each.case.id, f"fails in the node {node.title}") for each in failures[:5]]

    def _centre(self, row: Row, zoom: float) -> None:
        (width, height), middle = self._room, self._window.moved(0.5, 0.5, zoom)
        placed = self._areas(self._map(row), middle)
        left, top, right, bottom = placed[maps.nearest_drawn(self._map(row), placed, row[1])]
        across, down = (left + right - width) / 2 / width, (top + bottom - height) / 2 / height
        self._window = middle.moved(0.5 + across / middle.zoom, 0.5 + down / middle.zoom, zoom)

    def _shift(self, across: float = 0, down: float = 0, zoom: float = 1) -> None:
        now = self._window
        self._window = now.moved(now.x + across / now.zoom, now.y + down / now.zoom, now.zoom * zoom)

    @row_action("enter", "drill")
    def drill(self, row: Row) -> Any:
        """Show this node alone, or its cases if nothing lies within it"""
        if row[:2] == self.subject or all(each.parent != row[1] for each in self._map(row).nodes):
            return self.cases.run(self)
        view = MapView(row[:2])
        view.title, view._other, view._maps = one_line(self._node(row).title, 100), self._other, self._maps
        return Show(view)

    @row_action("n", "next weak")
    def next_weak(self, _: Row) -> Message:
        """Go to the next weak node"""
        if (place := next((at for at in self.onwards() if self._node(self.rows[at]).kind), None)) is None:
            return Say("No node here is weak beyond chance.")
        self.cursor = place
        self._centre(self.rows[place], self._window.zoom)
        return None

    @row_action("M", "make a mode")
    def promote(self, row: Row) -> Message:
        """Open this weak node as a mode, and test it"""
        node = self._node(row)
        return Work(lambda session: slow.promotion.promote(session, node)[1], Did, "Making it a mode…")

    @row_action("+ =", "zoom")
    def zoom_in(self, row: Row) -> None:
        """Enlarge the map around this node"""
        self._centre(row, self._window.zoom * _ZOOM)

    zoom_out = bind("-", "Shrink the map", lambda self: self._shift(zoom=1 / _ZOOM))
    pan_left = bind("left", "Scroll the map left", lambda self: self._shift(across=-_PAN))
    pan_right = bind("right", "Scroll the map right", lambda self: self._shift(across=_PAN))
    pan_up = bind("K", "Scroll the map up", lambda self: self._shift(down=-_PAN))
    pan_down = bind("J", "Scroll the map down", lambda self: self._shift(down=_PAN))

    @row_action(".", "cases")
    def cases(self, row: Row) -> Message:
        """List this node's cases"""
        node = self._node(row)
        return Work(lambda session: ShowCases("", node.title, browsing.places(session, node.ids)), doing="Reading…")

    @row_action("tab", "curves")
    def curves(self, _: Row) -> None:
        """Switch between the map and score against specificity"""
        self._curves = not self._curves

    @action("D")
    def compare(self) -> Message:
        """Compare with another session on this map"""

        def use(other: Path | None) -> None:
            self._other, self.stale = other, True

        def submit(typed: str) -> Message:
            return Work(lambda _: checked_path(typed_path(typed)) if typed.strip() else None, use)

        about = "Its rate is the second bar in each rectangle. Leave this empty to stop comparing."
        form = partial(Form, "Compare on the map", submit=submit, about=about)
        return Work(lambda session: form([Field("With", "" if self._other else latest_other(session))]))

    remake = bind(
        "f",
        "Find weak topics: make the map, or bring it up to date; this calls no model",
        starting.analyse("boxes"),
        "make the map",
    )
