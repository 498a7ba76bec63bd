"""Keeps the screen true to the session. Every query runs in a thread, and drawing uses only what was read."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

from textual.app import App
from textual.containers import Container
from textual.screen import Screen

from workbench.app import views
from workbench.app.handle import OpenSession
from workbench.core.errors import WorkbenchError
from workbench.tui import bars
from workbench.tui.commands import Commands
from workbench.tui.state import AppState
from workbench.tui.view import View
from workbench.tui.widgets.lines import Lines
from workbench.tui.widgets.pane import Pane

T = TypeVar("T")
_CATCH_UP = 200  # hundredths of a second


class Painter:
    def __init__(self, app: App[Any], state: AppState, poll: float) -> None:
        self._app, self._state, self._poll = app, state, poll
        self._tabs, self._body, self._status = Lines("tabs"), Container(id="body"), Lines("status")
        self._keys = Container(id="keys")
        self.widgets = self._tabs, self._body, self._status, self._keys
        self._panes: dict[View[Any], Pane] = {}
        self.commands = Commands(app, state, lambda: self._panes[state.view])
        self.reader = state.session.twin()  # for slow reads, so that the card of the next row never waits behind them
        self._speedometer, self._stale, self._turn = bars.Speedometer(), asyncio.Event(), asyncio.Lock()
        self._loading, self._status_asked, self._writes = False, False, state.session.writes
        self._card_of = self._seen = self._offered = object()
        self._mounting = asyncio.Lock()

    @property
    def busy(self) -> bool:
        return (
            self._stale.is_set()
            or self._loading
            or not (pane := self._panes.get(self._state.view))
            or not pane.is_drawn
        )

    @property
    def _has_left(self) -> bool:
        """Whether the app is closing, which may begin while a frame waits for its card."""
        return not (self._app.is_running and self._body.is_attached)

    def recount(self) -> None:
        """Has the status read with the next load, even during a run."""
        self._status_asked = True

    def reload(self) -> None:
        self.recount()
        self._stale.set()

    async def query(self, work: Callable[[OpenSession], T]) -> T:
        """Runs quick work in a thread, taking turns on the app's own connection."""
        async with self._turn:
            return await asyncio.to_thread(work, self._state.session)

    async def keep_fresh(self) -> None:
        """Loads the view and the status whenever they are stale, for as long as the app runs."""
        self._app.set_interval(self._poll, self._watch)
        while await self._stale.wait():
            self._stale.clear()
            view, self._loading = self._state.view, True
            try:
                view.take(await asyncio.to_thread(view.load, self.reader))
                if self.reader and self._takes_status():
                    await self.paint()
                    self._state.take(now := await asyncio.to_thread(views.status, self.reader))
                    if now.run:
                        self._speedometer.mark(now.run)
            except WorkbenchError as error:
                self._state.say(str(error), is_error=True)
            await self.paint()
            self._loading = False

    def _takes_status(self) -> bool:
        """During a run the next poll asks for it anyway, so a key does not set a large session counting."""
        asked, self._status_asked = self._status_asked, False
        return asked or not self._state.status or self._state.status.state != "running"

    async def _watch(self) -> None:
        self._state.save_place()
        with contextlib.suppress(WorkbenchError):
            if (now := await self.query(OpenSession.revision)) != self._seen:
                self._seen = now
                self.reload()

    async def catch_up(self) -> None:
        """Waits for the rows on their way, and the current one's card, since a key typed ahead is meant for those."""
        for _ in range(_CATCH_UP):
            if self._state.view.loaded or not (self._stale.is_set() or self._loading):
                break
            await asyncio.sleep(0.01)
        with contextlib.suppress(WorkbenchError):
            await self._read_card()

    async def _read_card(self) -> None:
        """Reads the current row's card, and again if the cursor or the rows have changed meanwhile."""

        def position() -> object:
            view = self._state.view
            view.status, view.window_height = self._state.status, self._app.size.height
            return view, view.version, view.cursor, view.window_height

        while (wanted := position()) != self._card_of and (row := (view := self._state.view).current) is not None:
            card = await self.query(lambda session: view.read(session, row))
            if wanted == position():
                view.card, self._card_of = card, wanted

    async def _after_move(self, pane: Pane) -> None:
        pane.moves -= 1
        await self.paint()

    async def _mount(self) -> None:
        """Makes a pane for the current view, if it has none."""
        async with self._mounting:
            while (view := self._state.view) not in self._panes and not self._has_left:
                pane = self._panes[view] = Pane.of(view, self.commands.bindings())
                await asyncio.gather(self._body.mount(pane), self._keys.mount(pane.keys))

    def _turn_to(self, view: View[Any]) -> Pane | None:
        """Shows a view's pane, if it has one, and gives it the keys. Panes that no key leads back to are removed."""
        if self._has_left:
            return None
        state, panes, screen = self._state, self._panes, self._body.screen
        if (shown := panes.get(view)) and shown is not screen.focused:
            for each in panes.values():
                each.reveal(each is shown)
            screen.set_reactive(Screen.focused, shown)  # `set_focus` would style the pane anew, and draw it twice
            for left in [*panes.keys() - {*state.trail, *state.tabs.values()}]:
                panes[left].keys.remove()
                panes.pop(left).remove()
        return shown

    async def paint(self) -> None:
        """Draws the current view and the bars as one frame, and has the view loaded again if it is stale."""
        state = self._state
        if not state.trail or self._has_left:
            return
        if self._writes != state.session.writes:
            self._writes, state.view.stale = state.session.writes, True
            state.view.forget()
        await self._mount()
        try:
            await self._read_card()
            if pane := self._turn_to(state.view):
                if pane.lay_out(state.zoomed):
                    self._app.call_after_refresh(self._after_move, pane)
                pane.show()
        except WorkbenchError as error:
            self._turn_to(state.view)
            state.view.forget()
            state.say(str(error), is_error=True)
        if state.view.stale:
            state.view.stale = False
            self._stale.set()
        if not self._has_left:
            self._draw_bars()

    def _draw_bars(self) -> None:
        state, width, screen = self._state, self._app.size.width, self._body.screen
        self._tabs.show([bars.tabs(state, width)])
        self._status.show([bars.status_line(state, self._speedometer.speed, *self._app.size)])
        if (offered := (screen.focused, bool(state.view.rows), state.can_go_back, width)) != self._offered:
            self._offered = offered
            screen.refresh_bindings()
