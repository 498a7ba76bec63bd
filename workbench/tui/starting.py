"""The forms that start a session, a baseline or a probe. Each shows what it will cost before it is accepted."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path

from workbench.cases.data import DataSet, read_data
from workbench.core import home
from workbench.core.errors import WorkbenchError
from workbench.core.records import as_text
from workbench.core.settings import ModelSettings
from workbench.core.text import one_line
from workbench.models import prices
from workbench.runs import control
from workbench.runs.baseline import Baseline
from workbench.runs.costs import cost_of
from workbench.runs.inputs import Inputs
from workbench.session import config, setup
from workbench.store import settings
from workbench.store.file import Store
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Field, Form, Then

_Plan = Callable[[Store, Inputs], object]
_SOURCE = "a file, or a built-in family; blank for {}"
_PREVIEWED_BYTES = 20 * 2**20


def whole_number(text: str, what: str) -> int:
    if not text.replace(",", "").isdecimal() or not 0 < int(text.replace(",", "")[:10]) < 10**9:
        raise WorkbenchError(f"{what} must be a whole number above zero.")
    return int(text.replace(",", ""))


def typed_path(typed: str) -> Path:
    """Unlike `Path.expanduser`, this takes a half-typed `~na` as it stands."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def _is_data(source: str) -> bool:
    return Path(source).suffix not in ("", ".toml")


def _inputs(source: str) -> Inputs:
    named = [str(typed_path(source))] if source else []
    return Inputs.read([Path(each) for each in named if _is_data(each)], [each for each in named if not _is_data(each)])


@lru_cache(maxsize=1)
def _read(path: Path, modified: float) -> DataSet:
    return read_data(path)


def _preview(source: str) -> str:
    try:
        path = typed_path(source)
        if not _is_data(source) or not path.is_file() or path.stat().st_size > _PREVIEWED_BYTES:
            return ""
    except OSError:
        return ""
    data = _read(path, path.stat().st_mtime)
    first = data.rows[0][0]
    reference = one_line(as_text(first.reference), 50)
    return f"{data.summary}\nFirst case: {one_line(first.text, 110)}\nIts reference: {reference}\n"


def _model_changes(model: str, url: str) -> setup.Changes:
    given = {"model": model} | ({"base_urls": (url,)} if url else {})
    return setup.Changes({"target": config.with_profile(given)})


def _with_target(desk: Desk, then: Callable[[], None]) -> None:
    """A session of recorded replies has no model to call until the user names one."""
    if settings.model(desk.store):
        then()
    else:
        from workbench.tui import settings_form

        settings_form.change(desk, then, "These replies were recorded. Name the model that gave them, to ask it more.")


def _run_form(
    desk: Desk,
    title: str,
    fields: Sequence[Field],
    read: Callable[..., tuple[int, _Plan]],
    pane: int,
    blank: str = "the session's",
) -> None:
    """`read` takes the fields' values, and gives the most calls that the run could make, and its plan."""

    def about(count: str, source: str, *more: str) -> str:
        return f"{_preview(source)}Cost: {estimate(read(count, *more)[0])}."

    def submit(count: str, source: str, *more: str) -> Then:
        plan = read(count, *more)[1]

        def planned(store: Store) -> None:
            inputs, run = _inputs(source), settings.running(store)
            inputs.warnings(run.checker, run.rubric)
            plan(store, inputs)

        return partial(desk.start, planned, lambda: desk.switch(desk.panes[pane]))

    estimate = cache(partial(cost_of, desk.store))
    source = Field("Source", "", _SOURCE.format(blank))
    desk.open(Form(title, [fields[0], source, *fields[1:]], submit, about))


def baseline(desk: Desk) -> None:
    def read(cases: str, repeats: str) -> tuple[int, _Plan]:
        limit, times = whole_number(cases, "Cases"), whole_number(repeats, "Repeats")
        return limit * times, partial(Baseline.plan, limit=limit, repeats=times)

    fields = [Field("Cases", "100"), Field("Repeats", "1", "more than 1 tells stable failures from flaky ones")]
    _with_target(desk, partial(_run_form, desk, "Take a baseline", fields, read, 0))


