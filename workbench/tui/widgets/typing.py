"""The dialogs that are typed in: the form and the editor."""

import asyncio
from collections.abc import Callable, Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.suggester import Suggester
from textual.widgets import Static, TextArea

from workbench.core.errors import WorkbenchError
from workbench.core.text import abridged, visible
from workbench.tui.messages import Editor, Form
from workbench.tui.widgets.dialogs import Answer, DialogScreen, cancelled, text_box


class _Completer(Suggester):
    def __init__(self, complete: Callable[[str], str | None]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._complete = complete

    async def get_suggestion(self, value: str) -> str | None:
        found = await asyncio.to_thread(self._complete, value)
        return found if found and found == visible(found) and "\n" not in found else None


class FormScreen(DialogScreen[Form]):
    keys = "Enter accepts · Tab next field · Ctrl+U clears · Esc cancels"
    handled = ("escape", "enter", "tab", "shift+tab", "up", "down")

    def __init__(self, spec: Form, typed: Sequence[str], error: WorkbenchError | None = None) -> None:
        super().__init__(spec)
        self._given = list(typed) or [field.value for field in spec.fields]
        self._boxes = [text_box(visible(v), field.example) for v, field in zip(self._given, spec.fields, strict=True)]
        self._refused, self._error = self._given, error
        for field, box in zip(spec.fields, self._boxes, strict=True):
            box.suggester = _Completer(field.complete) if field.complete else None
        if any(field.complete for field in spec.fields):
            self.keys = "Enter accepts · Tab next field · → completes · Ctrl+U clears · Esc cancels"

    def body(self) -> ComposeResult:
        with VerticalScroll(classes="fields", can_focus=False):
            for field, box in zip(self.spec.fields, self._boxes, strict=True):
                label = Static(Text(field.label))
                label.styles.width = max(len(each.label) for each in self.spec.fields) + 2
                yield Horizontal(label, box, classes="field")
        yield self._note

    async def on_mount(self) -> None:
        self.set_focus(self._boxes[0])
        for box in self._boxes:
            if box.value.isdecimal():
                box.select_all()  # typing 50 over a budget of 200 must not make it 20050
        await self.on_input_changed()

    def values(self) -> list[str]:
        """What is in the fields. One that was left alone keeps the characters that it could only show as escapes."""
        pairs = zip(self._given, self._boxes, strict=True)
        return [given if box.value == visible(given) else box.value.strip() for given, box in pairs]

    async def on_input_changed(self) -> None:
        about, refused = self.spec.about, self._error and self._refused == self.values()
        try:
            about = f"✗ {self._error}" if refused else about
            about = about if isinstance(about, str) else await asyncio.to_thread(about, *self.values())
        except WorkbenchError as error:
            about = str(error)
        self.remark(abridged(about, 600), "bold" if refused else "")

    def refuse(self, error: WorkbenchError) -> None:
        self._refused, self._error = self.values(), error
        self.call_later(self.on_input_changed)  # behind any that is under way, which would write over it

    def press(self, key: str) -> Answer:
        if key in ("escape", "enter"):
            return cancelled if key == "escape" else lambda: self.spec.submit(*self.values())
        at = next((at for at, box in enumerate(self._boxes) if box is self.focused), 0)
        box, complete = self._boxes[at], self.spec.fields[at].complete
        if key == "tab" and not self._boxes[1:] and complete and (whole := complete(box.value)):
            box.value, box.cursor_position = visible(whole), len(whole)
        self.set_focus(self._boxes[(at + (1 if key in ("tab", "down") else -1)) % len(self._boxes)])
        return None


class EditorScreen(DialogScreen[Editor]):
    handled = ("escape",)

    def __init__(self, spec: Editor) -> None:
        super().__init__(spec)
        self.keys, self._saved, self._area = spec.keys, spec.text, TextArea(visible(spec.text), compact=True)
        self._area.cursor_blink = False
        self._refused: str | None = None

    def body(self) -> ComposeResult:
        yield from (self._area, self._note)

    def on_mount(self) -> None:
        self.set_focus(self._area)
        if not self.spec.from_start:
            self._area.move_cursor(self._area.document.end)

    def _save(self) -> str:
        """Saves the text, and gives it. If left alone, it keeps the characters that could only be shown as escapes."""
        text = self.spec.text if self._area.text == visible(self.spec.text) else self._area.text
        if text != self._saved:
            self.spec.save(text)
            self._saved = text
        return text

    def on_text_area_changed(self) -> None:
        try:
            self._save()
        except WorkbenchError as error:
            self.refuse(error)

    def refuse(self, error: WorkbenchError) -> None:
        self.remark(f"✗ {error} Esc now leaves without it.", "bold")
        self._refused = self._area.text

    def press(self, key: str) -> Answer:
        return cancelled if self._refused == self._area.text else lambda: self.spec.finish(self._save())
