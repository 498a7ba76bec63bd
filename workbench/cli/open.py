"""`workbench open`, and `workbench` alone."""

import contextlib
import sys
from functools import partial
from pathlib import Path

import click

from workbench.cli import options, output, waiting
from workbench.cli.main import COMMANDS, load
from workbench.core import home, process
from workbench.core.errors import INTERNAL_ERROR, WorkbenchError
from workbench.session import status
from workbench.session.handle import Session
from workbench.session.outputs import is_database
from workbench.store import locks
from workbench.store.file import Store
from workbench.tui import opening
from workbench.tui.app import WorkbenchApp
from workbench.tui.forms.command_line import CommandLine, Option

_NEED_A_TERMINAL = "open", "demo", "trust"


def _options_of(name: str) -> list[Option]:
    found = []
    for each in load(name).params:
        is_option = isinstance(each, click.Option)
        flags = [max(each.opts, key=len), *each.secondary_opts] if is_option else [str(each.name).upper()]
        about, is_path = getattr(each, "help", None) or "", isinstance(each.type, click.Path)
        several = each.multiple or each.nargs < 0, each.nargs > 1
        found += [Option(flag, about, getattr(each, "is_flag", False), is_path, *several) for flag in flags]
    return found


COMMAND_LINE = CommandLine(
    {name: about for name, about in COMMANDS.items() if name not in _NEED_A_TERMINAL}, _options_of
)


def _run(store: Store | None, arrange: opening.Opening) -> Path | None:
    if not output.has_terminal():
        raise WorkbenchError(
            "The app needs a terminal.", "Use `ssh -t`, or the commands `status`, `cases` and `modes`."
        )
    process.keep_pauses_short()
    app = WorkbenchApp(Session(store), arrange, command_line=COMMAND_LINE)
    with waiting.held():
        chosen = app.run(mouse=False)
    app.close()
    if app.return_code:
        sys.exit(INTERNAL_ERROR if app.return_code == 1 else app.return_code)  # 1 is Textual's status after a crash
    return chosen


def show(session: Path, arrange: opening.Opening = opening.for_session) -> None:
    with Store.open(session) as store:
        home.remember(session)
        _run(store, arrange)
    if locks.has_worker(session):
        with contextlib.suppress(OSError):  # the terminal may be why the app ended
            output.note(f"The worker carries on. `workbench pause {session}` stops it.")


def show_recent() -> None:
    if not output.has_terminal():
        rows = [(now.state, path, now.target, now.totals.overall.total) for path, now in status.recent()]
        output.table([("state", "session", "target", "cases"), *rows])
    elif chosen := _run(None, opening.for_start):
        show(chosen)


@click.command()
@options.session
@click.option(
    "--against", type=options.FILE, metavar="SESSION", help="Show what changed from this session to that one."
)
@options.runs
def command(session: Path, against: Path | None, runs: tuple[int, int] | None) -> None:
    if against or runs:
        Store.open(against or session, read_only=True).close()
        show(session, partial(opening.for_diff, other=against or session, runs=runs))
    elif session.is_file() and session.suffix != ".db" and not is_database(session) and output.has_terminal():
        if chosen := _run(None, partial(opening.for_log, path=session)):
            show(chosen)
    elif session.exists() or not output.has_terminal():
        show(session)
    elif chosen := _run(None, partial(opening.for_missing, path=session)):
        show(chosen)
