"""Wiring: bindings to actions, their messages to the state and the dialogs, and the session file to the screen."""

import asyncio
import contextlib
import os
import signal
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.app import App, ComposeResult
from textual.screen import Screen
from textual.worker import Worker

from workbench.app.handle import OpenSession
from workbench.core.errors import WorkbenchError
from workbench.core.machine import home
from workbench.tui import draw, opening
from workbench.tui.commands import config_warnings
from workbench.tui.forms import starting
from workbench.tui.forms.every_option import Actions
from workbench.tui.messages import Adopt, Confirm, Editor, Form, Leave, Message, Pager, Picker, Start, Suspend, Work
from workbench.tui.painter import Painter
from workbench.tui.state import AppState
from workbench.tui.widgets.dialogs import QuestionScreen, ReaderScreen
from workbench.tui.widgets.palette import PickerScreen, is_searching
from workbench.tui.widgets.typing import EditorScreen, FormScreen

_BESIDE_A_MESSAGE = 14  # columns of the status line
_SCREENS = {Picker: PickerScreen, Confirm: QuestionScreen, Pager: ReaderScreen}


class WorkbenchApp(App[Path]):
    """The terminal app. Its result is the session to open next, if the user chose one."""

    CSS_PATH = "app.tcss"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE: ClassVar[bool] = False  # `:` is an action like any other, so that it can be remapped

    def __init__(
        self,
        session: OpenSession,
        arrange: opening.Opening = opening.for_session,
        poll: float = 1.0,
        actions: Actions | None = None,
    ) -> None:
        # Otherwise Textual turns the terminal's own colours into black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        self.state, self._arrange = AppState(session, actions), arrange
        self._under_way: dict[Worker[Any], tuple[Work[Any], FormScreen | None]] = {}
        self.painter = Painter(self, self.state, poll)

    def compose(self) -> ComposeResult:
        yield from self.painter.widgets

    async def on_mount(self) -> None:
        if threading.current_thread() is threading.main_thread():
            # Without this, a dropped connection leaves the app spinning on a dead terminal.
            for each in (signal.SIGHUP, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(each, self.exit)
        theme = "monochrome" if self.no_color else self.state.config.theme or home.read("theme", "dark")
        warnings = self.painter.commands.wear(theme, *config_warnings(self.state.config))
        await self._attempt(lambda: (self._arrange(self.state), warnings))
        self.run_worker(self.painter.keep_fresh())
        await asyncio.sleep(0)  # the first read starts now, and goes on while the screen is laid out

    def on_unmount(self) -> None:
        self.state.save_place()

    def close(self) -> None:
        self.painter.reader.close()

    async def on_lines_resized(self) -> None:
        await self.painter.paint()

    def on_resize(self) -> None:
        self.call_after_refresh(self.painter.paint)

    @property
    def busy(self) -> bool:
        """Whether the screen is about to change without a key."""
        return self.painter.busy or bool(self._under_way) or is_searching(self.screen)

    async def on_event(self, event: events.Event) -> None:
        """Has each key wait for those before it, so that keys typed ahead on a slow link land where they should."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            if not self.screen.is_modal:
                await self.painter.catch_up()
            elif not event.is_printable and (bound := self.screen.active_bindings.get(event.key)):
                # Textual would run this only after the keys queued behind it, so that Backspace took the wrong letter.
                await self._drain()
                if await self.run_action(bound.binding.action, bound.node):
                    return
        await super().on_event(event)

    async def _drain(self) -> None:
        """Waits until the dialog has taken every key so far, and has heard what they changed."""
        for node in (self.screen, *(self.focused.ancestors_with_self[:-1] if self.focused else ())):
            if node.call_later((done := asyncio.Event()).set):
                await done.wait()
        while is_searching(self.screen):
            await asyncio.sleep(0.005)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "do" or self.painter.commands.applies(str(parameters[0]))

    async def action_do(self, action_id: str, pressed: int) -> None:
        self.state.say("")
        self.state.following = False
        await self._attempt(partial(self.painter.commands.run, action_id, pressed))

    async def _conclude(self, dialog: Screen[Any], answer: Callable[[], Message]) -> None:
        """Closes a dialog, and handles its answer. One that was typed in stays open until its quick work has passed."""
        if isinstance(dialog, FormScreen | EditorScreen):
            try:
                message = await self._settled(answer())
            except WorkbenchError as error:
                dialog.refuse(error)
                return
            answer = lambda: message  # noqa: E731
            self.painter.recount()
        await self.pop_screen()
        await self.painter.catch_up()
        await self._attempt(answer, dialog if isinstance(dialog, FormScreen) else None)

    async def _attempt(self, act: Callable[[], Message], form: FormScreen | None = None) -> None:
        """Handles the message that `act` gives, shows any error, and paints. `form` is where the message came from."""
        try:
            await self._handle(act(), form)
        except WorkbenchError as error:
            self.state.say(str(error), is_error=True)
            if len(str(error)) > self.size.width - _BESIDE_A_MESSAGE:
                await self._handle(Pager("That did not work", [draw.line(error.cause), draw.line(error.hint)]))
        await self.painter.paint()

    async def _settled(self, message: Message) -> Message:
        """What is left of a message once the work that keys wait for is done."""
        while isinstance(message, Work) and not message.doing:
            message = message.reply(await self.painter.query(message.run))
        return message

    async def _handle(self, sent: Message, form: FormScreen | None = None) -> None:
        match message := await self._settled(sent):
            case tuple() | None:
                for each in message or ():
                    await self._handle(each, form)
            case Work(doing=doing):
                self.state.say(doing)
                worker = self.run_worker(partial(self._apart, message), thread=True, exit_on_error=False)
                self._under_way[worker] = message, form
            case Start():
                await self._handle(starting.launch(message, self.state.expect_endings), form)
            case Form(draft=draft):
                await self.push_screen(FormScreen(message, self._conclude, self.state.drafts.get(draft, ())))
            case Editor(draft=draft):
                await self.push_screen(EditorScreen(message, self._conclude, self.state.drafts.get(draft, ())))
            case Picker() | Confirm() | Pager():
                await self.push_screen(_SCREENS[type(message)](message, self._conclude))
            case Adopt(copy):
                self.state.session = self.painter.reader = copy
            case Suspend(run):
                run(self.suspend)
            case Leave(next_session):
                self.exit(next_session)
            case _:
                self.state.apply(message)

    def _apart(self, work: Work[Any]) -> Any:
        """Does the work on a connection of its own."""
        with contextlib.closing(self.state.session.twin()) as twin:
            return work.run(twin)

    async def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        """Sends the result of work that has ended. If it was refused, the form that it came from opens again."""
        if not (worker := event.worker).is_finished or worker.is_cancelled or worker not in self._under_way:
            return
        work, form = self._under_way[worker]

        def reply() -> Message:
            if worker.error:
                raise worker.error
            return work.reply(worker.result)

        self.state.say("")
        self.state.view.stale = True
        if form and isinstance(worker.error, WorkbenchError):
            await self.push_screen(FormScreen(form.spec, self._conclude, form.values(), worker.error))
            await self.painter.paint()
        else:
            await self._attempt(reply)
        del self._under_way[worker]

    def _fatal_error(self) -> None:
        """Reports a crash without the local variables that Textual's own report prints, which could hold a key."""
        from rich.traceback import Traceback

        self.panic(Traceback(show_locals=False, width=None))
