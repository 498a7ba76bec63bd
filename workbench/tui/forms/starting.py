"""Starts sessions and runs. Each form shows what it will cost before it is accepted."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, Literal

from workbench.app import control, views
from workbench.app.control import cost_of
from workbench.app.handle import OpenSession
from workbench.core.errors import WorkbenchError
from workbench.core.machine import home
from workbench.core.records import as_text
from workbench.core.text import one_line
from workbench.session import config
from workbench.tui import slow
from workbench.tui.forms import settings
from workbench.tui.forms.fields import (
    MODELS,
    OWN_SERVER,
    new_model,
    new_path,
    path_field,
    request_changes,
    request_fields,
    typed_path,
    whole_number,
)
from workbench.tui.messages import Adopt, Confirm, Field, Form, Leave, Message, Say, Start, Switch, Work

_SOURCE = "a file, or a built-in family; blank for {}"
_OWN = "the session's"
_PREVIEWED_BYTES = 20 * 2**20
_RECORDED = "These replies were recorded. Name the model that gave them, to ask it more."
RECHECK = Start(lambda session: slow.importing.recheck(slow.work.RunRequest(**in_background(session.path))))
_Reading = Callable[..., tuple[int, Callable[..., object]]]


def in_background(session: Path) -> dict[str, Any]:
    """The fields of a request whose runs are left to a worker, as all of the app's are."""
    return {"session": session, "where": slow.work.Where.BACKGROUND}


def launch(start: Start, on_start: Callable[[], None]) -> Message:
    """The steps of a `Start`: asks for trust if need be, plans the run, and detaches a worker."""

    def check(session: OpenSession) -> Message:
        if not (demands := slow.settings.demands(session)):
            return Work(plan, started, "Starting…")
        agreed = Work(lambda _: slow.settings.agree(demands), lambda _: start)
        return Confirm("Trust this session?", "Running it would:\n  " + "\n  ".join(demands), agreed)

    def plan(session: OpenSession) -> tuple[Any, bool]:
        busy, planned = session.has_worker(), start.plan(session)
        control.start_worker(session)
        return planned, busy and any(run.state == "queued" and run.kind != "ask" for run in views.every_run(session))

    def started(result: tuple[Any, bool]) -> Message:
        on_start()
        waits = Say("It will start once the run before it has ended. R lists the runs.") if result[1] else None
        return waits, start.then(result[0])

    return Work(check)


def with_target(form: Callable[[OpenSession], Message]) -> Message:
    """Opens the form, after the settings if the replies were recorded and there is no model to call."""
    return Work(lambda session: form(session) if session.model() else settings.change(session, Work(form), _RECORDED))


def analyse(what: Literal["modes", "boxes"]) -> Message:
    """Finds modes or makes boxes: in a run, or in memory if the session is read-only."""

    if what == "boxes":
        in_memory = Work(lambda session: slow.boxes.in_memory(session), Adopt, "Making boxes in memory…")
        run = Start(lambda session: slow.boxes.queue(session))
    else:
        in_memory = Work(lambda session: slow.seeking.in_memory(session), Adopt, "Finding modes in memory…")
        run = Start(lambda session: slow.seeking.find_modes(slow.seeking.ModesRequest(**in_background(session.path))))
    return Work(lambda session: in_memory if session.read_only else run)


def _is_data(source: str) -> bool:
    return Path(source).suffix not in ("", ".toml")


def _with_source(session: Path, source: str) -> dict[str, Any]:
    """The fields of a request for what was typed: a data file, a family, or nothing."""
    named = [typed_path(source)] if source else []
    return in_background(session) | ({"data": named} if _is_data(source) else {"families": list(map(str, named))})


def _take_baseline(**fields: Any) -> None:
    slow.baseline.take_baseline(slow.baseline.BaselineRequest(**fields))


def _assess(**fields: Any) -> None:
    slow.assess.assess(slow.assess.AssessRequest(**fields))


def _probe(**fields: Any) -> None:
    slow.probe.probe(slow.probe.ProbeRequest(**fields))


@lru_cache(maxsize=1)
def _read(path: Path, modified: float) -> slow.data_set.DataSet:
    return slow.data.read_data(path)


def _preview(source: str) -> str:
    try:
        if not _is_data(source) or not (path := typed_path(source)).is_file() or path.stat().st_size > _PREVIEWED_BYTES:
            return ""
    except OSError:
        return ""
    data = _read(path, path.stat().st_mtime)
    first = data.rows[0][0]
    reference = one_line(as_text(first.reference), 50)
    return f"{data.summary}\nFirst case: {one_line(first.text, 110)}\nIts reference: {reference}\n"


