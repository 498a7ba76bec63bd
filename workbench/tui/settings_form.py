"""The form that changes a session's models and limits."""

from __future__ import annotations

from functools import partial
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.settings import ROLES, ModelSettings, Role
from workbench.session import config, setup
from workbench.store import settings
from workbench.store.file import Store
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Field, Form, Then
from workbench.tui.starting import whole_number

_USES = {
    "target": "openai/NAME, anthropic/NAME, local/HUB_ID",
    "generator": "optional: writes probes from a data set",
    "judge": "optional: settles what code cannot",
}


def _fields(role: Role, model: ModelSettings | None) -> list[Field]:
    name, urls = (model.model, " ".join(model.base_urls)) if model else ("", "")
    return [Field(role.capitalize(), name, _USES[role]), Field("  Base URL", urls, "only for a server of your own")]


def _dollars(text: str) -> float | None:
    try:
        if not text or 0 < float(text.removeprefix("$")) < 1e9:
            return float(text.removeprefix("$")) if text else None
    except ValueError:
        pass
    raise WorkbenchError("The cost cap must be a number of dollars above zero, or blank.")


def _typed(role: Role, before: list[Field], name: str, urls: str) -> dict[str, Any]:
    """Only what was changed, since typing an address or a function's name is agreeing to it."""
    if before[0].value and not name:
        raise WorkbenchError(f"The {role} can be changed, but not removed.")
    given: dict[str, Any] = {"model": name} if name != before[0].value else {}
    # Another provider would otherwise drop the address that the form still shows.
    moved = "/" in name and name.split("/")[0] != before[0].value.split("/")[0]
    if urls != before[1].value or (urls and moved):
        given["base_urls"] = tuple(urls.split())
    return config.with_profile(given)


def change(desk: Desk, then: Then | None = None, about: str = "") -> None:
    run = settings.running(desk.store)
    models = {role: _fields(role, settings.model(desk.store, role)) for role in ROLES}

    def submit(*values: str) -> Then:
        *named, concurrency, cap = values
        changes = setup.Changes(
            {role: _typed(role, models[role], *named[2 * at : 2 * at + 2]) for at, role in enumerate(ROLES)},
            {"concurrency": whole_number(concurrency, "Concurrency"), "max_cost": _dollars(cap)},
        )

        def save(store: Store) -> None:
            changed = [role for role in ROLES if changes.models[role] or (then and role == "target")]
            setup.prepare(store.path, changes, needs=changed).close()

        return partial(
            desk.background, "Checking…", save, lambda _: then() if then else desk.say("Saved the settings.")
        )

    limits = [
        Field("Concurrency", str(run.concurrency)),
        Field("Cost cap", f"{run.max_cost or ''}", "dollars; blank for none"),
    ]
    about = about or "Once the target has replied, only its address can change. `workbench replay` tries another."
    desk.open(Form("Settings", [*(field for pair in models.values() for field in pair), *limits], submit, about))
