"""Rows with a cursor and marks, as the list widget draws them."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text

from workbench.tui import draw

Row = TypeVar("Row")
_REMEMBERED = 1_000


class Listing(Generic[Row]):
    """A subclass gives `columns` and `cells`, or else draws its own `header` and `row`."""

    keyed_by: ClassVar[str] = ""  # the field that stays the same about a row when it is loaded again

    wraps: ClassVar[bool] = False

    def __init__(self, rows: Sequence[Row] = ()) -> None:
        self.rows, self.cursor, self.top, self.marked = rows, 0, 0, set[Any]()
        self._wrapped: dict[Hashable, list[Text]] = {}  # a key changes few rows, and wrapping all is most of its cost

    @property
    def columns(self) -> Sequence[tuple[draw.Part, int]]:
        """Each column's name and size, as `draw.columns` takes them."""
        return ()

    def cells(self, row: Row) -> Sequence[draw.Part]:
        return ()

    def header(self, width: int) -> Text | None:
        return draw.columns(width, *self.columns) if any(name for name, _ in self.columns) else None

    def row(self, row: Row, width: int) -> Text:
        return draw.columns(width, *zip(self.cells(row), (size for _, size in self.columns), strict=True))

    def lines(self, row: Row, width: int) -> list[Text]:
        """The row's lines: one, unless the listing `wraps` what a row is about."""
        if not self.wraps:
            return [self.row(row, width)]
        cells = list(zip(self.cells(row), (size for _, size in self.columns), strict=True))
        if (look := (width, *((draw.look(part), size) for part, size in cells))) not in self._wrapped:
            if len(self._wrapped) >= _REMEMBERED:
                self._wrapped.clear()
            self._wrapped[look] = draw.wrapped(width, *cells)
        return self._wrapped[look]

    def height(self, width: int, most: int) -> int:
        """The lines that it would fill, up to `most`."""
        rows = self.rows[:most]
        filled = sum(len(self.lines(row, width)) for row in rows) if self.wraps else len(rows)
        return min(most, filled + (self.header(width) is not None))

    def key(self, row: Row) -> Any:
        return getattr(row, self.keyed_by) if self.keyed_by else row

    def place_of(self, key: Any) -> int | None:
        return next((at for at, row in enumerate(self.rows) if self.key(row) == key), None)

    def move(self, steps: int) -> None:
        self.cursor = max(0, min(len(self.rows) - 1, self.cursor + steps))

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.cursor < len(self.rows) else None

    def onwards(self) -> Iterator[int]:
        """The places after the cursor, round to its own."""
        start, count = self.cursor, len(self.rows)
        return ((start + step) % count for step in range(1, count + 1))

    def chosen(self) -> list[Row]:
        """The marked rows, or else the current one."""
        marked = [row for row in self.rows if self.key(row) in self.marked] if self.marked else []
        return marked or ([] if self.current is None else [self.current])

    def toggle_mark(self) -> None:
        if self.current is not None:
            self.marked ^= {self.key(self.current)}
            self.move(1)
