"""The frame that dialogs share, and the dialogs that are only read."""

from collections.abc import Awaitable, Callable
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen, Screen
from textual.widgets import Static

from workbench.core.text import one_line
from workbench.tui import draw
from workbench.tui.messages import Confirm, Dialog, Message, Pager

D = TypeVar("D", bound=Dialog)
Conclude = Callable[[Screen[Any], Callable[[], Message]], Awaitable[None]]  # closes a dialog with what this gives


def cancelled() -> None:
    """The answer of a dialog that was cancelled."""


class DialogScreen(ModalScreen[None], Generic[D]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "cancel", priority=True)]
    keys: str

    def __init__(self, spec: D, conclude: Conclude) -> None:
        super().__init__()
        self.spec, self._conclude, self._note = spec, conclude, Static(classes="note")
        self._note.display = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title, frame.border_subtitle = Text(one_line(self.spec.title, 200)), Text(self.keys)
            yield from self.body()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def remark(self, text: str, style: str) -> None:
        self._note.update(draw.line((text, style)))
        self._note.display = bool(text)

    async def action_cancel(self) -> None:
        await self._conclude(self, cancelled)


class QuestionScreen(DialogScreen[Confirm]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,enter", "agree", priority=True),
        Binding("n", "cancel", priority=True),
    ]
    keys = "y or Enter agrees · n or Esc cancels"

    def body(self) -> ComposeResult:
        yield Static(draw.line(self.spec.text))

    async def action_agree(self) -> None:
        await self._conclude(self, lambda: self.spec.agreed)


class _Page(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down"),
        Binding("k", "scroll_up"),
        Binding("space,J", "page_down"),
        Binding("K", "page_up"),
    ]


class ReaderScreen(DialogScreen[Pager]):
    AUTO_FOCUS = ".page"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark,enter", "cancel", priority=True)]
    keys = "j/k scroll · Space pages · Esc closes"

    def body(self) -> ComposeResult:
        yield _Page(Static(draw.styled(Text("\n").join(self.spec.paragraphs))), classes="page")
