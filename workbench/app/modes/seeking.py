"""Finds modes in the replies so far, and tests one again."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.app import work
from workbench.app.handle import OpenSession
from workbench.app.modes import own_features
from workbench.app.work import RunRequest, Where
from workbench.core import events
from workbench.core.errors import WorkbenchError
from workbench.core.settings import COLUMN_SETTINGS
from workbench.findings import upkeep
from workbench.modes.groups.grouping import require_columns
from workbench.modes.mode import Mode
from workbench.runs.experiment.as_mode import as_mode
from workbench.runs.find_modes import FindModes
from workbench.runs.questions import Questions
from workbench.runs.retest import Retest
from workbench.session import wording
from workbench.store import settings
from workbench.store.cases import results
from workbench.store.file import Store


@dataclass(frozen=True, kw_only=True)
class ModesRequest(RunRequest):
    again: bool = False  # seek them afresh, though no verdict has changed
    retest: bool = False  # bring the groups up to date, and redo the trials that they change
    features: Sequence[str] = ()  # the user's own to add, each as NAME=EXPR
    from_hypothesis: int | None = None  # a supported one, to make a mode of
    reader_calls: int | None = None  # have the generator read the prompts for features, in this many calls


def find_modes(request: ModesRequest) -> OpenSession | None:
    """The session with its modes up to date, for the caller to close. No target is called.

    It is a copy in memory if the file is read-only or busy, and None if the work was left to a worker.
    """
    if request.reader_calls:
        _have_prompts_read(request, request.reader_calls)
    elif request.changes.models.get("generator"):
        raise WorkbenchError("The generator is asked only to read the prompts.", "Add --read N, with its budget.")
    store, changes = Store.open(request.session), dict(request.changes.run)
    changes |= {"features": own_features.checked(store, request.features)} if request.features else {}
    if changes.keys() & set(COLUMN_SETTINGS):
        require_columns(results.cases(store), changes)
    if request.from_hypothesis:
        events.note(wording.as_mode(as_mode(store, request.from_hypothesis)))
    if request.where is Where.HERE:
        return OpenSession(upkeep.up_to_date(store, changes, request.retest, request.again))
    with store:
        settings.set_running(store, settings.running(store).updated(changes))
        FindModes.plan(store, **{"again": True} if request.again or request.features else {})
        work.execute(store, request)
    return None


def _have_prompts_read(request: ModesRequest, calls: int) -> None:
    with work.prepare(request, needs=["generator"]) as store:
        Questions.plan(store, calls)
        if worked := work.execute(store, request):
            events.note(*worked.summaries)


def in_memory(session: OpenSession) -> OpenSession:
    """The modes of a read-only session: a read-only copy in which they are up to date, or itself if they are."""
    current = upkeep.up_to_date(session.store.twin())
    current.read_only = True
    return OpenSession(current)


def retest(session: OpenSession, budget: int, mode: Mode) -> None:
    """Queues a new trial of a mode, which will replace its old one."""
    Retest.plan(session.store, mode, budget)
