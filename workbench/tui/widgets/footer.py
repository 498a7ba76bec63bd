"""The line of keys."""

from typing import Any

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import Footer
from textual.widgets._footer import FooterKey

_ALWAYS = "app.help", "app.quit", "move.back"


class KeyLine(Footer):
    """Textual's footer, less the last keys that would not fit. Those for help and for the way out always stay.

    Each pane has its own, since to make the keys again takes longer than to draw the rest of the screen.
    """

    _offered: object = None

    def __init__(self) -> None:
        super().__init__(show_command_palette=False, compact=True)

    def bindings_changed(self, screen: Screen[Any]) -> None:
        is_seen = self.display and self.app.app_focus
        if is_seen and (offered := (self.app.size.width, [*screen.active_bindings])) != self._offered:
            self._offered = offered
            super().bindings_changed(screen)

    def compose(self) -> ComposeResult:
        keys = [each for each in super().compose() if isinstance(each, FooterKey)]
        spare = [each for each in keys if not any(name in each.action for name in _ALWAYS)]
        while spare and sum(len(f" {each.key_display} {each.description} ") for each in keys) > self.app.size.width:
            keys.remove(spare.pop())
        yield from (each.add_class("-compact", update=False) for each in keys)
