"""Wiring: widgets to the desk, keys to actions, and the session file to both."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from rich.console import Console
from rich.theme import Theme as RichTheme
from textual import events
from textual.app import App, ComposeResult
from textual.containers import Container
from textual.widget import AwaitMount

from workbench.core import home
from workbench.core.errors import WorkbenchError
from workbench.session import config, status
from workbench.store import locks
from workbench.store.file import Store
from workbench.tui import bars, draw, layout, themes
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Dialog, Form, Reader
from workbench.tui.everywhere import Everywhere
from workbench.tui.widgets.lines import Lines, Prose
from workbench.tui.widgets.paged_list import PagedList

T = TypeVar("T")
_POLL = 1.0
_CATCH_UP = 200  # hundredths of a second
_SMALLEST = 60, 16
_WIDE = 120


class WorkbenchApp(App[Path]):
    """Its result is the session to open next, if the user chose one."""

    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE: ClassVar[bool] = False

    def __init__(self, store: Store | None, arrange: Callable[[Desk], None] = layout.for_session) -> None:
        # Otherwise Textual turns the terminal's own colours into black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        self.desk = Desk(self, store, config.load())
        self.last_key = ""
        self._arrange, self._actions = arrange, Everywhere(self.desk)
        self._reader = store and store.twin()
        self._tabs, self._status, self._keys = Lines("tabs"), Lines("status"), Lines("keys")
        self._list, self._detail = PagedList("list"), Prose("detail")
        self._body = Container(self._list, self._detail, id="body")
        self._speedometer = bars.Speedometer()
        self._speed: float | None = None
        self._stale = asyncio.Event()
        self._reading = self._moving = False
        self._threads = 0
        self._seen: Any = None
        self._detailed: Any = None
        self._laid_out: Any = None
        self._mounting: AwaitMount | None = None
        self._form: Form | None = None  # the form that is being accepted

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self._body, self._status, self._keys)

    def on_mount(self) -> None:
        if threading.current_thread() is threading.main_thread():
            # Without this, a dropped connection leaves the app spinning on a dead terminal.
            for each in (signal.SIGHUP, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(each, self.exit)
        self._arrange(self.desk)
        theme = "monochrome" if self.no_color else self.desk.config.theme or home.read("theme", "dark")
        self.wear(theme, layout.config_warnings(self.desk.config))
        self.run_worker(self._keep_fresh())
        self.set_interval(_POLL, self._poll)

    def on_unmount(self) -> None:
        self.desk.save_place()

    def close(self) -> None:
        if self._reader:
            self._reader.close()

    def wear(self, name: str, warnings: tuple[str, ...] = ()) -> None:
        theme = themes.load(name)
        Lines.pen = Console(theme=RichTheme(theme.styles), force_terminal=True)
        self.register_theme(theme.for_textual)
        self.theme = name
        if warnings := (*warnings, *theme.warnings):
            self.open_dialog(Reader("Warnings", [draw.line(each) for each in warnings]))
        self.call_after_refresh(self.redraw)

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
            return
        if isinstance(self.screen, Dialog):
            await self._press_in(self.screen, event)
        else:
            await self._catch_up()
            self._press(event.character if event.is_printable and event.key != "space" else event.key)
        if self._mounting:
            await self._mounting
            self._mounting = None

    async def _press_in(self, dialog: Dialog, event: events.Key) -> None:
        if event.key in (*dialog.handled, "ctrl+c"):
            await self._drain(dialog)
            self._form = dialog if isinstance(dialog, Form) else None
            if then := (lambda: None) if event.key == "ctrl+c" else dialog.press(event.key):
                await self.pop_screen()
                self.attempt(then)
            self._form = None
        elif not event.is_printable and (bound := dialog.active_bindings.get(event.key)):
            # Textual would run this only after the keys queued behind it, so that Backspace took the wrong letter.
            await self._drain(dialog)
            await self.run_action(bound.binding.action, bound.node)
        else:
            await super().on_event(event)

    async def _catch_up(self) -> None:
        """A key typed ahead is meant for the rows that are on their way, not for those still shown."""
        for _ in range(_CATCH_UP):
            if self.desk.view.loaded or not (self._stale.is_set() or self._reading):
                return
            await asyncio.sleep(0.01)

    async def _drain(self, dialog: Dialog) -> None:
        """Waits until the dialog's widgets have taken the keys that came before this one."""
        for pump in filter(None, (dialog, dialog.focused)):
            done = asyncio.Event()
            if pump.call_later(done.set):
                await done.wait()

    def _press(self, key: str | None) -> None:
        self.desk.say("")
        self.last_key, self.desk.following = key or "", False
        # A key that the user has remapped wins over one that merely defaults to the same.
        for owner, each in sorted(self._actions.available(), key=lambda pair: pair[1].id not in self.desk.config.keys):
            if key in each.bound(self.desk.config.keys):
                self.attempt(getattr(owner, each.method))
                return

    def attempt(self, work: Callable[[], object]) -> None:
        try:
            work()
        except WorkbenchError as error:
            self.desk.say(str(error), is_error=True)
            if len(str(error)) > self.size.width - 4:
                self.open_dialog(Reader("That did not work", [draw.line(error.cause), draw.line(error.remedy)]))
        self.redraw()

    def open_dialog(self, dialog: Dialog) -> None:
        self._mounting = self.push_screen(dialog)

    def in_thread(self, doing: str, work: Callable[[], T], then: Callable[[T], None]) -> None:
        form = self._form

        async def run() -> None:
            task = asyncio.ensure_future(asyncio.to_thread(work))
            await asyncio.wait([task])
            self._threads -= 1
            self.desk.say("")
            if form and isinstance(error := task.exception(), WorkbenchError):
                self.open_dialog(form.again(error))
            else:
                self.attempt(lambda: then(task.result()))
            self.reload()

        self.desk.say(doing)
        self._threads += 1
        self.run_worker(run())

    def adopt(self, store: Store) -> None:
        """Carries on with a copy of the session in memory, which stays as read-only as the file."""
        store.read_only = True
        self.desk.use(store)
        self._reader = store

    @property
    def busy(self) -> bool:
        """Whether the screen is about to change without a key."""
        return self._stale.is_set() or self._reading or self._moving or self._threads > 0

    def reload(self) -> None:
        self._stale.set()

    def _poll(self) -> None:
        self.desk.save_place()
        with contextlib.suppress(WorkbenchError):
            now = self.desk.has_session and (self.desk.store.revision, locks.has_worker(self.desk.store.path))
            if now != self._seen:
                self._seen = now
                self.reload()

    async def _keep_fresh(self) -> None:
        """Reads the session in a thread, so that keys never wait for a query."""
        while await self._stale.wait():
            self._stale.clear()
            view, reader, self._reading = self.desk.view, self._reader, True
            try:
                view.take(await asyncio.to_thread(view.load, reader))  # type: ignore[arg-type]
                self.redraw()
                if reader:
                    self.desk.take(now := await asyncio.to_thread(status.status, reader))
                    self._speed = self._speedometer.read(now.run) if now.run else None
                    layout.follow(self.desk)
            except WorkbenchError as error:
                self.desk.say(str(error), is_error=True)
            self._reading = False
            self.redraw()

    @property
    def page(self) -> int:
        return self._list.page

    def scroll_detail(self, direction: int) -> None:
        self._detail.offset_lines = max(
            0, self._detail.offset_lines + direction * max(1, self._detail.size.height // 2)
        )

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def redraw(self) -> None:
        if not self.desk.trail or not self._body.is_attached:
            return
        desk, view, (width, height) = self.desk, self.desk.view, self.size
        cramped = width < _SMALLEST[0] or height < _SMALLEST[1]
        if self._lay_out(listed=bool(view.rows) and not desk.zoomed and not cramped, wide=width >= _WIDE):
            self._moving = True
            self.call_after_refresh(self._moved)
        if (shown := (view, None if view.current is None else view.key(view.current))) != self._detailed:
            self._detailed, self._detail.offset_lines = shown, 0
        try:
            # Drawn at its old size, the list would lose its place.
            if self._list.display and not self._moving:
                self._list.draw(view)
            if cramped:
                self._detail.write([draw.line(f"Please make the window at least {_SMALLEST[0]}x{_SMALLEST[1]}.")])
            elif view.current is None:
                self._detail.write([draw.BLANK, *(view.when_empty() if view.loaded else [draw.line("Reading…")])])
            else:
                self._detail.write(view.detail(view.current, self._detail.size.width))
        except WorkbenchError as error:
            desk.say(str(error), is_error=True)
        self._tabs.show([bars.tabs(desk, width)])
        self._status.show([bars.status_line(desk.status, self._speed, width)])
        self._keys.show([bars.key_line(desk, [each for _, each in self._actions.available()], width)])

    def _moved(self) -> None:
        self._moving = False
        self.redraw()

    def _lay_out(self, listed: bool, wide: bool) -> bool:
        """Whether anything moved."""
        view = self.desk.view
        share = round(view.list_share * (self.size.height - 3))
        rows = min(share, len(view.rows) + 1)
        wanted = (listed, wide, f"{view.wide_share:.0%}" if wide else "100%", "100%" if wide else rows)
        if wanted == self._laid_out:
            return False
        self._laid_out = wanted
        self._list.display, self._list.styles.width, self._list.styles.height = listed, *wanted[2:]
        self._body.set_class(wide and listed, "wide")
        return True

    def _fatal_error(self) -> None:
        """Textual's own crash report prints local variables, which could hold a key."""
        from rich.traceback import Traceback

        self.panic(Traceback(show_locals=False, width=None))
