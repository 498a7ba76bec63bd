"""The items of OpenAI's Responses API."""

from collections.abc import Iterable, Mapping
from typing import Any

from workbench.core.codecs.turns import Turn, paired
from workbench.core.messages import Image, Message, Part, ToolCall, as_chat


def part(block: Mapping[str, Any]) -> Part | None:
    match block:
        case {"type": "input_image", "image_url": str(url)} | {"type": "input_image", "file_id": str(url)}:
            return Image(url)
        case {"type": "function_call"}:
            return ToolCall.load(block)
    return None


def items(given: Iterable[Message], system: str | None = None) -> list[Turn]:
    """The `input` of a request."""
    found: list[Turn] = [*as_chat((), system)]
    for turn, calls in paired(given):
        if turn.role == "tool":
            found.append({"type": "function_call_output", "call_id": turn.tool_call_id, "output": turn.text})
        elif turn.images or turn.said:
            found.append({"role": turn.role, "content": list(map(_block, turn.content)) if turn.images else turn.said})
        found += [{"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments} for c in calls]
    return found


def _block(shown: str | Image) -> Turn:
    if isinstance(shown, Image):
        return {"type": "input_image", "image_url": shown.url, "detail": "auto"}
    return {"type": "input_text", "text": shown}
