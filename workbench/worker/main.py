"""Runs a session's queued runs, one after another, while holding its worker lock."""

import asyncio
import contextlib
import signal
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from workbench.core import events
from workbench.core.errors import Paused, WorkbenchError
from workbench.core.investigation import Run
from workbench.logs.data_set import DataSet
from workbench.runs.ask import AskOne
from workbench.runs.engine.clients import Clients
from workbench.runs.engine.job import Job
from workbench.runs.engine.kind import spec_of
from workbench.session import trust
from workbench.store import notebook, runs, settings
from workbench.store.disk import locks
from workbench.store.file import NETWORK_NOTE, Store

_TICK = 0.25


def work(
    path: Path, on_ready: Callable[[], object] = lambda: None, files_read: Mapping[int, DataSet] = {}
) -> list[Run]:
    """Does the queued runs, and gives those that it finished. A pause or an error is stored, and then raised.

    `on_ready` is called once the worker's lock is held. `files_read` has, by the id of its run, each file that this
    process has read already, and so need not read again.
    """
    with Store.open(path) as store:
        with locks.as_worker(path):
            runs.take_commands(store)
            on_ready()
            try:
                finished = asyncio.run(_Worker(store, files_read).drain())
            finally:
                with contextlib.suppress(WorkbenchError):
                    store.settle()
        # Someone may have queued a run, and counted on this worker, just as it was leaving.
        left_behind = runs.queued(store) and not locks.has_worker(path)
    return finished + work(path) if left_behind else finished


class _Worker:
    def __init__(self, store: Store, files_read: Mapping[int, DataSet]) -> None:
        self._store, self._files_read = store, files_read
        self._clients = Clients(store)
        self._jobs: list[Job] = []
        self._questions: list[asyncio.Task[Run]] = []

    async def drain(self) -> list[Run]:
        store, finished = self._store, []
        if threading.current_thread() is threading.main_thread():
            for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(each) != signal.SIG_IGN or each != signal.SIGHUP:
                    asyncio.get_running_loop().add_signal_handler(each, self._interrupt, each)
        if locks.on_network(store.path):
            self._clients.warn(NETWORK_NOTE)
        ticking = asyncio.create_task(self._tick_forever())
        try:
            while queued := runs.queued(store):
                finished.append(await self._do(queued[0]))
        except WorkbenchError:
            with contextlib.suppress(WorkbenchError):
                for run in runs.queued(store):
                    runs.update(store, run.id, state="paused")
            raise
        finally:
            await asyncio.gather(*self._questions, return_exceptions=True)
            ticking.cancel()
            await self._clients.close()
        return finished

    def _interrupt(self, number: signal.Signals) -> None:
        """Pauses on the first signal. A second one kills, which loses only the calls in flight."""
        self._clients.stop()
        asyncio.get_running_loop().remove_signal_handler(number)
        signal.signal(number, signal.SIG_IGN if number == signal.SIGHUP else signal.SIG_DFL)

    async def _do(self, run: Run) -> Run:
        with events.task(f"{run.kind}: starting", counts_calls=True) as task:
            return await self._see_through(Job(self._store, run, self._clients, task, self._files_read.get(run.id)))

    async def _see_through(self, job: Job) -> Run:
        """Runs the job, and stores how it ended."""
        store, run = self._store, job.run
        self._jobs.append(job)
        runs.update(store, run.id, state="running", cause="", hint="")
        notebook.log(store, "run", f"{'Resumed' if run.used else 'Started'} run {run.id}: {run.kind}")
        try:
            spec = spec_of(run)
            trust.require(store, trust.of_run(settings.running(store)))
            summary = await spec.run(job)
        except WorkbenchError as raised:
            # Ctrl-C also reaches the sandbox's processes, whose deaths are no fault of the run.
            error = raised if isinstance(raised, Paused) else self._clients.stopped or raised
            state = "paused" if isinstance(error, Paused) else "failed"
            with contextlib.suppress(WorkbenchError):
                self._tick(job)
                runs.update(store, run.id, state=state, waiting="", cause=error.cause, hint=error.hint)
                notebook.log(store, "run", f"Run {run.id} {state}: {error.cause}")
            raise error from None
        finally:
            self._jobs.remove(job)
        self._tick(job)
        runs.update(store, run.id, state="done", phase="", waiting="", summary=summary, finished=notebook.now())
        notebook.log(store, "run", f"Finished run {run.id} ({run.kind}). {summary}")
        return runs.get(store, run.id)

    async def _tick_forever(self) -> None:
        while True:
            await asyncio.sleep(_TICK)
            try:
                self._obey()
                for job in self._jobs:
                    self._tick(job)
            except WorkbenchError as error:
                self._clients.stop(Paused(error.cause, error.hint))

    def _obey(self) -> None:
        for name, argument in runs.take_commands(self._store):
            if name == "pause":
                self._clients.stop()
            for job in self._jobs:
                job.on_command.get(name, lambda _: None)(argument)
        # A single question does not wait behind a long run.
        self._questions += [
            asyncio.create_task(self._do(run)) for run in runs.queued(self._store) if run.kind == AskOne.name
        ]

    def _tick(self, job: Job) -> None:
        stored = runs.get(self._store, job.run.id)
        job.total = stored.budget
        if stored.waiting != self._clients.waiting:
            runs.update(self._store, stored.id, waiting=self._clients.waiting)
        for callback in job.on_tick:
            callback()
        job.report(stored, stored.used)
