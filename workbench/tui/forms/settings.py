"""The form that changes a session's models and limits."""

from typing import Any

from workbench.app.handle import OpenSession
from workbench.core.errors import WorkbenchError
from workbench.core.settings import ROLES, ModelSettings, Role
from workbench.tui import slow
from workbench.tui.forms.fields import (
    MODELS,
    OWN_SERVER,
    model_changes,
    model_fields,
    number,
    request_changes,
    request_fields,
    whole_number,
)
from workbench.tui.messages import Field, Form, Message, Say, Work

_USES = {
    "target": MODELS,
    "generator": "optional: writes probes from a data set",
    "judge": "optional: settles what code cannot",
}
_ABOUT = "Once the target has replied, only its address can change. A replay tries another, and ! has every option."
_BAD_CAP = "The cost cap must be a number of dollars above zero, or blank."


def _changes(role: Role, before: ModelSettings | None, name: str, urls: str) -> dict[str, Any]:
    if before and not name:
        raise WorkbenchError(f"The {role} can be changed, but not removed.")
    # Another provider would otherwise drop the address that the form still shows.
    moved = before and urls and "/" in name and name.split("/")[0] != before.provider
    return model_changes(before, name, urls, **{"base_urls": tuple(urls.split())} if moved else {})


def change(session: OpenSession, then: Message = None, about: str = _ABOUT) -> Message:
    """The form. If there is a message to send afterwards, a target must be named."""
    setup, run, models = slow.setup, session.run_settings(), {role: session.model(role) for role in ROLES}

    def submit(*values: str) -> Message:
        *named, concurrency, cap, system, limit = values
        given = {role: _changes(role, models[role], *named[2 * at : 2 * at + 2]) for at, role in enumerate(ROLES)}
        given["target"] |= request_changes(models["target"], system, limit)
        calls = whole_number(concurrency, "Concurrency")
        dollars = number(cap.removeprefix("$"), lambda value: 0 < value < 1e9, _BAD_CAP) if cap else None
        changes = setup.Changes(given, {"concurrency": calls, "max_cost": dollars})
        needs = [role for role in ROLES if given[role] or (then and role == "target")]
        saved = then or Say("Saved the settings.")
        return Work(lambda _: slow.settings.change(session.path, changes, needs), lambda _: saved, "Checking…")

    fields = []
    for role, model in models.items():
        fields += model_fields(model, Field(role.capitalize(), "", _USES[role]), Field("  Base URL", "", OWN_SERVER))
    cap = Field("Cost cap", f"{run.max_cost or ''}", "dollars; blank for none")
    return Form(
        "Settings",
        [*fields, Field("Concurrency", str(run.concurrency)), cap, *request_fields(models["target"])],
        submit,
        about,
    )
