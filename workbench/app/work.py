"""What the actions that queue runs have in common: their request, the session that it needs, and who does the work."""

import shlex
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from pathlib import Path

from workbench.core import events
from workbench.core.investigation import Run
from workbench.core.settings import ROLES, Role
from workbench.logs.data_set import DataSet
from workbench.runs.engine import control
from workbench.session import setup
from workbench.store import kept, runs
from workbench.store.disk import sources
from workbench.store.file import Store
from workbench.worker.main import work


class Where(Enum):
    """Where the work of a request is done."""

    HERE = auto()  # in this process, and the action returns once it has ended
    DETACHED = auto()  # by a worker of its own, once any log has been imported here
    BACKGROUND = auto()  # all of it by a detached worker, after any run in hand: the terminal app does no work itself


@dataclass(frozen=True, kw_only=True)
class RunRequest:
    session: Path
    changes: setup.Changes = field(default_factory=setup.Changes)  # to the session's models and run settings
    where: Where = Where.HERE
    typed: Sequence[str] = ()  # the arguments of the command, if it was one, which the report repeats


@dataclass(frozen=True)
class Worked:
    """What came of the queued runs. An action that gives None in its place has left them to a worker."""

    summaries: Sequence[str]  # a few sentences for each


def prepare(request: RunRequest, needs: Collection[Role] = ROLES[:1]) -> Store:
    """The session, created if need be, with the request's changes stored. The models in `needs` must be set."""
    if request.where is Where.BACKGROUND and request.session.exists() and not request.changes.has_settings:
        sources.add(store := Store.open(request.session), request.changes.files)  # a worker may go on meanwhile
        return store
    return setup.prepare(request.session, request.changes, needs)


def prepare_existing(request: RunRequest) -> Store:
    """As `prepare`, for an action that makes no sense on a new session."""
    Store.open(request.session).close()
    return prepare(request, needs=())


def execute(store: Store, request: RunRequest) -> Worked | None:
    """Does the queued runs here, or else starts a detached worker and gives None."""
    if request.where is Where.HERE:
        return execute_here(store, request)
    _remember(store, request.typed)
    control.detach(store)
    if request.where is Where.DETACHED:
        events.note(f"A worker is running. Watch it with `workbench open {store.path}`.")
    return None


def execute_here(store: Store, request: RunRequest) -> Worked:
    return _worked(work(store.path, partial(_remember, store, request.typed)))


def import_here(store: Store, request: RunRequest, data: DataSet, plan: Callable[[], int]) -> Worked:
    """Imports a file that has been read. It is planned under the worker's lock, so that no other worker takes it."""
    files_read: dict[int, DataSet] = {}

    def begin() -> None:
        files_read[plan()] = data
        _remember(store, request.typed)

    return _worked(work(store.path, begin, files_read))


def _worked(finished: Sequence[Run]) -> Worked:
    return Worked([run.summary for run in finished if run.summary])


def _remember(store: Store, typed: Sequence[str]) -> None:
    """Adds a command to the session's list. No key can be in it, as settings that hold one are refused."""
    command, earlier = shlex.join(["workbench", *typed]), kept.COMMANDS.get(store)
    if typed and command not in earlier:
        kept.COMMANDS.put(store, [*earlier, command])


def resume(request: RunRequest) -> Worked | None:
    """Finishes whatever was paused or interrupted."""
    with Store.open(request.session) as store:
        if not runs.unfinished(store):
            return Worked(["Nothing is paused or interrupted."])
    with prepare_existing(request) as store:
        control.requeue(store)
        return execute(store, request)