def _run_form(
    session: OpenSession, title: str, fields: list[Field], read: _Reading, tab: str, blank: str = _OWN
) -> Form:
    """A form with a source. `read` takes the other values, and gives the run's most calls and a way to start it."""
    cost = cache(partial(cost_of, session))

    def about(count: str, source: str, *more: str) -> str:
        return f"{_preview(source)}Cost: {cost(read(count, *more)[0])}."

    def submit(count: str, source: str, *more: str) -> Message:
        plan = read(count, *more)[1]
        return Start(lambda twin: plan(**_with_source(twin.path, source)), lambda _: Switch(tab))

    return Form(title, [fields[0], path_field("Source", "", _SOURCE.format(blank)), *fields[1:]], submit, about)


def baseline(session: OpenSession) -> Message:
    def read(cases: str, repeats: str) -> tuple[int, Any]:
        limit, times = whole_number(cases, "Cases"), whole_number(repeats, "Repeats")
        return limit * times, partial(_take_baseline, limit=limit, repeats=times)

    fields = [Field("Cases", "100"), Field("Repeats", "1", "more than 1 tells stable failures from flaky ones")]
    return _run_form(session, "Take a baseline", fields, read, "baseline")


def assess(session: OpenSession) -> Message:
    known = slow.pool.DOMAINS

    def read(count: str, domains: str) -> tuple[int, Any]:
        probes, packs = whole_number(count, "Probes"), domains.replace(",", " ").split()
        if not {*packs} <= {*known}:
            raise WorkbenchError(f"The domains are {', '.join(known)}.")
        return probes * slow.assess.CALLS_A_PROBE, partial(_assess, probes=probes, domains=packs)

    fields = [Field("Probes", "100"), Field("Domains", "", f"optional: {', '.join(known)}")]
    return _run_form(session, "Assess", fields, read, "baseline", "the built-in pool")


def probe(session: OpenSession) -> Message:
    def read(budget: str, topic: str = "") -> tuple[int, Any]:
        calls = whole_number(budget, "Budget")
        return calls, partial(_probe, budget=calls, topic=topic or None)

    topic = Field("Topic", "", "optional: a description for the generator to write cases from")
    fields = [Field("Budget", "500"), *([topic] if session.model("generator") else [])]
    return _run_form(session, "Probe", fields, read, "search")


def spend(title: str, calls: int, plan: Callable[[OpenSession, int], object], then: Message = None) -> Message:
    """Asks how many calls to spend on something. `plan` takes the session and that budget."""

    def submit(count: str) -> Message:
        budget = whole_number(count, "Calls")
        return Start(lambda session: plan(session, budget), lambda _: then)

    def about(session: OpenSession, count: str) -> str:
        return f"Cost: {cost_of(session, whole_number(count, 'Calls'))}."

    return with_target(lambda session: Form(title, [Field("Calls", str(calls))], submit, partial(about, session)))


def new_session(path: Path | None = None) -> Message:
    def counts(cases: str, budget: str) -> tuple[int, int]:
        return whole_number(cases, "Baseline"), 0 if budget in ("", "0") else whole_number(budget, "Probe budget")

    def about(model: str, url: str, source: str, cases: str, budget: str, *_: str) -> str:
        cost = model and control.cost_before_any_call(new_model(model, url)[0], sum(counts(cases, budget)))
        unnamed = "Name a model to see the cost. local/ models need no key."
        return _preview(source) + (f"Cost: {cost}." if cost else unnamed)

    def submit(model: str, url: str, source: str, cases: str, budget: str, file: str, *request: str) -> Message:
        target, (limit, calls), new = new_model(model, url)[1], counts(cases, budget), new_path(file)

        target |= request_changes(None, *request)

        def create(_: OpenSession) -> Message:
            _take_baseline(**_with_source(new, source), changes=slow.setup.Changes({"target": target}), limit=limit)
            if calls:
                _probe(**_with_source(new, source), budget=calls)
            return Leave(new)

        return Work(create, doing="Setting up; a local model may need a download…")

    fields = [
        Field("Model", "", ", ".join([MODELS, *config.load().profiles])),
        Field("Base URL", "", OWN_SERVER),
        path_field("Source", "", _SOURCE.format("all built-in")),
        Field("Baseline", "100"),
        Field("Probe budget", "500"),
        Field("Session file", str(path or home.unused_path("session"))),
        *request_fields(None),
    ]
    return Form("New session", fields, submit, about)
