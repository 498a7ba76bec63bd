"""What every protocol demands of a request: a result for each tool call, and tools defined in JSON Schema."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from workbench.core.messages import Message, ToolCall

Turn = dict[str, Any]
_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


def paired(messages: Iterable[Message]) -> Iterator[tuple[Message, list[ToolCall]]]:
    """The turns with their calls, with each result a turn of its own that has its call's id, as servers demand."""
    turns: list[Message] = []
    for message in messages:
        turns += [Message("tool", each.text, tool_call_id=each.id) for each in message.results]
        turns += [message] if message.text or message.images or not message.results else []
    waiting: list[str] = []
    for number, turn in enumerate(turns, start=1):
        # A case's prompt is always the user's, even when it is the result that a call waits for.
        is_prompt = number == len(turns) and turn.role == "user" and not turn.images
        if waiting and (turn.role in ("tool", "function") or is_prompt):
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
