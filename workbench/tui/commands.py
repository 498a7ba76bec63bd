"""The actions that work in every view."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, cast

from textual.app import App
from textual.binding import Binding

from workbench.app import control
from workbench.core.errors import WorkbenchError
from workbench.core.machine import home
from workbench.core.text import visible
from workbench.session import config
from workbench.tui import draw, keys, themes
from workbench.tui.forms import every_option, sessions, settings, sharing, starting, writing
from workbench.tui.keys import Action, action, bind
from workbench.tui.messages import Leave, Message, Pager, Picker, Say, Show, Start, Switch, Work
from workbench.tui.panes import VIEWS
from workbench.tui.state import AppState
from workbench.tui.widgets.pane import Pane

_WITHOUT_SESSION = ("copy", "save", "theme", "palette", "help", "quit")
_HELP_WIDTH = 75  # what a page has in the narrowest window
_MOST_COPIED = 70_000  # terminals drop a longer OSC 52 sequence


class Moving:
    scope = "move"

    def __init__(self, state: AppState, pane: Callable[[], Pane]) -> None:
        self.state, self.shown, self.pressed = state, pane, 0  # `pressed` is the key's place among its action's keys

    down = bind("j down", "Move down", lambda self: self.state.view.move(1))
    up = bind("k up", "Move up", lambda self: self.state.view.move(-1))
    page_down = bind("pagedown ctrl+d", "Move down a page", lambda self: self.state.view.move(self.shown().page))
    page_up = bind("pageup ctrl+u", "Move up a page", lambda self: self.state.view.move(-self.shown().page))
    first = bind("g home", "Go to the first row", lambda self: self.state.view.move(-len(self.state.view.rows)))
    last = bind("G end", "Go to the last row", lambda self: self.state.view.move(len(self.state.view.rows)))
    detail_down = bind("J", "Scroll the detail down", lambda self: self.shown().scroll_detail(1))
    detail_up = bind("K", "Scroll the detail up", lambda self: self.shown().scroll_detail(-1))

    @action("z")
    def zoom(self) -> None:
        """Give the detail the whole window, or share it again"""
        self.state.zoomed = not self.state.zoomed

    back = bind("escape", "Clear the marks, or go back", lambda self: self.state.back(), "back").when(
        lambda self: self.state.can_go_back
    )

    @action("1 2 3 4 5 6")
    def pane(self) -> Message:
        """Go to that pane"""
        return Switch(list(self.state.tabs)[self.pressed]) if self.pressed < len(self.state.tabs) else None


class Commands:
    scope = "app"

    def __init__(self, app: App[Any], state: AppState, pane: Callable[[], Pane]) -> None:
        self._app, self._state, self._moving = app, state, Moving(state, pane)

    def available(self) -> Iterator[tuple[Any, Action]]:
        """Each action with its owner. A view's own come first, and win a shared key."""
        for owner in (self._state.view, self._moving, self):
            for each in keys.actions_of(cast(Any, type(owner))):
                if self._state.session or owner is not self or each.name in _WITHOUT_SESSION:
                    yield owner, each

    def bindings(self) -> list[Binding]:
        """The current view's keys. One that the user has remapped wins over a default."""
        remapped = self._state.config.keys
        every = sorted((each for _, each in self.available()), key=lambda each: each.id not in remapped)
        return [binding for each in every for binding in each.bindings(remapped)]

    def applies(self, action_id: str) -> bool:
        return any(each.applies(owner) for owner, each in self.available() if each.id == action_id)

    def run(self, action_id: str, pressed: int) -> Any:
        """Runs an action, and gives its message."""
        self._moving.pressed = pressed
        return next(each.run(owner) for owner, each in self.available() if each.id == action_id)

    def _keys(self, action: Action) -> str:
        return " ".join(map(keys.shown, action.bound(self._state.config.keys)))

    def _with_text(self, then: Callable[[str], Message]) -> Message:
        if not (rows := (view := self._state.view).chosen()):
            raise WorkbenchError("There is nothing here to copy or save.")
        return Work(lambda session: view.as_text(session, rows), then)

    def wear(self, name: str, *warnings: str) -> Message:
        """Puts on a theme, and shows the warnings, with the theme's own."""
        lines = [draw.line(each) for each in (*warnings, *themes.wear(self._app, name))]
        return Pager("Warnings", lines) if lines else None

    baseline = bind("b", "Take a baseline", starting.with_target(starting.baseline))
    probe = bind("P", "Probe: search for failures and confirm modes", starting.with_target(starting.probe))

    @action("p")
    def pause(self) -> Message:
        """Pause the worker, or resume what was paused"""
        resume = Start(lambda session: control.requeue(session))
        idle = resume if self._state.can_resume else Say("Nothing is running or paused.")
        pausing = Say("Pausing once the calls in flight are back.")
        return Work(lambda session: pausing if control.pause(session) else idle)

    @action("R")
    def runs(self) -> Message:
        """List the runs, with what each spent and why it stopped"""
        return Show("runs", status.run.id if (status := self._state.status) and status.run else None)

    families = bind("F", "Read, edit or export the session's families", Show("families"))
    settings = bind("S", "Change the settings: server, generator, judge and limits", Work(settings.change))
    recheck = bind("", "Check the stored replies again; only a judge is called", starting.RECHECK)
    compare = bind("D", "Compare with another session, or two runs of this one", Work(sharing.compare))
    rank = bind(
        "V",
        "Compare with several sessions: a ranking, and each mode on each model",
        Work(sessions.compare),
        "compare models",
    )
    read = bind("L", "Read replies and label them", Show("review"))
    suspects = bind("Q", "Go through the cases whose references are suspect", Show("suspects"))
    replay = bind("", "Replay this session on another target", Work(sharing.replay))
    write = bind("W", "Write a report or an export", Work(sharing.write))

    @action("!")
    def any_command(self) -> Message:
        """Start a run or write a file, with all the options of its command"""
        return every_option.choose(self._state.actions)

    @action("h")
    def hypothesis(self) -> Message:
        """Make or extend a hypothesis, with this as evidence"""
        return Work(lambda session: writing.hypothesis(session, self._state.view.evidence(session)))

    @action("u")
    def undo(self) -> Message:
        """Undo the last decision"""
        if not (made := self._state.decisions):
            return Say("There is nothing to undo.")
        last = made[-1].decision
        return Work(lambda s: last.undo(s), lambda _: made.pop().undone()), Say(f"Undid: {last.summary}.")

    @action("y")
    def copy(self) -> Message:
        """Copy this to the clipboard"""

        def send(text: str) -> Message:
            if len(visible(text).encode()) > _MOST_COPIED:
                raise WorkbenchError("That is too long for a terminal's clipboard.", "w saves it to a file.")
            self._app.copy_to_clipboard(visible(text))
            return Say("Sent to your terminal's clipboard. If it did not arrive, w saves to a file.")

        return self._with_text(send)

    @action("w")
    def save(self) -> Message:
        """Save this to a file"""
        return self._with_text(
            lambda text: sharing.save(self._state.session, text, self._state.view.scope + self._state.view.suffix)
        )

    @action("")
    def theme(self) -> Message:
        """Change the theme"""

        def choose(name: str) -> Message:
            home.write("theme", name)
            return self.wear(name)

        return Picker("Theme", {name: name for name in themes.files_by_name()}, choose)

    @action(":", "commands")
    def palette(self) -> Message:
        """Choose a command by name"""
        offered = [
            (owner, each) for owner, each in self.available() if owner is not self._moving and each.applies(owner)
        ]
        for n, (scope, tab) in enumerate(self._state.tabs.items(), 1):
            offered.append((None, bind(str(n), f"Go to {tab.title}", Switch(scope))))
        choices = {f"{each.help}\t{self._keys(each)}": (owner, each) for owner, each in offered}
        return Picker("Commands", choices, lambda pair: pair[1].run(pair[0]))

    @action("?", "help")
    def help(self) -> Message:
        """Show the help for this view"""
        view = self._state.view
        lines, headings = [draw.line(f"{view.purpose} {view.terms}")], {self._moving: "Moving", self: "Everywhere"}
        for owner, pairs in groupby(self.available(), lambda pair: pair[0]):
            lines += [draw.BLANK, draw.heading(headings.get(owner, "Here"))]
            for _, each in pairs:
                named = self._keys(each) or ":"
                lines += draw.wrapped(_HELP_WIDTH, ((named, "accent"), max(12, len(named))), (each.help, 0))
        return Pager(self._state.view.title, lines)

    quit = bind("q ctrl+c", "Leave; a worker carries on", Leave(), "quit")


OWNERS: tuple[Any, ...] = (Moving, Commands, *filter(keys.actions_of, VIEWS.values()))


def config_warnings(loaded: config.Config) -> list[str]:
    unknown = [name for name in loaded.keys if all(a.id != name for each in OWNERS for a in keys.actions_of(each))]
    return [*loaded.warnings, *(f"{config.path()}: keys.{name} is not an action." for name in unknown)]
