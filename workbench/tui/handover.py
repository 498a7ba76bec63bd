"""The forms that compare a session with another, replay it, and write its report or export."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from workbench.core import home
from workbench.core.errors import WorkbenchError
from workbench.report import files
from workbench.runs import control
from workbench.runs.costs import cost_of
from workbench.session import config, outputs, redaction, setup
from workbench.store import settings, totals
from workbench.store.file import Store
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Field, Form, Then
from workbench.tui.panes import diff
from workbench.tui.starting import typed_path, whole_number


def compare(desk: Desk) -> None:
    def submit(other: str) -> Then:
        if len(words := other.split()) == 2 and all(map(str.isdecimal, words)):
            first, second = (whole_number(each, "A run") for each in words)
            return partial(_show_diff, desk, desk.store.path, (first, second))
        Store.open(typed_path(other), read_only=True).close()
        return partial(_show_diff, desk, typed_path(other))

    latest = next((str(each) for each in home.recent() if each != desk.store.path.resolve()), "")
    about = "Another session's file, or two runs of this one, as in 1 3."
    desk.open(Form("Compare", [Field("With", latest)], submit, about))


def _show_diff(desk: Desk, other: Path, runs: tuple[int, int] | None = None) -> None:
    desk.switch(diff.show(desk, other, runs))


def replay(desk: Desk) -> None:
    from workbench.runs.replay import Replay

    target, cases = settings.model(desk.store), totals.totals(desk.store).overall.total
    before = {"model": "", "base_urls": "", "system": ""}
    if target:
        before = {"model": target.model, "base_urls": " ".join(target.base_urls), "system": target.system or ""}

    def submit(model: str, url: str, system: str, budget: str, file: str) -> Then:
        typed = {"model": model, "base_urls": url, "system": system}
        given = {
            name: value for name, value in typed.items() if " ".join(before[name].split()) != " ".join(value.split())
        }
        changes = given | ({"base_urls": tuple(url.split())} if "base_urls" in given else {})
        calls, path = whole_number(budget, "Budget") if budget else None, typed_path(file)

        def start(store: Store) -> None:

            with Replay.start(store.path, path, setup.Changes({"target": config.with_profile(changes)}), calls) as new:
                control.detach(new)

        def started(_: None) -> None:
            _show_diff(desk, path)
            desk.say(f"A worker is replaying into {path}. r compares again.")

        return partial(desk.background, "Setting up the replay…", start, started)

    fields = [
        *map(Field, ("Model", "Base URL", "System prompt"), before.values()),
        Field("Budget", "", "blank for all that it takes"),
        Field("New session", str(home.unused_path("replay"))),
    ]
    about = f"The old cases alone, at the old target's price: {cost_of(desk.store, cases)}."
    desk.open(Form("Replay on another target", fields, submit, about))


def write(desk: Desk) -> None:
    from workbench.session import export

    def submit(file: str, wanted: str, pattern: str) -> Then:
        path, mask = typed_path(file), redaction.mask_of([pattern] if pattern else [])
        suffix = outputs.checked(path, (*files.SUFFIXES, *export.FORMATS))
        if path.exists():
            raise WorkbenchError(f"{file} exists.", "Choose another name.")

        def work(store: Store) -> str:
            if suffix in export.FORMATS:
                return export.export(store, path, wanted, mask=mask)
            from workbench.report import contents

            contents.write(store.path, path, mask)
            return f"Wrote {path}."

        return partial(desk.background, "Writing…", work, desk.say)

    fields = [
        Field("File", f"{desk.store.path.stem}.html"),
        Field("Cases", "", "a filter, for an export; blank for all"),
        Field("Redact", "", "a regular expression for private text"),
    ]
    about = "A report ends in .html or .md. Cases go in .jsonl or .csv. A .db is a copy of the session."
    desk.open(Form("Report or export", fields, submit, about))
