"""A list that typing narrows, on Textual's command palette. It offers the commands, and every other choice too."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.command import Command, CommandList, CommandPalette, Hit, Hits, SimpleProvider
from textual.screen import Screen

from workbench.core.text import one_line
from workbench.tui import draw
from workbench.tui.messages import Message, Picker
from workbench.tui.widgets.dialogs import Conclude, cancelled

_NO_MATCH = "Nothing here has those words. Ctrl+U clears them, and Esc cancels."


class _Choices(SimpleProvider):
    """Those that hold every word typed. One that starts with the words comes first."""

    def __init__(self, screen: Screen[Any], spec: Picker) -> None:
        super().__init__(screen, [])
        self._spec = spec

    def _matching(self, query: str) -> Iterator[tuple[float, str, Any]]:
        spec, words = self._spec, query.lower().split()
        for row, choice in spec.choices.items():
            if all(word in row.lower() for word in words):
                yield (1 if row.lower().startswith(" ".join(words)) else 0.5), row, choice
        if spec.new and words and all(row.lower().split() != words for row in spec.choices):
            yield 0.1, f"{query}\t{spec.new}", query

    async def search(self, query: str) -> Hits:
        found = list(self._matching(query))
        for score, row, choice in found:
            text, _, aside = row.partition("\t")
            shown = draw.line(one_line(text, 400), (aside and f"   {aside}", "accent"))
            yield Hit(score, draw.styled(shown), partial(self._spec.choose, choice), text)
        if not found:
            yield Hit(0, Text(_NO_MATCH if query else "Type a name.", "italic"), cancelled)

    async def discover(self) -> Hits:
        async for hit in self.search(""):
            yield hit


class PickerScreen(CommandPalette):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", priority=True),
        Binding("escape,ctrl+c", "cancel", priority=True),
        Binding("down,tab", "cursor_down", priority=True),
        Binding("up,shift+tab", "command_list('cursor_up')", priority=True),
    ]

    def __init__(self, spec: Picker, conclude: Conclude) -> None:
        super().__init__([_Choices(self, spec)], placeholder="type to narrow")  # type: ignore[list-item]
        self._spec, self._conclude = spec, conclude

    def on_mount(self) -> None:
        frame = self.query_one("#--container").add_class("dialog")
        frame.border_title = Text(one_line(self._spec.title, 200))
        frame.border_subtitle = Text("↑↓ move · Enter chooses · Esc cancels")
        self.query_one("CommandInput").cursor_blink = False  # type: ignore[attr-defined]

    async def action_choose(self) -> None:
        chosen = self.query_one(CommandList).highlighted_option
        if isinstance(chosen, Command) and chosen.hit.score:
            await self._conclude(self, partial(_sent_by, chosen))

    async def action_cancel(self) -> None:
        await self._conclude(self, cancelled)


def _sent_by(chosen: Command) -> Message:
    message: Message = chosen.hit.command()  # type: ignore[assignment]
    return message


def is_searching(screen: Screen[Any]) -> bool:
    """Whether the screen is a picker that has yet to list what matches."""
    searches = (each for each in screen.workers if each.node is screen and not each.is_finished)
    return isinstance(screen, PickerScreen) and (not screen.has_class("-ready") or any(searches))
