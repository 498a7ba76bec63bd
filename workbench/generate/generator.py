"""A conversation with the generator: it may use tools, and is told what was wrong with each offer."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from workbench import sandbox
from workbench.checks.extract import markup
from workbench.checks.text import structured
from workbench.core.asking import Model, Request
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Message
from workbench.core.records import Reply, as_text
from workbench.core.text import one_line, storable
from workbench.families.draws import FamilyCodeError
from workbench.generate import tools
from workbench.generate.tools import Library

T = TypeVar("T")
Offer = Mapping[str, Any]
_TRIES = 3
_TOOL_CALLS = 4
_LONGEST_REPLY = 20_000


class Rejected(Exception):
    """An offer that cannot be used. `kind` is what is counted, and the message is what the generator is told."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def text_of(offer: Offer, key: str) -> str:
    if not isinstance(value := offer.get(key), str | int | float) or not str(value).strip():
        raise Rejected("malformed", f'The JSON needs "{key}", as a string.')
    return storable(str(value).strip())


def _read(reply: Reply) -> Offer:
    text = markup.without_reasoning(reply.text)
    if len(text) > _LONGEST_REPLY:
        raise Rejected("too long", f"Keep the reply under {_LONGEST_REPLY:,} characters.")
    if reply.finish_reason != "stop":
        raise Rejected("cut off", "The reply was cut off. Be briefer.")
    found = structured.repaired(text[text.index("{") : text.rfind("}") + 1]) if "{" in text else None
    found = found[-1] if isinstance(found, list) and found else found
    if not isinstance(found, dict):
        raise Rejected("malformed", "Reply with one JSON object.")
    return found


@dataclass
class Generator:
    """One attempt at one thing. It keeps the tool calls, which become the provenance of what it makes."""

    model: Model
    library: Library | None = None
    turn: int = 0  # tells apart requests that would otherwise be the same
    tool_calls: list[str] = field(default_factory=list)
    calls: int = 0

    async def obtain(self, task: str, accept: Callable[[Offer], T], tries: int = _TRIES) -> T:
        """Returns what `accept` makes of the first good offer, in a new conversation that has seen no earlier one."""
        messages = [Message("user", f"{task}\n\n{tools.describe(self.library)}")]
        tool_calls = 0
        while True:
            self.calls += 1
            reply = await self.model.complete(Request(tuple(messages), repeat=self.turn))
            try:
                offer = _read(reply)
                if not offer.get("tool"):
                    return await asyncio.to_thread(_accepted, accept, offer)
                if (tool_calls := tool_calls + 1) > _TOOL_CALLS:
                    raise Rejected("looping", "No more tools. Give the JSON that was asked for.")
                feedback = storable(await asyncio.to_thread(_accepted, partial(tools.use, library=self.library), offer))
                self.tool_calls.append(f"{one_line(storable(as_text(offer)), 200)} -> {one_line(feedback, 100)}")
            except Rejected as error:
                if not (tries := tries - 1):
                    raise
                feedback = f"That was rejected: {error} Correct it, and reply with the whole JSON object."
            messages += [
                Message("assistant", reply.text[:4_000] or "…"),
                Message("user", feedback),
            ]


def _accepted(accept: Callable[[Offer], T], offer: Offer) -> T:
    try:
        return accept(offer)
    except sandbox.SandboxError as error:
        raise Rejected("code fails", f"The code fails with {error}.") from None
    except WorkbenchError as error:
        raise Rejected("code fails" if isinstance(error, FamilyCodeError) else "malformed", error.cause) from None
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise Rejected("malformed", f"{type(error).__name__}: {error}.") from None
