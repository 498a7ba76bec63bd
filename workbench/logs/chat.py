"""Chat messages and tool definitions, in the shapes in which they get logged."""

from collections.abc import Mapping
from typing import Any

from workbench.core.messages import Message
from workbench.core.records import as_text
from workbench.core.text import storable
from workbench.logs import cells

_ROLES = {"human": "user", "gpt": "assistant", "ai": "assistant", "model": "assistant", "developer": "system"}


def messages(value: Any) -> list[Message]:
    """Empty unless the value is a list of chat messages, or the text of one."""
    listed = cells.structure(value)
    if isinstance(listed, dict):
        listed = listed.get("messages")
    if isinstance(listed, list) and listed and all(isinstance(each, list) for each in listed):
        listed = listed[0] if len(listed) == 1 else None  # BFCL nests them, a list for each turn of the user
    return list(map(_message, listed)) if isinstance(listed, list) and all(map(_is_message, listed)) else []


def content_text(content: Any) -> str:
    """The text of a message, whose content may be a list of parts."""
    if isinstance(content, list) and all(map(_is_part, content)):
        return "".join(str(part.get("text") or "") for part in content)
    return "" if content is None else as_text(content)


def tools(value: Any) -> tuple[Mapping[str, Any], ...]:
    listed = cells.structure(value)
    listed = [listed] if isinstance(listed, dict) else listed
    if not isinstance(listed, list):
        return ()
    functions = (tool.get("function", tool) for tool in listed if isinstance(tool, dict))
    return tuple(function for function in functions if isinstance(function, dict) and "name" in function)


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and ("role" in value or "content" in value or {"from", "value"} <= value.keys())


def _is_part(value: Any) -> bool:
    return isinstance(value, dict) and ("type" in value or "text" in value)


def _message(written: Mapping[str, Any]) -> Message:
    role = str(written.get("role") or written.get("from") or "user").lower()
    content = content_text(written.get("content", written.get("value") or written.get("parts")))
    calls = as_text(written["tool_calls"]) if written.get("tool_calls") else ""
    text = storable(content or calls).strip()
    blocks = [e for e in listed if isinstance(e, dict)] if isinstance(listed := written.get("content"), list) else []
    used = [each for each in blocks if each.get("type") == "tool_use"] or written.get("function_call")
    results = [
        {"id": each.get("tool_use_id"), "text": storable(content_text(each.get("content")))}
        for each in blocks
        if each.get("type") == "tool_result"
    ]
    made, answered = written.get("tool_calls") or used, written.get("tool_call_id")
    return Message(_ROLES.get(role, role), text, made, answered, results or written.get("results"))
