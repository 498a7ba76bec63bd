"""The middle of the screen: a view's list, above or beside its detail."""

from typing import Any

from textual.containers import Container

from workbench.tui import draw
from workbench.tui.view import View
from workbench.tui.widgets.lines import Prose
from workbench.tui.widgets.paged_list import PagedList

_SMALLEST = 60, 16
_WIDE = 120


class Body(Container):
    moves = 0  # the changes of layout that have yet to take effect
    _detailed: object = None
    _laid_out: object = None

    def __init__(self) -> None:
        self._list, self._detail = PagedList("list"), Prose("detail")
        super().__init__(self._list, self._detail, id="body")

    @property
    def page(self) -> int:
        return self._list.page

    @property
    def is_drawn(self) -> bool:
        return not self.moves and (self._list.is_drawn or not self._list.display or not self.screen.is_active)

    def scroll_detail(self, direction: int) -> None:
        self._detail.offset_lines += direction * max(1, self._detail.size.height // 2)

    @property
    def _is_cramped(self) -> bool:
        return self.app.size.width < _SMALLEST[0] or self.app.size.height < _SMALLEST[1]

    def show(self, view: View[Any]) -> None:
        if (shown := (view, None if view.current is None else view.key(view.current))) != self._detailed:
            self._detailed, self._detail.offset_lines = shown, 0
        view.detail_height = self._detail.size.height
        # Drawn at its old size, the list would lose its place.
        if self._list.display and not self.moves:
            self._list.draw(view)
        if self._is_cramped:
            self._detail.write([draw.line(f"Please make the window at least {_SMALLEST[0]}x{_SMALLEST[1]}.")])
        elif view.current is None:
            self._detail.write([draw.BLANK, *(view.when_empty() if view.loaded else [draw.line("Reading…")])])
        else:
            self._detail.write(view.detail(view.card, self._detail.size.width))

    def lay_out(self, view: View[Any], zoomed: bool) -> bool:
        """Sizes the list. True if anything moved, so that the view must be drawn again after the next refresh."""
        width, height = self.app.size
        listed, wide = bool(view.rows) and not zoomed and not self._is_cramped, width >= _WIDE
        rows = min(round(view.list_share * (height - 3)), len(view.rows) + 1)
        wanted = (listed, wide, f"{view.wide_share:.0%}" if wide else "100%", "100%" if wide else rows)
        if wanted == self._laid_out:
            return False
        self._laid_out, self.moves = wanted, self.moves + 1
        self._list.display, self._list.styles.width, self._list.styles.height = listed, *wanted[2:]
        self.set_class(wide and listed, "wide")
        return True
