"""The actions that work in every view."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from workbench.core import home
from workbench.core.errors import WorkbenchError
from workbench.core.text import storable, visible
from workbench.runs import control
from workbench.tui import draw, keys, themes
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Field, Form, Picker, Reader
from workbench.tui.keys import Action, action
from workbench.tui.panes.families import FamiliesView
from workbench.tui.panes.runs import RunsView

_WITHOUT_SESSION = ("copy", "save", "theme", "palette", "help", "quit")
_MOST_COPIED = 70_000  # terminals drop a longer OSC 52 sequence


def write_new(path: str, text: str) -> None:
    try:
        with Path(path).expanduser().open("x", encoding="utf-8") as file:
            file.write(storable(text))
    except (OSError, ValueError, RuntimeError) as error:
        raise WorkbenchError(
            f"Cannot write {path}: {getattr(error, 'strerror', error)}.", "Choose another name."
        ) from None


class Moving:
    scope = "move"

    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    @action("j down")
    def down(self) -> None:
        """Move down"""
        self.desk.view.move(1)

    @action("k up")
    def up(self) -> None:
        """Move up"""
        self.desk.view.move(-1)

    @action("pagedown ctrl+d")
    def page_down(self) -> None:
        """Move down a page"""
        self.desk.view.move(self.desk.app.page)

    @action("pageup ctrl+u")
    def page_up(self) -> None:
        """Move up a page"""
        self.desk.view.move(-self.desk.app.page)

    @action("g home")
    def first(self) -> None:
        """Go to the first row"""
        self.desk.view.cursor = 0

    @action("G end")
    def last(self) -> None:
        """Go to the last row"""
        self.desk.view.move(len(self.desk.view.rows))

    @action("J")
    def detail_down(self) -> None:
        """Scroll the detail down"""
        self.desk.app.scroll_detail(1)

    @action("K")
    def detail_up(self) -> None:
        """Scroll the detail up"""
        self.desk.app.scroll_detail(-1)

    @action("z")
    def zoom(self) -> None:
        """Give the detail the whole window, or share it again"""
        self.desk.zoomed = not self.desk.zoomed

    @action("escape")
    def back(self) -> None:
        """Clear the marks, or go back"""
        if self.desk.zoomed or self.desk.view.marked:
            self.desk.zoomed, self.desk.view.marked = False, set()
        else:
            self.desk.back()

    @action("1 2 3 4 5 6")
    def pane(self) -> None:
        """Go to that pane"""
        bound = next(each for each in keys.actions_of(Moving) if each.method == "pane").bound(self.desk.config.keys)
        for key, pane in zip(bound, self.desk.panes, strict=False):
            if key == self.desk.app.last_key:
                self.desk.switch(pane)


class Everywhere:
    scope = "app"

    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    def available(self) -> Iterator[tuple[Any, Action]]:
        """Each action with what it acts on. A view's own come first, and win a shared key."""
        for owner in (self.desk.view, Moving(self.desk), self):
            for each in keys.actions_of(type(owner)):
                if self.desk.has_session or owner is not self or each.method in _WITHOUT_SESSION:
                    yield owner, each

    @action("b")
    def baseline(self) -> None:
        """Take a baseline"""
        from workbench.tui import starting

        starting.baseline(self.desk)

    @action("P")
    def probe(self) -> None:
        """Probe: search for failures and confirm modes"""
        from workbench.tui import starting

        starting.probe(self.desk)

    @action("p")
    def pause(self) -> None:
        """Pause the worker, or resume what was paused"""
        desk = self.desk
        if control.pause(desk.store):
            desk.say("Pausing once the calls in flight are back.")
        elif desk.status and desk.status.run and (desk.status.state != "idle" or desk.status.run.state == "failed"):
            desk.start(control.requeue)
        else:
            desk.say("Nothing is running or paused.")

    @action("R")
    def runs(self) -> None:
        """List the runs, with what each spent and why it stopped"""
        view, status = RunsView(self.desk), self.desk.status
        view.wanted = status.run.id if status and status.run else None
        self.desk.go(view)

    @action("F")
    def families(self) -> None:
        """Read, edit or export the session's families"""
        self.desk.go(FamiliesView(self.desk))

    @action("S")
    def settings(self) -> None:
        """Change the settings: server, generator, judge and limits"""
        from workbench.tui import settings_form

        settings_form.change(self.desk)

    @action("")
    def recheck(self) -> None:
        """Check the stored replies again; only a judge is called"""
        from workbench.runs.recheck import Recheck

        self.desk.start(lambda store: Recheck.plan(store))

    @action("D")
    def compare(self) -> None:
        """Compare with another session, or two runs of this one"""
        from workbench.tui import handover

        handover.compare(self.desk)

    @action("")
    def replay(self) -> None:
        """Replay this session on another target"""
        from workbench.tui import handover

        handover.replay(self.desk)

    @action("W")
    def write(self) -> None:
        """Write a report or an export"""
        from workbench.tui import handover

        handover.write(self.desk)

    @action("h")
    def hypothesis(self) -> None:
        """Make or extend a hypothesis, with this as evidence"""
        from workbench.tui.panes.notebook import add_to_notebook

        add_to_notebook(self.desk, self.desk.view.evidence())

    @action("u")
    def undo(self) -> None:
        """Undo the last decision"""
        if not self.desk.decisions:
            self.desk.say("There is nothing to undo.")
            return
        self.desk.decisions[-1].undo(self.desk.store)
        self.desk.say(f"Undid: {self.desk.decisions.pop().summary}.")
        self.desk.app.reload()

    def _text(self) -> str:
        view = self.desk.view
        if not view.rows:
            raise WorkbenchError("There is nothing here to copy or save.")
        return ("\n" if view.suffix == ".jsonl" else "\n\n").join(map(view.as_text, view.chosen()))

    @action("y")
    def copy(self) -> None:
        """Copy this to the clipboard"""
        text = visible(self._text())
        if len(text.encode()) > _MOST_COPIED:
            raise WorkbenchError("That is too long for a terminal's clipboard.", "w saves it to a file.")
        self.desk.app.copy_to_clipboard(text)
        self.desk.say("Sent to your terminal's clipboard. If it did not arrive, w saves to a file.")

    @action("w")
    def save(self) -> None:
        """Save this to a file"""
        text = self._text()

        def submit(path: str) -> None:
            write_new(path, text + "\n")
            self.desk.say(f"Saved to {path}.")

        self.desk.open(
            Form("Save to a file", [Field("File", f"{self.desk.view.scope}{self.desk.view.suffix}")], submit)
        )

    @action("")
    def theme(self) -> None:
        """Change the theme"""

        def wear(name: str) -> None:
            self.desk.app.wear(name)
            home.write("theme", name)

        self.desk.open(Picker("Theme", {name: partial(wear, name) for name in themes.names()}))

    @action(":", "commands")
    def palette(self) -> None:
        """Choose a command by name"""
        choices = {
            f"{each.help}\t{' '.join(map(keys.shown, each.bound(self.desk.config.keys)))}": getattr(owner, each.method)
            for owner, each in self.available()
            if not isinstance(owner, Moving)
        }
        panes = {
            f"Go to {pane.title}\t{n}": partial(self.desk.switch, pane) for n, pane in enumerate(self.desk.panes, 1)
        }
        self.desk.open(Picker("Commands", choices | panes))

    @action("?", "help")
    def help(self) -> None:
        """Show the help for this view"""
        view, lines, last = self.desk.view, [draw.line(self.desk.view.purpose)], None
        for owner, each in self.available():
            if type(owner) is not last:
                last = type(owner)
                lines += [draw.BLANK, draw.heading({Moving: "Moving", Everywhere: "Everywhere"}.get(last, "Here"))]
            bound = " ".join(map(keys.shown, each.bound(self.desk.config.keys))) or ":"
            lines.append(draw.line((f"{bound:<12} ", "accent"), each.help))
        self.desk.open(Reader(view.title, lines))

    @action("q ctrl+c", "quit")
    def quit(self) -> None:
        """Leave; a worker carries on"""
        self.desk.app.exit()
