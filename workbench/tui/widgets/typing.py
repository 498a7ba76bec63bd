"""The dialogs that are typed in: the form and the editor."""

import asyncio
from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.suggester import Suggester
from textual.widgets import Input, Static, TextArea

from workbench.core.errors import WorkbenchError
from workbench.core.text import abridged, visible
from workbench.tui.messages import Editor, Form, Message, SaveDraft, Say
from workbench.tui.widgets.dialogs import Conclude, DialogScreen


class _Completer(Suggester):
    def __init__(self, complete: Callable[[str], str | None]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._complete = complete

    async def get_suggestion(self, value: str) -> str | None:
        found = await asyncio.to_thread(self._complete, value)
        return found if found and found == visible(found) and "\n" not in found else None


class FormScreen(DialogScreen[Form]):
    keys = "Enter accepts · Tab next field · Ctrl+U clears · Esc cancels"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", priority=True),
        Binding("tab", "complete_or_move", priority=True),
        Binding("down", "app.focus_next", priority=True),
        Binding("up", "app.focus_previous", priority=True),
    ]

    def __init__(
        self, spec: Form, conclude: Conclude, typed: Sequence[str], error: WorkbenchError | None = None
    ) -> None:
        super().__init__(spec, conclude)
        self._given = list(typed) or [field.value for field in spec.fields]
        self._boxes = [
            Input(visible(value), field.example, compact=True, select_on_focus=False)
            for value, field in zip(self._given, spec.fields, strict=True)
        ]
        self._refused, self._error = self._given, error
        for field, box in zip(spec.fields, self._boxes, strict=True):
            box.cursor_blink = False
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

    async def action_accept(self) -> None:
        await self._conclude(self, lambda: self.spec.submit(*self.values()))

    def action_complete_or_move(self) -> None:
        box, complete = self._boxes[0], self.spec.fields[0].complete
        if not self._boxes[1:] and complete and (whole := complete(box.value)):
            box.value, box.cursor_position = visible(whole), len(whole)
        self.focus_next()


class EditorScreen(DialogScreen[Editor]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+d", "accept", priority=True)]

    def __init__(self, spec: Editor, conclude: Conclude, typed: Sequence[str]) -> None:
        super().__init__(spec, conclude)
        self.keys = f"Ctrl+D {spec.accepting} · Esc cancels" if spec.accepting else "Saved as you type · Esc closes"
        self._saved, self._area = spec.text, TextArea(visible(typed[0] if typed else spec.text), compact=True)
        self._area.cursor_blink = False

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
            self._saved = text
            self.spec.save(text)
        return text

    def on_text_area_changed(self) -> None:
        try:
            self._save()
        except WorkbenchError as error:
            self.refuse(error)

    def refuse(self, error: WorkbenchError) -> None:
        self.remark(f"✗ {error}", "bold")

    async def action_accept(self) -> None:
        await self._conclude(self, lambda: self.spec.finish(self._save()))

    async def action_cancel(self) -> None:
        await self._conclude(self, self._kept)

    def _kept(self) -> Message:
        """Has an edit that was not accepted come back when the editor is next opened on this text."""
        if (text := self._save()) == self.spec.text or not self.spec.accepting:
            return SaveDraft(self.spec.draft)
        return SaveDraft(self.spec.draft, [text]), Say("Cancelled. Your edit comes back if you open this again.")
