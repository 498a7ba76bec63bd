"""The widget that shows one view: its lead, and under it the list, above or beside its detail."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual.binding import Binding
from textual.containers import Container

from workbench.tui import draw
from workbench.tui.view import View
from workbench.tui.widgets.footer import KeyLine
from workbench.tui.widgets.lines import Lines, Prose
from workbench.tui.widgets.paged_list import PagedList
from workbench.tui.widgets.table import Table

_WIDE = 120
_BARS = 3  # the lines of the tabs, the status and the keys
_LONG = 0.4  # of the height; a shorter list would leave its side of a wide screen mostly empty


class Pane(Container, can_focus=True, can_focus_children=False):
    """It has the focus while it is shown, so its bindings are the app's keys."""

    ALLOW_MAXIMIZE: ClassVar[bool] = False
    BLANK: ClassVar[bool] = True  # its children cover it
    moves = 0  # the changes of layout that have yet to take effect
    # Whether it had a size when it was last asked to draw. A hidden pane has none until the screen is laid out again.
    _had_size = False
    _detailed: object = None
    _laid_out: object = None

    def __init__(self, view: View[Any]) -> None:
        self.view, self._lead, self._detail = view, Prose("lead"), Prose("detail")
        self._list = Table(id="list") if view.is_short else PagedList("list")
        self._panels = Container(self._list, self._detail, id="panels")
        super().__init__(self._lead, self._panels)
        self.keys = KeyLine()  # it stands apart, under the status
        self.reveal(False)

    @staticmethod
    def of(view: View[Any], bindings: Sequence[Binding]) -> "Pane":
        """A pane with these bindings, which Textual reads from a widget's class."""
        pane: Pane = type(f"{view.scope.title()}Pane", (Pane,), {"BINDINGS": list(bindings)})(view)
        return pane

    @property
    def page(self) -> int:
        return self._list.page

    @property
    def is_drawn(self) -> bool:
        is_filled = self._had_size and (self._list.is_drawn or not self._list.display)
        return not self.moves and (is_filled or not self.screen.is_active)

    def on_show(self) -> None:
        if not self._had_size:
            self.post_message(Lines.Resized())

    def reveal(self, is_shown: bool) -> None:
        self.display = self.keys.display = is_shown

    def scroll_detail(self, direction: int) -> None:
        self._detail.offset_lines += direction * max(1, self._detail.size.height // 2)

    def show(self) -> None:
        view = self.view
        if (shown := None if view.current is None else view.key(view.current)) != self._detailed:
            self._detailed, self._detail.offset_lines = shown, 0
        width, view.detail_height = self._detail.size
        self._had_size = width > 0
        if not self._had_size:
            return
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

    def lay_out(self, zoomed: bool) -> bool:
        """Sizes the lead and the list. True if anything moved, so that the view must be drawn again after a refresh."""
        view, (width, height) = self.view, self.app.size
        listed = bool(view.rows) and not zoomed
        lead = min(len(self._lead.wrap(view.lead(width - 2), width - 2, height)), height // 3) if listed else 0
        room = max(2, height - _BARS - lead - bool(lead))
        rows = self._list.needs(view, width - 1, room) if listed else 0
        wide = width >= _WIDE and rows > _LONG * room
        size = (
            (f"{view.wide_share:.0%}", "100%") if wide else ("100%", min(rows, max(2, round(view.list_share * room))))
        )
        if (wanted := (listed, wide, lead, size, width, height)) == self._laid_out:
            return False
        self._laid_out, self.moves = wanted, self.moves + 1
        self._list.display, (self._list.styles.width, self._list.styles.height) = listed, size
        self._lead.display, self._lead.styles.height = bool(lead), lead + 1
        self._panels.set_class(wide, "wide")
        return True
