"""Runs a session's queued work, here with a progress bar or in a detached worker."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from workbench.cli import options, output, waiting
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Run
from workbench.core.messages import images_in
from workbench.core.settings import COLUMN_SETTINGS, RunSettings
from workbench.core.text import one_line
from workbench.models import connect
from workbench.modes.grouping import require_columns
from workbench.report import repeating
from workbench.runs import control
from workbench.runs.clients import Watcher
from workbench.runs.inputs import Inputs, read_history
from workbench.session import notes, setup
from workbench.store import results, settings, totals
from workbench.store.file import Store
from workbench.worker.main import work

if TYPE_CHECKING:
    from workbench.runs.select import Choosing

_LINE_EVERY = 10.0  # seconds between progress lines when standard error is not a terminal


def announce(inputs: Inputs, changes: setup.Changes, session: Path) -> None:
    """Says how the files were read, and refuses those whose replies could not be checked."""
    run, stored, target = RunSettings(), [], None
    if session.is_file() and session.stat().st_size:
        with Store.open(session) as store:
            run, target = settings.running(store), settings.model(store)
            stored = results.cases(store) if changes.run.keys() & set(COLUMN_SETTINGS) else []
    run = run.updated(changes.run)
    output.note(*(line for each in inputs.data for line in (each.summary, *each.preview)))
    require_columns([*stored, *inputs.cases], changes.run)
    output.warn(*inputs.warnings(run.checker, run.rubric))
    if target := setup.changed(target, changes.models.get("target", {})):
        connect.require_sight(
            target, [image for case in inputs.cases if case.has_images for image in images_in(case.messages)]
        )


def sum_up(store: Store) -> None:
    """Says how the session's replies stand, after anything that should be known first."""
    counts = totals.totals(store)
    output.say(
        *notes.on_doubts(store), *filter(None, [notes.on_unverified(counts)]), f"In the session, {counts.overall}."
    )
    output.say(*notes.on_scores(store), *notes.on_tasks(store))
    output.note(*notes.on_groups(store))


def choosing(probes: int, inputs: Inputs, given: dict[str, Any]) -> Choosing:

    from workbench.runs.select import Choosing

    if given["history"] and not inputs.data:
        raise WorkbenchError("A history is about the cases of a data file.", "Give that file with --data.")
    history, warnings = read_history(given["history"], inputs.cases)
    output.warn(*warnings)
    return Choosing(probes, given["adaptive"], given["precision"], history)


def prepare_existing(session: Path, given: dict[str, Any]) -> Store:
    """A session that must exist already, with the options that were given stored in it."""
    Store.open(session).close()
    return setup.prepare(session, options.changes_from(given), needs=())


def remember_command(store: Store) -> None:
    """Records the command as it was typed, for the report."""
    repeating.record(store, click.get_current_context().meta["typed"])


def execute(
    store: Store,
    detach: bool = False,
    quiet: bool = False,
    plan: Callable[[], object] = object,
    show: Callable[..., None] | None = None,
) -> bool:
    """Does the queued work and prints its summaries, or with `detach` leaves it to a worker and gives False.

    `plan` is called once this process holds the worker's lock, so that no other can take the run that it queues.
    `show` takes the summaries in place of the screen.
    """
    if detach:
        remember_command(store)
        control.detach(store)
        output.note(f"A worker is running. Watch it with `workbench open {store.path}`.")
        return False

    def begin() -> None:
        plan()
        remember_command(store)

    with _bar() if sys.stderr.isatty() else contextlib.nullcontext(_lines()) as progress:
        finished = work(store.path, Watcher(progress, output.warn), begin)
    (show or (output.note if quiet else output.say))(*(run.summary for run in finished if run.summary))
    return True


def _describe(run: Run) -> str:
    return f"{run.kind}: {run.waiting or run.phase or 'starting'}"


def _lines() -> Callable[[Run, int, int], None]:
    last = time.monotonic()

    def progress(run: Run, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _LINE_EVERY:
            last = time.monotonic()
            with contextlib.suppress(OSError):
                output.note(f"{_describe(run)}, {done:,} of {total:,}" if total else _describe(run))

    return progress


@contextlib.contextmanager
def _bar() -> Iterator[Callable[[Run, int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with waiting.held(), Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
        task = bar.add_task("starting", total=1)

        def progress(run: Run, done: int, total: int) -> None:
            with contextlib.suppress(OSError):
                bar.update(
                    task, description=one_line(_describe(run), 50), completed=done, total=total or 1, refresh=True
                )

        yield progress
