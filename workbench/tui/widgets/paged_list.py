"""The one list widget. It asks its source only for the rows on screen, so its size costs nothing."""

from typing import Any

from workbench.tui import draw
from workbench.tui.listing import Listing
from workbench.tui.widgets.lines import Lines

_GUTTER = 2


class PagedList(Lines):
    page = 1  # the rows that fit

    def draw(self, listing: Listing[Any]) -> None:
        width = self.size.width - _GUTTER
        lines = [] if (header := listing.header(width)) is None else [draw.line(" " * _GUTTER, header)]
        for line in lines:
            line.stylize("muted")
        self.page = max(1, self.size.height - len(lines))
        # Leaving the page moves it by half, so that most keys redraw two rows and not all of them.
        if not listing.top <= listing.cursor < listing.top + self.page:
            listing.top = listing.cursor - self.page // 2
        listing.top = max(0, min(listing.top, len(listing.rows) - self.page))
        for at in range(listing.top, min(len(listing.rows), listing.top + self.page)):
            row, here = listing.rows[at], at == listing.cursor
            gutter = ("›" if here else " ") + ("*" if listing.key(row) in listing.marked else " ")
            lines.append(draw.line((gutter, "accent"), listing.row(row, width)))
            lines[-1].style = "cursor" if here else ""
        self.show(lines)