def assess(desk: Desk) -> None:

    from workbench.assess.pool import DOMAINS
    from workbench.runs.assess import SAMPLES, Assess
    from workbench.runs.select import Choosing

    def read(count: str, domains: str) -> tuple[int, _Plan]:
        probes, packs = whole_number(count, "Probes"), domains.replace(",", " ").split()
        if not {*packs} <= {*DOMAINS}:
            raise WorkbenchError(f"The domains are {', '.join(DOMAINS)}.")
        plan = partial(Assess.plan, choosing=Choosing(probes), domains=packs)
        return probes * (1 + SAMPLES), plan

    fields = [Field("Probes", "100"), Field("Domains", "", f"optional: {', '.join(DOMAINS)}")]
    _with_target(desk, partial(_run_form, desk, "Assess", fields, read, 0, "the built-in pool"))


def probe(desk: Desk) -> None:
    from workbench.runs.probe import Probe

    def read(budget: str, topic: str = "") -> tuple[int, _Plan]:
        calls = whole_number(budget, "Budget")
        return calls, partial(Probe.plan, budget=calls, topic=topic or None)

    def ask() -> None:
        topic = Field("Topic", "", "optional: a description for the generator to write cases from")
        fields = [Field("Budget", "500"), *([topic] if settings.model(desk.store, "generator") else [])]
        _run_form(desk, "Probe", fields, read, 1)

    _with_target(desk, ask)


def spend(desk: Desk, title: str, calls: int, plan: Callable[..., object], then: Then = lambda: None) -> None:
    """Asks how many calls to spend on something. `plan` takes the store and a `budget`."""

    def submit(count: str) -> Then:
        return partial(desk.start, partial(plan, budget=whole_number(count, "Calls")), then)

    form = Form(
        title,
        [Field("Calls", str(calls))],
        submit,
        lambda count: f"Cost: {cost_of(desk.store, whole_number(count, 'Calls'))}.",
    )
    _with_target(desk, lambda: desk.open(form))


def new_session(desk: Desk, path: Path | None = None) -> None:
    from workbench.runs.probe import Probe

    def counts(cases: str, budget: str) -> tuple[int, int]:
        return whole_number(cases, "Baseline"), 0 if budget in ("", "0") else whole_number(budget, "Probe budget")

    def target(model: str, url: str) -> ModelSettings:
        return ModelSettings(**_model_changes(model, url).models["target"]).validated()

    def about(model: str, url: str, source: str, cases: str, budget: str, _: str) -> str:
        cost = f"Cost: {prices.estimate(target(model, url), sum(counts(cases, budget)), 100, 200)}." if model else ""
        return _preview(source) + (cost or "Name a model to see the cost. local/ models need no key.")

    def submit(model: str, url: str, source: str, cases: str, budget: str, file: str) -> None:
        target(model, url)
        limit, calls = counts(cases, budget)
        if (session := typed_path(file)).exists():
            raise WorkbenchError(f"{file} exists.", "Choose another name.")

        def create() -> Path:
            inputs = _inputs(source)
            inputs.warnings(None, None)
            with setup.prepare(session, _model_changes(model, url)) as store:
                Baseline.plan(store, inputs, limit)
                if calls:
                    Probe.plan(store, inputs, calls)
                control.detach(store)
            return session

        desk.app.in_thread("Setting up; a local model may need a download…", create, desk.app.exit)

    typed = "", "", "", "100", "500", str(path or home.unused_path("session"))
    profiles = "".join(f", {name}" for name in desk.config.profiles)
    examples = (
        f"openai/NAME, anthropic/NAME, local/HUB_ID{profiles}",
        "only for a server of your own",
        _SOURCE.format("all built-in"),
        "",
        "",
        "",
    )
    labels = ("Model", "Base URL", "Source", "Baseline", "Probe budget", "Session file")
    desk.open(Form("New session", list(map(Field, labels, typed, examples)), submit, about))
