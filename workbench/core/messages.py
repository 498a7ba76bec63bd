"""One turn of a conversation, and the shapes in which it is sent and stored."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

Turn = dict[str, Any]
_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str  # JSON, as the model wrote it

    @classmethod
    def load(cls, logged: Mapping[str, Any]) -> ToolCall:
        """The call that any of the usual APIs logged."""
        function = logged.get("function")
        inner = function if isinstance(function, Mapping) else logged
        given: Any = next(
            (inner[name] for name in ("arguments", "args", "kwargs", "input", "parameters") if name in inner), {}
        )
        arguments = given if isinstance(given, str) else json.dumps(given or {}, ensure_ascii=False, default=str)
        return cls(
            str(logged.get("call_id") or logged.get("id") or ""), str(inner.get("name") or function or ""), arguments
        )

    @property
    def named(self) -> dict[str, Any]:
        with contextlib.suppress(ValueError, RecursionError):
            return found if isinstance(found := json.loads(self.arguments), dict) else {}
        return {}


@dataclass(frozen=True)
class Message:
    role: str
    text: str  # for a turn that only calls tools, the calls spelled out
    tool_calls: Any = None  # as they were logged
    tool_call_id: str | None = None  # of the call that this turn answers
    results: Any = None  # Anthropic's `tool_result` blocks, which a user's turn holds

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Message:
        return cls(stored["role"], stored["content"], *map(stored.get, ("tool_calls", "tool_call_id", "results")))

    def dump(self) -> dict[str, Any]:
        calls = {"tool_calls": self.tool_calls, "tool_call_id": self.tool_call_id, "results": self.results}
        return {"role": self.role, "content": self.text} | {name: value for name, value in calls.items() if value}

    @property
    def calls(self) -> list[ToolCall]:
        listed = self.tool_calls if isinstance(self.tool_calls, list) else [self.tool_calls]
        return [ToolCall.load(each) for each in listed if isinstance(each, Mapping)]

    @property
    def said(self) -> str:
        """Its text, unless that only spells out its calls."""
        is_spelled = self.calls and self.text == json.dumps(self.tool_calls, ensure_ascii=False, default=str)
        return "" if is_spelled else self.text


def as_chat(messages: Iterable[Message], system: str | None = None) -> list[dict[str, str]]:
    """The roles and texts alone, in OpenAI's shape. Case ids and helpers' reply keys are hashes of this."""
    turns = [{"role": each.role, "content": each.text} for each in messages]
    return [{"role": "system", "content": system}, *turns] if system else turns


def _paired(messages: Iterable[Message]) -> Iterator[tuple[Message, list[ToolCall]]]:
    """The turns with their calls, with each result a turn of its own that has its call's id, as servers demand."""
    turns: list[Message] = []
    for message in messages:
        turns += [Message("tool", each["text"], tool_call_id=each["id"]) for each in message.results or ()]
        turns += [message] if message.text or not message.results else []
    waiting: list[str] = []
    for number, turn in enumerate(turns, start=1):
        # A case's prompt is always the user's, even when it is the result that a call waits for.
        if waiting and (turn.role in ("tool", "function") or (number == len(turns) and turn.role == "user")):
            answered = waiting.pop(waiting.index(turn.tool_call_id) if turn.tool_call_id in waiting else 0)
            yield replace(turn, role="tool", tool_call_id=answered), []
            continue
        yield from ((Message("tool", "(no result)", tool_call_id=each), []) for each in waiting)
        calls = [each._replace(id=each.id or f"call_{number}_{at}") for at, each in enumerate(turn.calls)]
        waiting = [each.id for each in calls]
        yield (replace(turn, role="user") if turn.role in ("tool", "function") else turn), calls


def function_of(tool: Mapping[str, Any]) -> dict[str, Any]:
    """A tool's definition in OpenAI's shape, from that of any API. Python's names for types become JSON's."""

    def as_json(schema: Any) -> Any:
        if not isinstance(schema, Mapping):
            return schema
        named = {name: as_json(each) for name, each in schema.items()}
        return named | ({"type": _TYPES[kind]} if isinstance(kind := named.get("type"), str) and kind in _TYPES else {})

    schema = next((tool[name] for name in ("parameters", "input_schema", "inputSchema") if tool.get(name)), None)
    kept = {name: tool[name] for name in ("name", "description", "strict") if name in tool}
    return kept | ({"parameters": as_json(schema)} if schema else {})


def as_openai(messages: Iterable[Message], system: str | None = None) -> list[Turn]:
    """The `messages` of a chat completion."""
    turns: list[Turn] = [*as_chat((), system)]
    for turn, calls in _paired(messages):
        turns.append({"role": turn.role, "content": turn.said or (None if calls else "")})
        turns[-1] |= {"tool_call_id": turn.tool_call_id} if turn.role == "tool" else {}
        made = [{"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}} for c in calls]
        turns[-1] |= {"tool_calls": made} if made else {}
    return turns


def as_responses(messages: Iterable[Message], system: str | None = None) -> list[Turn]:
    """The `input` of a request to the Responses API."""
    items: list[Turn] = [*as_chat((), system)]
    for turn, calls in _paired(messages):
        if turn.role == "tool":
            items.append({"type": "function_call_output", "call_id": turn.tool_call_id, "output": turn.text})
        elif turn.said:
            items.append({"role": turn.role, "content": turn.said})
        items += [{"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments} for c in calls]
    return items


def _blocks(turn: Message, calls: Sequence[ToolCall]) -> list[Turn]:
    def plain(call_id: str | None) -> str:
        return re.sub(r"[^a-zA-Z0-9_-]", "_", call_id or "")

    if turn.role == "tool":
        return [{"type": "tool_result", "tool_use_id": plain(turn.tool_call_id), "content": turn.text}]
    used = [{"type": "tool_use", "id": plain(each.id), "name": each.name, "input": each.named} for each in calls]
    return [*([{"type": "text", "text": turn.said}] if turn.said else []), *used]


def as_anthropic(messages: Sequence[Message], system: str | None = None) -> dict[str, Any]:
    """The `system` and `messages` of an Anthropic request, which takes the system's turns apart from the others."""
    instructions = filter(None, [system, *(each.text for each in messages if each.role == "system")])
    paired, turns = _paired(each for each in messages if each.role != "system"), list[Turn]()
    for is_own, listed in groupby(paired, lambda each: each[0].role == "assistant"):
        run = list(listed)
        if any(calls or turn.role == "tool" for turn, calls in run):
            turns.append({"role": "assistant" if is_own else "user", "content": [b for e in run for b in _blocks(*e)]})
        else:
            turns += as_chat(turn for turn, _ in run)
    return {"system": "\n\n".join(instructions) or None, "messages": turns}
