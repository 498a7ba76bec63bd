"""A remedy as what a user pastes into their own code."""

import json
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.messages import as_chat
from workbench.core.records import Case
from workbench.core.settings import ModelSettings
from workbench.remedies import calling
from workbench.remedies.remedy import Remedy
from workbench.store import remedies, settings
from workbench.store.file import Store

PLACEHOLDER = "{prompt}"
_BY_HAND = {
    "group-digits": "Write each number of five or more digits in the prompt with thousands separators.",
    "calculator": "When the model calls the calculator, evaluate its expression in a sandbox and send the result back.",
    "votes": "Ask {votes} times, and take the commonest answer.",
}


def _of_settings(model: ModelSettings) -> dict[str, Any]:
    request = calling.request_for(model, Case(PLACEHOLDER))
    named = {name: getattr(model, name) for name in ("max_tokens", "temperature", "reasoning_effort")}
    tools = [{"type": "function", "function": each} for each in request.tools]
    steps = [
        words.format(votes=model.votes)
        for name, words in _BY_HAND.items()
        if getattr(model, name, model.rewrite == name)
    ]
    return {
        "system": model.system,
        "messages": as_chat(request.messages),
        "settings": {"model": model.name, **{n: v for n, v in named.items() if v is not None}, **model.extra_body},
        **({"tools": tools} if tools else {}),
        **({"also": steps} if steps else {}),
    }


def recipe(store: Store, remedy: Remedy) -> dict[str, Any]:
    """The system prompt, messages and settings. A route has those for where its rule holds, and for elsewhere."""
    if not (target := settings.model(store)):
        raise WorkbenchError("This session has no target.", "Give one with --model.")
    model = remedies.change_of(store, remedy.id).applied(target)
    routes = [
        {"when": e["rule"], "in": e["source"], **_of_settings(calling.along(model, e["change"]))} for e in model.routes
    ]
    return _of_settings(model) | ({"routes": routes} if routes else {})


def as_text(store: Store, remedy: Remedy) -> str:
    return json.dumps(recipe(store, remedy), indent=2, ensure_ascii=False)


def record(store: Store, remedy: Remedy) -> dict[str, Any]:
    """A remedy as JSON, with its route under a key of its own."""
    route = next((each for each in remedies.every(store) if each.route_of == remedy.id), None)
    return {
        **{name: getattr(remedy, name) for name in ("id", "outcome", "modes", "summary")},
        "change": remedy.change.words,
        "deployable": not remedy.obstacle,
        **remedy.figures,
        "use": None if remedy.outcome == "none" else recipe(store, remedy),
        "route": route and record(store, route),
    }
