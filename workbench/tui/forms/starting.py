"""Starts sessions and runs. Each form shows what it will cost before it is accepted."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, Literal

from workbench.core import agreements, home
from workbench.core.errors import WorkbenchError
from workbench.core.records import as_text
from workbench.core.text import one_line
from workbench.models import prices
from workbench.runs import control
from workbench.runs.costs import USUAL_TOKENS, cost_of
from workbench.session import config, editing, reading
from workbench.session.handle import Session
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
from workbench.tui.messages import Adopt, Field, Form, Leave, Message, Question, Say, Start, Switch, Work

_SOURCE = "a file, or a built-in family; blank for {}"
_OWN = "the session's"
_PREVIEWED_BYTES = 20 * 2**20
_RECORDED = "These replies were recorded. Name the model that gave them, to ask it more."
RECHECK = Start(lambda session: slow.recheck.Recheck.plan(session.store))
_Reading = Callable[..., tuple[int, Callable[..., object]]]


def launch(start: Start, on_start: Callable[[], None]) -> Message:
    """The steps of a `Start`: asks for trust if need be, plans the run, and detaches a worker."""

    def check(session: Session) -> Message:
        if not (demands := agreements.missing(slow.trust.of_session(session.store))):
            return Work(plan, started, "Starting…")
        agreed = Work(lambda _: agreements.agree(demands), lambda _: start)
        return Question("Trust this session?", "Running it would:\n  " + "\n  ".join(demands), agreed)

    def plan(session: Session) -> tuple[Any, bool]:
        busy, planned = session.has_worker(), start.plan(session)
        control.detach(session.store)
        return planned, busy and any(run.state == "queued" and run.kind != "ask" for run in reading.every_run(session))

    def started(result: tuple[Any, bool]) -> Message:
        on_start()
        waits = Say("It will start once the run before it has ended. R lists the runs.") if result[1] else None
        return waits, start.then(result[0])

    return Work(check)


def with_target(form: Callable[[Session], Message]) -> Message:
    """Opens the form, after the settings if the replies were recorded and there is no model to call."""
    return Work(lambda session: form(session) if session.model() else settings.change(session, Work(form), _RECORDED))


def analyse(what: Literal["modes", "boxes"]) -> Message:
    """Finds modes or makes boxes: in a run, or in memory if the session is read-only."""

    doing = "Finding modes in memory…" if what == "modes" else "Making boxes in memory…"
    in_memory = Work(lambda session: editing.in_memory(session, what), Adopt, doing)
    run = Start(lambda s: (slow.find_modes.FindModes if what == "modes" else slow.boxes.MapBoxes).plan(s.store))
    return Work(lambda session: in_memory if session.read_only else run)


def _is_data(source: str) -> bool:
    return Path(source).suffix not in ("", ".toml")


def _inputs(source: str, checker: str | None = None, rubric: str | None = None) -> slow.inputs.Inputs:
    """Reads the source, and refuses one whose replies could not be checked."""
    named = [str(typed_path(source))] if source else []
    inputs = slow.inputs.Inputs.read(*([*map(Path, named)], []) if _is_data(source) else ([], named))
    inputs.warnings(checker, rubric)
    return inputs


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


def _run_form(session: Session, title: str, fields: list[Field], read: _Reading, tab: str, blank: str = _OWN) -> Form:
    """A form with a source. `read` takes the other values, and gives the run's most calls and its plan."""
    run, cost = session.run_settings(), cache(partial(cost_of, session.store))

    def about(count: str, source: str, *more: str) -> str:
        return f"{_preview(source)}Cost: {cost(read(count, *more)[0])}."

    def submit(count: str, source: str, *more: str) -> Message:
        plan = read(count, *more)[1]
        return Start(lambda twin: plan(twin.store, _inputs(source, run.checker, run.rubric)), lambda _: Switch(tab))

    return Form(title, [fields[0], path_field("Source", "", _SOURCE.format(blank)), *fields[1:]], submit, about)


def baseline(session: Session) -> Message:
    def read(cases: str, repeats: str) -> tuple[int, Any]:
        limit, times = whole_number(cases, "Cases"), whole_number(repeats, "Repeats")
        return limit * times, lambda store, inputs: slow.baseline.Baseline.plan(store, inputs, limit, times)

    fields = [Field("Cases", "100"), Field("Repeats", "1", "more than 1 tells stable failures from flaky ones")]
    return _run_form(session, "Take a baseline", fields, read, "baseline")


def assess(session: Session) -> Message:
    known, kind, choosing = slow.pool.DOMAINS, slow.assess.Assess, slow.select.Choosing

    def read(count: str, domains: str) -> tuple[int, Any]:
        probes, packs = whole_number(count, "Probes"), domains.replace(",", " ").split()
        if not {*packs} <= {*known}:
            raise WorkbenchError(f"The domains are {', '.join(known)}.")
        return probes * (1 + slow.assess.SAMPLES), partial(kind.plan, choosing=choosing(probes), domains=packs)

    fields = [Field("Probes", "100"), Field("Domains", "", f"optional: {', '.join(known)}")]
    return _run_form(session, "Assess", fields, read, "baseline", "the built-in pool")


def probe(session: Session) -> Message:
    def read(budget: str, topic: str = "") -> tuple[int, Any]:
        calls = whole_number(budget, "Budget")
        return calls, lambda store, inputs: slow.probe.Probe.plan(store, inputs, calls, topic=topic or None)

    topic = Field("Topic", "", "optional: a description for the generator to write cases from")
    fields = [Field("Budget", "500"), *([topic] if session.model("generator") else [])]
    return _run_form(session, "Probe", fields, read, "search")


def spend(title: str, calls: int, plan: Callable[[Session, int], object], then: Message = None) -> Message:
    """Asks how many calls to spend on something. `plan` takes the session and that budget."""

    def submit(count: str) -> Message:
        budget = whole_number(count, "Calls")
        return Start(lambda session: plan(session, budget), lambda _: then)

    def about(session: Session, count: str) -> str:
        return f"Cost: {cost_of(session.store, whole_number(count, 'Calls'))}."

    return with_target(lambda session: Form(title, [Field("Calls", str(calls))], submit, partial(about, session)))


def new_session(path: Path | None = None) -> Message:
    def counts(cases: str, budget: str) -> tuple[int, int]:
        return whole_number(cases, "Baseline"), 0 if budget in ("", "0") else whole_number(budget, "Probe budget")

    def about(model: str, url: str, source: str, cases: str, budget: str, *_: str) -> str:
        cost = model and prices.estimate(new_model(model, url)[0], sum(counts(cases, budget)), *USUAL_TOKENS)
        unnamed = "Name a model to see the cost. local/ models need no key."
        return _preview(source) + (f"Cost: {cost}." if cost else unnamed)

    def submit(model: str, url: str, source: str, cases: str, budget: str, file: str, *request: str) -> Message:
        target, (limit, calls), new = new_model(model, url)[1], counts(cases, budget), new_path(file)

        target |= request_changes(None, *request)

        def create(_: Session) -> Message:
            inputs = _inputs(source)
            with slow.setup.prepare(new, slow.setup.Changes({"target": target})) as store:
                slow.baseline.Baseline.plan(store, inputs, limit)
                if calls:
                    slow.probe.Probe.plan(store, inputs, calls)
                control.detach(store)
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
