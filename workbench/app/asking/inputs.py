"""Reads the files and families that a request names, and says what the user should know before paying."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.logs import preview
from workbench.app.work import RunRequest
from workbench.core import events
from workbench.core.errors import WorkbenchError
from workbench.core.messages import images_in
from workbench.core.settings import COLUMN_SETTINGS, RunSettings
from workbench.logs.data import Given
from workbench.models import connect
from workbench.modes.groups.grouping import require_columns
from workbench.runs.inputs import Inputs, read_history
from workbench.session import setup
from workbench.store import settings
from workbench.store.cases import results
from workbench.store.file import Store

if TYPE_CHECKING:
    from workbench.runs.select import Choosing


@dataclass(frozen=True, kw_only=True)
class InputsRequest(RunRequest):
    data: Sequence[Path] = ()
    families: Sequence[str] = ()  # files, or the names of built-in families or topics
    reading: Given = field(default_factory=Given)  # what the user says of the data's fields


@dataclass(frozen=True)
class Guidance:
    """What guides the choice of a few cases from many."""

    history: Sequence[Path] = ()  # earlier sessions, or tables of scores
    adaptive: bool = False
    precision: float | None = None


def given(request: InputsRequest) -> Given:
    return preview.in_session(request.reading, request.session, request.changes.run)


def read(request: InputsRequest) -> Inputs:
    announce(inputs := Inputs.read(request.data, request.families, given(request)), request)
    return inputs


def announce(inputs: Inputs, request: RunRequest) -> None:
    """Says how the files were read, and refuses those whose replies could not be checked."""
    run, stored, target, changes = RunSettings(), [], None, request.changes
    if request.session.is_file() and request.session.stat().st_size:
        with Store.open(request.session) as store:
            run, target = settings.running(store), settings.model(store)
            stored = results.cases(store) if changes.run.keys() & set(COLUMN_SETTINGS) else []
    run = run.updated(changes.run)
    events.note(*(line for each in inputs.data for line in (each.summary, *each.preview)))
    require_columns([*stored, *inputs.cases], changes.run)
    events.warn(*inputs.warnings(run.checker, run.rubric))
    if target := setup.changed(target, changes.models.get("target", {})):
        images = [image for case in inputs.cases if case.has_images for image in images_in(case.messages)]
        connect.require_sight(target, images)


def choosing(count: int, guidance: Guidance, inputs: Inputs) -> "Choosing":
    """How to choose this many of the inputs' cases, with the history read."""
    from workbench.runs.select import Choosing  # here, since it loads SciPy

    if guidance.history and not inputs.data:
        raise WorkbenchError("A history is about the cases of a data file.", "Give that file with --data.")
    history, warnings = read_history(guidance.history, inputs.cases)
    events.warn(*warnings)
    return Choosing(count, guidance.adaptive, guidance.precision, history)
