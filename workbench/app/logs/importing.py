"""Imports a log, and checks a session's replies again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from workbench.app import work
from workbench.app.logs import preview
from workbench.app.work import RunRequest, Where, Worked
from workbench.core import events
from workbench.core.records import Result
from workbench.core.text import counted
from workbench.logs.data import Given, read_recorded
from workbench.logs.data_set import DataSet
from workbench.modes.groups.grouping import require_columns
from workbench.runs.import_ import Import
from workbench.runs.recheck import Recheck
from workbench.session import notes
from workbench.store import settings
from workbench.store.cases import filters, results
from workbench.store.counts import totals
from workbench.store.file import Store

_DISPUTES_SHOWN = 20


@dataclass(frozen=True, kw_only=True)
class ImportRequest(RunRequest):
    file: Path
    reading: Given = field(default_factory=Given)  # what the user says of its fields
    save_mapping: Path | None = None
    finds_modes: bool = False  # a worker that does the import goes on to those


@dataclass(frozen=True)
class Checked(Worked):
    """How a session's replies stand, once they have been checked."""

    lines: Sequence[str]  # the totals, after anything that should be known first
    notes: Sequence[str]  # on its groups and repeats
    on_disputes: str = ""
    disputed: Sequence[Result] = ()  # the first few on which code and the log disagree


def import_log(request: ImportRequest) -> Checked | None:
    """Reads the file, and checks and stores its replies. If the session has a judge, that has its turn afterwards."""
    data, given = _read(request)
    events.note(*([] if request.changes.run.get("checker") else [str(data.reading)]))
    changes = replace(
        request.changes, files=(*request.changes.files, *data.files)
    )  # the session is as private as these
    with work.prepare(replace(request, changes=changes), needs=()) as store:
        plan = partial(Import.plan, store, data, request.file, given)
        if request.where is Where.BACKGROUND:
            plan()
            _leave_the_rest(store, request)
            return None
        summaries = [*work.import_here(store, request, data, plan).summaries]
        if settings.model(store, "judge"):
            Recheck.plan(store, judge_only=True)
            summaries += worked.summaries if (worked := work.execute(store, request)) else ()
        checked, disputed = _checked(store, summaries), filters.matching(store, "is:disputed", limit=_DISPUTES_SHOWN)
        repeated = len(data.rows) - len(data.cases)
        repeats = (
            [f"Kept as repeats of an earlier case: {counted(repeated, 'row')}. A diff uses them all."]
            if repeated
            else []
        )
        return replace(
            checked,
            notes=[*checked.notes, *repeats],
            on_disputes=notes.on_disputes(store) if disputed else "",
            disputed=list(results.at(store, disputed).values()),
        )


def dry_run(request: ImportRequest) -> preview.Preview:
    """What `import_log` would make of the file. Nothing is stored."""
    return preview.Preview.of(_read(request)[0], preview.run_settings(request.session, request.changes.run))


def recheck(request: RunRequest) -> Checked | None:
    """Checks the stored replies again, without calling the target."""
    with work.prepare_existing(request) as store:
        Recheck.plan(store)
        worked = work.execute(store, request)
        return _checked(store, worked.summaries) if worked else None


def _read(request: ImportRequest) -> tuple[DataSet, Given]:
    given = preview.in_session(request.reading, request.session, request.changes.run)
    data = read_recorded(request.file, given)
    events.note(data.summary, *data.preview)
    preview.require_replies(data)
    require_columns(data.cases, request.changes.run)
    if request.save_mapping:
        preview.save_mapping(data.reading, request.save_mapping, inputs=data.files)
    return data, given


def _leave_the_rest(store: Store, request: ImportRequest) -> None:
    from workbench.runs.find_modes import FindModes  # here, since an import in this process seeks no modes

    if settings.model(store, "judge"):
        Recheck.plan(store, judge_only=True)
    if request.finds_modes:
        FindModes.plan(store)
    work.execute(store, request)


def _checked(store: Store, summaries: Sequence[str]) -> Checked:
    counts = totals.totals(store)
    lines = [*notes.on_doubts(store), notes.on_unverified(counts), f"In the session, {counts.overall}."]
    return Checked(
        summaries, [*filter(None, lines), *notes.on_scores(store), *notes.on_tasks(store)], notes.on_groups(store)
    )
