"""The dialogs: a form, a picker, a question, a reader and an editor.

The app hands each key to `press` before any widget sees it, so keys typed ahead on a slow link land where they should.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static, TextArea

from workbench.core.errors import WorkbenchError
from workbench.core.text import abridged, one_line, visible
from workbench.tui import draw
from workbench.tui.widgets.lines import Prose
from workbench.tui.widgets.paged_list import PagedList

Then = Callable[[], None]


class Dialog(ModalScreen[None]):
    keys = "Esc closes"
    handled: tuple[str, ...] = ("escape",)

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title, frame.border_subtitle = Text(one_line(self._title, 70)), Text(self.keys)
            yield from self.body()

    def body(self) -> ComposeResult:
        yield from ()

    def press(self, key: str) -> Then | None:
        """What to do once the dialog has closed, or None to leave it open."""
        return lambda: None


def _input(value: str = "", placeholder: str = "") -> Input:
    box = Input(value, placeholder, compact=True, select_on_focus=False)
    box.cursor_blink = False
    return box


@dataclass(frozen=True)
class Field:
    label: str
    value: str = ""
    example: str = ""


class Form(Dialog):
    """`submit` may raise a WorkbenchError, which is shown with everything typed still in place."""

    keys = "Enter accepts · Tab next field · Ctrl+U clears · Esc cancels"
    handled = ("escape", "enter", "tab", "shift+tab", "up", "down")

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        submit: Callable[..., Then | None],
        about: str | Callable[..., str] = "",
    ) -> None:
        super().__init__(title)
        self._refusal: tuple[list[str], WorkbenchError] | None = None
        self._fields, self._submit, self._about = fields, submit, about
        self._boxes = [_input(visible(field.value), field.example) for field in fields]
        self._note = Static(classes="note")

    def body(self) -> ComposeResult:
        widest = max(len(field.label) for field in self._fields) + 2
        for field, box in zip(self._fields, self._boxes, strict=True):
            label = Static(Text(field.label))
            label.styles.width = widest
            yield Horizontal(label, box, classes="field")
        yield self._note

    def on_mount(self) -> None:
        self.set_focus(self._boxes[0])
        for box in self._boxes:
            if box.value.isdecimal():
                box.select_all()  # typing 50 over a budget of 200 must not make it 20050
        self._explain()

    def _values(self) -> list[str]:
        """A field that was left alone keeps the characters that it could only show as escapes."""
        pairs = zip(self._fields, self._boxes, strict=True)
        return [field.value if box.value == visible(field.value) else box.value.strip() for field, box in pairs]

    def again(self, error: WorkbenchError) -> Form:
        """The form as it was accepted, for when the work that it began is refused."""
        values = self._values()
        fields = [replace(field, value=value) for field, value in zip(self._fields, values, strict=True)]
        form = Form(self._title, fields, self._submit, self._about)
        form._refusal = values, error
        return form

    def _explain(self) -> None:
        if refused := self._refusal and self._refusal[0] == self._values() and self._refusal[1]:
            about = f"✗ {refused}"
        else:
            try:
                about = self._about if isinstance(self._about, str) else self._about(*self._values())
            except WorkbenchError as error:
                about = str(error)
        self._note.update(draw.line((abridged(about, 600), "bold" if refused else "")))
        self._note.display = bool(about)

    def on_input_changed(self) -> None:
        self._explain()

    def press(self, key: str) -> Then | None:
        if key == "escape":
            return lambda: None
        if key != "enter":
            at = next((at for at, box in enumerate(self._boxes) if box is self.focused), 0)
            self.set_focus(self._boxes[(at + (1 if key in ("tab", "down") else -1)) % len(self._boxes)])
            return None
        try:
            return self._submit(*self._values()) or (lambda: None)
        except WorkbenchError as error:
            self._refusal = self._values(), error
            self._explain()
            return None


class Picker(Dialog):
    """A list to choose from, narrowed by typing."""

    keys = "Type to narrow · ↑↓ move · Enter chooses · Esc cancels"
    handled = ("escape", "enter", "up", "down", "tab", "shift+tab", "pageup", "pagedown")

    def __init__(self, title: str, choices: Mapping[str, Then]) -> None:
        super().__init__(title)
        self._choices = choices
        self._box, self._list = _input(), PagedList()
        self._typed = ""
        self.rows: Sequence[str] = list(choices)
        self.cursor = self.top = 0
        self.marked: set[Any] = set()

    def body(self) -> ComposeResult:
        self._list.styles.height = max(1, min(len(self._choices), self.app.size.height - 6))
        yield from (self._box, self._list)

    def header(self, width: int) -> None:
        return None

    def row(self, row: str, width: int) -> Text:
        text, _, keys = row.partition("\t")
        return draw.columns(width, (text, 0), ((keys, "accent"), -max(1, len(keys))))

    def key(self, row: str) -> str:
        return row

    def on_mount(self) -> None:
        self.set_focus(self._box)
        self.call_after_refresh(self._narrow)

    def on_input_changed(self) -> None:
        self._narrow()

    def _narrow(self) -> None:
        if self._typed != self._box.value:
            self._typed, self.cursor = self._box.value, 0
            self.rows = [
                row for row in self._choices if all(word in row.lower() for word in self._typed.lower().split())
            ]
        self._list.draw(self)

    def press(self, key: str) -> Then | None:
        self._narrow()
        if key == "escape":
            return lambda: None
        if key == "enter":
            return self._choices[self.rows[self.cursor]] if self.rows else None
        step = (self._list.page if key.startswith("page") else 1) * (1 if key in ("down", "tab", "pagedown") else -1)
        self.cursor = max(0, min(len(self.rows) - 1, self.cursor + step))
        self._list.draw(self)
        return None


class Question(Dialog):
    """Asked only before money is spent, something is deleted, or a session is trusted."""

    keys = "y or Enter agrees · n or Esc cancels"
    handled = ("escape", "enter", "y", "n")

    def __init__(self, title: str, text: str, then: Then) -> None:
        super().__init__(title)
        self._text, self._then = text, then

    def body(self) -> ComposeResult:
        yield Static(draw.line(self._text))

    def press(self, key: str) -> Then | None:
        return self._then if key in ("y", "enter") else lambda: None


class Reader(Dialog):
    keys = "j/k scroll · Esc closes"
    handled = ("escape", "q", "question_mark", "enter", "j", "k", "up", "down", "space", "pagedown", "pageup")

    def __init__(self, title: str, paragraphs: Sequence[Text]) -> None:
        super().__init__(title)
        self._paragraphs, self._prose = paragraphs, Prose()

    def body(self) -> ComposeResult:
        self._prose.styles.height = min(len(self._paragraphs) + 4, self.app.size.height - 4)
        yield self._prose

    def on_mount(self) -> None:
        self.call_after_refresh(self._prose.write, self._paragraphs, "j for more")

    def press(self, key: str) -> Then | None:
        steps = {"j": 1, "down": 1, "k": -1, "up": -1, "space": 15, "pagedown": 15, "pageup": -15}
        if key not in steps:
            return lambda: None
        self._prose.offset_lines = max(0, self._prose.offset_lines + steps[key])
        self._prose.write(self._paragraphs, "j for more")
        return None


class Editor(Dialog):
    """`save` is called on every change, so a dropped connection loses nothing. `finish` is called on leaving."""

    def __init__(
        self,
        title: str,
        text: str,
        save: Callable[[str], object] = lambda text: None,
        finish: Callable[[str], Then | None] = lambda text: None,
        keys: str = "Saved as you type · Esc closes",
        from_start: bool = False,
    ) -> None:
        super().__init__(title)
        self._original, self._saved, self._from_start = text, text, from_start
        self.keys, self._save, self._finish = keys, save, finish
        self._area, self._note = TextArea(visible(text), compact=True), Static(classes="note")
        self._area.cursor_blink = self._note.display = False
        self._refused: str | None = None

    def body(self) -> ComposeResult:
        yield from (self._area, self._note)

    def on_mount(self) -> None:
        self.set_focus(self._area)
        if not self._from_start:
            self._area.move_cursor(self._area.document.end)

    def _kept(self) -> str:
        """Text that was left alone keeps the characters that could only be shown as escapes."""
        text = self._original if self._area.text == visible(self._original) else self._area.text
        if text != self._saved:
            self._save(text)
            self._saved = text
        return text

    def on_text_area_changed(self) -> None:
        try:
            self._kept()
        except WorkbenchError as error:
            self._refuse(error)

    def _refuse(self, error: WorkbenchError) -> None:
        self._note.update(draw.line((f"✗ {error} Esc now leaves without it.", "bold")))
        self._note.display, self._refused = True, self._area.text

    def press(self, key: str) -> Then | None:
        if self._refused == self._area.text:
            return lambda: None
        try:
            return self._finish(self._kept()) or (lambda: None)
        except WorkbenchError as error:
            self._refuse(error)
            return None
