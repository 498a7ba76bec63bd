"""The middle of the screen: a view's lead, and under it the list, above or beside its detail."""

from typing import Any

from textual.containers import Container

from workbench.tui import draw
from workbench.tui.view import View
from workbench.tui.widgets.lines import Prose
from workbench.tui.widgets.paged_list import GUTTER, PagedList

_WIDE = 120
_BARS = 3  # the lines of the tabs, the status and the keys
_LONG = 0.4  # of the height; a shorter list would leave its side of a wide screen mostly empty


class PaneBody(Container):
    moves = 0  # the changes of layout that have yet to take effect
    _detailed: object = None
    _laid_out: object = None

    def __init__(self) -> None:
        self._lead, self._list, self._detail = Prose("lead"), PagedList("list"), Prose("detail")
        self._panels = Container(self._list, self._detail, id="panels")
        super().__init__(self._lead, self._panels, id="body")

    @property
    def page(self) -> int:
        return self._list.page

    @property
    def is_drawn(self) -> bool:
        return not self.moves and (self._list.is_drawn or not self._list.display or not self.screen.is_active)

    def scroll_detail(self, direction: int) -> None:
        self._detail.offset_lines += direction * max(1, self._detail.size.height // 2)

    def show(self, view: View[Any]) -> None:
        if (shown := (view, None if view.current is None else view.key(view.current))) != self._detailed:
            self._detailed, self._detail.offset_lines = shown, 0
        width, view.detail_height = self._detail.size
        if self._lead.display:
            self._lead.write(view.lead(self._lead.size.width), "a larger window shows more")
        # Drawn at its old size, the list would lose its place.
        if self._list.display and not self.moves:
            self._list.draw(view)
        if view.current is None:
            self._detail.write([draw.BLANK, *(view.when_empty() if view.loaded else [draw.line("Reading…")])])
            return
        detail = view.detail(view.card, width)
        overflows = width >= _WIDE and len(self._detail.wrap(detail, width, view.detail_height)) > view.detail_height
        half = width // 2 - 2 if overflows and view.flows else 0
        self._detail.write(view.detail(view.card, half) if half else detail, half=half)

    def lay_out(self, view: View[Any], zoomed: bool) -> bool:
        """Sizes the lead and the list. True if anything moved, so that the view must be drawn again after a refresh."""
        width, height = self.app.size
        listed = bool(view.rows) and not zoomed
        lead = min(len(self._lead.wrap(view.lead(width - 2), width - 2, height)), height // 3) if listed else 0
        room = max(2, height - _BARS - lead - bool(lead))
        rows = view.height(width - GUTTER - 1, room) if listed else 0
        wide = width >= _WIDE and rows > _LONG * room
        size = (
            (f"{view.wide_share:.0%}", "100%") if wide else ("100%", min(rows, max(2, round(view.list_share * room))))
        )
        if (wanted := (listed, wide, lead, size)) == self._laid_out:
            return False
        self._laid_out, self.moves = wanted, self.moves + 1
        self._list.display, (self._list.styles.width, self._list.styles.height) = listed, size
        self._lead.display, self._lead.styles.height = bool(lead), lead + 1
        self._panels.set_class(wide, "wide")
        return True
