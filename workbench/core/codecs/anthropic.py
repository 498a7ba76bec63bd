"""Anthropic's messages, whose images, calls and results are blocks of their content."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from workbench.core.codecs.turns import Turn, paired
from workbench.core.messages import Image, Message, Part, ToolCall, ToolResult, as_chat
from workbench.core.records import as_text


def part(block: Mapping[str, Any]) -> Part | None:
    match block:
        case {"type": "image", "source": {"media_type": str(kind), "data": str(data)}}:
            return Image.of(kind, data)
        case {"type": "image", "source": {"url": str(url)} | {"file_id": str(url)}}:
            return Image(url)
        case {"type": "tool_use"}:
            return ToolCall.load(block)
        case {"type": "tool_result"}:
            return ToolResult(block.get("tool_use_id"), _result_text(block.get("content")))
    return None


def _result_text(content: Any) -> str:
    if isinstance(content, list) and all(isinstance(each, Mapping) and "type" in each for each in content):
        return "".join(str(each.get("text") or "") for each in content)
    return "" if content is None else as_text(content)


def request(given: Sequence[Message], system: str | None = None) -> dict[str, Any]:
    """The `system` and `messages` of a request, which takes the system's turns apart from the others."""
    instructions = filter(None, [system, *(each.text for each in given if each.role == "system")])
    spoken, turns = paired(each for each in given if each.role != "system"), list[Turn]()
    for is_own, listed in groupby(spoken, lambda each: each[0].role == "assistant"):
        run = list(listed)
        if any(calls or turn.images or turn.role == "tool" for turn, calls in run):
            turns.append({"role": "assistant" if is_own else "user", "content": [b for e in run for b in _blocks(*e)]})
        else:
            turns += as_chat(turn for turn, _ in run)
    return {"system": "\n\n".join(instructions) or None, "messages": turns}


def _blocks(turn: Message, calls: Sequence[ToolCall]) -> list[Turn]:
    def plain(call_id: str | None) -> str:
        return re.sub(r"[^a-zA-Z0-9_-]", "_", call_id or "")

    if turn.role == "tool":
        return [{"type": "tool_result", "tool_use_id": plain(turn.tool_call_id), "content": turn.text}]
    used = [{"type": "tool_use", "id": plain(each.id), "name": each.name, "input": each.named} for each in calls]
    return [*map(_block, turn.content), *used]


def _block(shown: str | Image) -> Turn:
    if isinstance(shown, str):
        return {"type": "text", "text": shown}
    if inline := shown.inline:
        return {"type": "image", "source": {"type": "base64", "media_type": inline[0], "data": inline[1]}}
    return {"type": "image", "source": {"type": "url", "url": shown.url}}
