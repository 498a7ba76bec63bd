"""Finds out by a few small calls what a model's endpoint supports."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import Any

from workbench.core.asking import Request
from workbench.core.errors import SettingRefused
from workbench.core.messages import Message
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings, RunSettings
from workbench.core.text import one_line
from workbench.models import connect

_SUM = (Message("user", "What is 2 + 3? Answer with the number."),)
_COUNT = (Message("user", "Count from 1 to 100, separated by commas."),)
_WEATHER = (Message("user", "Use the tool to get the weather in Oslo."),)
_TOOL = {"name": "get_weather", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}
_SHORT = 16  # tokens; the least that every API allows


@dataclass(frozen=True)
class Check:
    name: str
    request: Request
    shows: Callable[[Reply], bool] = lambda reply: True
    change: dict[str, Any] = field(default_factory=dict)
    lack: str = ""  # what it means if the reply does not show it


@dataclass(frozen=True)
class Checkup:
    name: str
    works: bool
    detail: str = ""


_CHECKS = (
    Check("system prompt", Request(_SUM), change={"system": "Answer briefly."}),
    Check("temperature", Request(_SUM), change={"temperature": 0.5}),
    Check("reasoning effort", Request(_SUM), change={"reasoning_effort": "low"}),
    Check("token limit", Request(_COUNT), lambda r: r.finish_reason == "length", {"max_tokens": _SHORT},
          "a long reply was not reported as cut off"),
    Check("logprobs", Request(_SUM, logprobs=True), lambda r: bool(r.tokens), lack="the signs of confidence need them"),
    Check("tools", Request(_WEATHER, (_TOOL,)), lambda r: "get_weather" in r.text, lack="it made no call"),
)  # fmt: skip


async def examine(model: ModelSettings, run: RunSettings, notify: Callable[[str], None]) -> AsyncIterator[Checkup]:
    """What each check shows. A fault in the first, plain call is raised, as nothing else could then work."""
    adjusted: dict[str, Any] = {}

    async def ask(settings: ModelSettings, request: Request) -> Reply:
        client = connect.connect(settings, run, adjusted, notify)
        try:
            return await client.complete(request)
        finally:
            await client.close()

    reply = await ask(model, Request(_SUM))
    way = f", by the {reply.sent['api']} API" if "api" in reply.sent else ""
    way += {"stop": "", "length": "; cut off, so raise --max-tokens"}.get(reply.finish_reason, "; not a whole reply")
    yield Checkup(
        "answers", reply.finish_reason == "stop", f"{one_line(reply.text, 40)!r} in {reply.seconds:.1f} s{way}"
    )
    yield Checkup("token counts", bool(reply.input_tokens), "" if reply.input_tokens else "--tpm and costs need them")
    yield Checkup("price", reply.cost is not None, "--max-cost needs --price" if reply.cost is None else "")
    for check in _CHECKS:
        changed = model.updated(check.change)
        if check.change.keys() & connect.ignored(changed):
            yield Checkup(check.name, False, "it has no way to take this")
            continue
        try:
            reply = await ask(changed, check.request)
        except SettingRefused as error:
            yield Checkup(check.name, False, error.cause)
            continue
        works, is_rejected = reply.finish_reason != "rejected" and check.shows(reply), reply.finish_reason == "rejected"
        accepted = "accepted; a server may still ignore it" if check.change and not check.lack else ""
        yield Checkup(check.name, works, accepted if works else reply.reasoning if is_rejected else check.lack)
