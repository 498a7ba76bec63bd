"""The session's families, the user's own and those that a generator lifted, to read, edit and export."""

from __future__ import annotations

from rich.text import Text

from workbench.core.errors import WorkbenchError
from workbench.core.records import as_text
from workbench.store import settings
from workbench.store.file import Store
from workbench.store.filters import term
from workbench.store.settings import StoredFamily
from workbench.tui import draw, links
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Editor
from workbench.tui.keys import action
from workbench.tui.view import View


def edit(desk: Desk, name: str) -> None:
    if not (stored := settings.families(desk.store).get(name)):
        raise WorkbenchError(f"{name} is a data set, not a family.")

    def finish(text: str) -> None:
        from workbench.findings import families

        if text != stored.toml:
            desk.say(f"Saved {families.edit(desk.store, text).name}. The next run will use it.")
            desk.app.reload()

    keys = "Esc checks and saves it · Ctrl+C cancels"
    desk.open(Editor(f"Family {name}", stored.toml, finish=finish, keys=keys, from_start=True))


def _notes(family: StoredFamily) -> str:
    held = {
        "lifted": family.provenance,
        "suspect": family.provenance.get("suspect"),
        f"raised to level {family.level}": family.level,
    }
    return ", ".join(note for note, holds in held.items() if holds)


class FamiliesView(View[StoredFamily]):
    scope = "families"
    title = "families"
    purpose = (
        "A family is a prompt template, parameter ranges and code for the answer. Those that a baseline or a probe "
        "used are listed here, with those that a generator lifted. Press b or P to name some."
    )
    list_share = 0.3
    suffix = ".toml"

    def load(self, store: Store) -> list[StoredFamily]:
        return list(settings.families(store).values())

    def key(self, row: StoredFamily) -> str:
        return row.name

    def row(self, row: StoredFamily, width: int) -> Text:
        return draw.columns(width, (row.name, 0), ((_notes(row), "unverified"), 0))

    def detail(self, row: StoredFamily, width: int) -> list[Text]:
        lines = [
            draw.field(name.capitalize(), as_text(value))
            for name, value in row.provenance.items()
            if value and name != "suspect"
        ]
        if row.provenance.get("suspect"):
            lines.insert(0, draw.line(("Suspect: it fails almost everywhere, though its seed passed.", "unverified")))
        return [*lines, *map(draw.passage, row.toml.splitlines())]

    def as_text(self, row: StoredFamily) -> str:
        return row.toml

    @action("e", "edit")
    def edit(self) -> None:
        """Edit it; w saves it as a family file"""
        if self.current:
            edit(self.desk, self.current.name)

    @action("enter", "cases")
    def cases(self) -> None:
        """List its cases"""
        if self.current:
            links.cases(self.desk, term("source", self.current.name), self.current.name)()

    @action("space")
    def mark(self) -> None:
        """Mark it, so that w saves all the marked families in one file"""
        self.toggle_mark()
