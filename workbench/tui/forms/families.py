"""The editor of a family."""

from __future__ import annotations

from workbench.core.errors import WorkbenchError
from workbench.findings import families
from workbench.session import reading
from workbench.session.handle import Session
from workbench.tui.messages import Editor, Message, Say, Work


def editor(name: str, session: Session) -> Message:
    if not (stored := reading.families(session).get(name)):
        raise WorkbenchError(f"{name} is a data set, not a family.")

    def finish(text: str) -> Message:
        save = Work(lambda _: Say(f"Saved {families.edit(session.store, text).name}. The next run will use it."))
        return save if text != stored.toml else None

    keys = "Esc checks and saves it · Ctrl+C cancels"
    return Editor(f"Family {name}", stored.toml, finish=finish, keys=keys, from_start=True)
