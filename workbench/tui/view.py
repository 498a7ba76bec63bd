"""A view is a list with a detail for its current row. Panes are views, and so is everything reached from them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from rich.text import Text

from workbench.core.investigation import Evidence
from workbench.store.file import Store
from workbench.tui import draw

if TYPE_CHECKING:
    from workbench.tui.desk import Desk

Row = TypeVar("Row")


class View(ABC, Generic[Row]):
    scope: ClassVar[str]  # the prefix of its actions' ids
    title: str
    purpose: str  # what it is for and which key fills it, shown while it is empty and in the help
    list_share: ClassVar[float] = 0.45  # of the room, when there is a detail too
    wide_share: ClassVar[float] = 0.52  # of the width, when the two are side by side
    fills: ClassVar[tuple[str, ...]] = ("baseline", "probe")  # the actions that the key line offers while it is empty
    suffix: ClassVar[str] = ".txt"  # of the file that `w` saves

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.rows: Sequence[Row] = []
        self.loaded = False
        self.cursor = self.top = 0
        self.marked: set[Any] = set()
        self.wanted: Any = None  # the key of the row to put the cursor on, once it is there

    @abstractmethod
    def load(self, store: Store) -> Any:
        """Reads what the view shows. This runs in a thread, so it must leave the view alone."""

    @abstractmethod
    def row(self, row: Row, width: int) -> Text: ...

    @abstractmethod
    def detail(self, row: Row, width: int) -> list[Text]: ...

    def header(self, width: int) -> Text | None:
        return None

    def when_empty(self) -> list[Text]:
        return [draw.line(self.purpose)]

    def key(self, row: Row) -> Any:
        """What stays the same about a row when it is loaded again."""
        return row

    def evidence(self) -> list[Evidence]:
        """What `h` attaches to a hypothesis."""
        return []

    def as_text(self, row: Row) -> str:
        """What `y` copies."""
        return "\n".join(line.plain for line in self.detail(row, 100))

    def take(self, loaded: Any) -> None:
        """Shows what was loaded. The cursor stays on its row, and that row stays where it is on the screen."""
        wanted = self.wanted if self.wanted is not None or self.current is None else self.key(self.current)
        self.rows, self.loaded, self.wanted = loaded, True, None
        place = self.place_of(wanted)
        if place is not None:
            self.top, self.cursor = max(0, self.top + place - self.cursor), place
        self.move(0)

    def place_of(self, key: Any) -> int | None:
        return next((at for at, row in enumerate(self.rows) if self.key(row) == key), None)

    def move(self, steps: int) -> None:
        self.cursor = max(0, min(len(self.rows) - 1, self.cursor + steps))

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.cursor < len(self.rows) else None

    def chosen(self) -> list[Row]:
        """The marked rows, or else the current one."""
        marked = [row for row in self.rows if self.key(row) in self.marked] if self.marked else []
        return marked or ([] if self.current is None else [self.current])

    def toggle_mark(self) -> None:
        if self.current is not None:
            self.marked ^= {self.key(self.current)}
            self.move(1)

    def place(self) -> dict[str, Any]:
        """What is kept so that reopening the session comes back here."""
        return {"wanted": self.wanted if self.current is None else self.key(self.current)}

    def restore(self, place: dict[str, Any]) -> None:
        self.wanted = place.get("wanted")

    @property
    def store(self) -> Store:
        return self.desk.store
