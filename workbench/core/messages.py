"""One turn of a conversation, and the shapes in which it is sent and stored."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Message:
    role: str
    text: str  # for a turn that only calls tools, the calls spelled out
    tool_calls: Any = None  # as they were logged
    tool_call_id: str | None = None  # of the call that this turn answers

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Message:
        return cls(stored["role"], stored["content"], stored.get("tool_calls"), stored.get("tool_call_id"))

    def dump(self) -> dict[str, Any]:
        calls = {"tool_calls": self.tool_calls, "tool_call_id": self.tool_call_id}
        return {"role": self.role, "content": self.text} | {name: value for name, value in calls.items() if value}


def as_chat(messages: Iterable[Message], system: str | None = None) -> list[dict[str, str]]:
    """The roles and texts alone, in OpenAI's shape. Case ids and helpers' reply keys are hashes of this."""
    turns = [{"role": each.role, "content": each.text} for each in messages]
    return [{"role": "system", "content": system}, *turns] if system else turns


def as_anthropic(messages: Sequence[Message], system: str | None = None) -> dict[str, Any]:
    """The `system` and `messages` of an Anthropic request, which takes the system's turns apart from the others."""
    instructions = filter(None, [system, *(each.text for each in messages if each.role == "system")])
    turns = as_chat(each for each in messages if each.role != "system")
    return {"system": "\n\n".join(instructions) or None, "messages": turns}
