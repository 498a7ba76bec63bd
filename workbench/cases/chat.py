"""Chat messages, tool definitions and API responses, in the shapes in which they get logged."""

from collections.abc import Mapping
from typing import Any

from workbench.cases import cells
from workbench.core.messages import Message
from workbench.core.records import as_text
from workbench.core.text import storable

_ROLES = {"human": "user", "gpt": "assistant", "ai": "assistant", "model": "assistant", "developer": "system"}


def messages(value: Any) -> list[Message]:
    """Empty unless the value is a list of chat messages, or the text of one."""
    listed = cells.structure(value)
    if isinstance(listed, dict):
        listed = listed.get("messages")
    return list(map(_message, listed)) if isinstance(listed, list) and all(map(_is_message, listed)) else []


def content_text(content: Any) -> str:
    """The text of a message, whose content may be a list of parts."""
    if isinstance(content, list) and all(map(_is_part, content)):
        return "".join(str(part.get("text") or "") for part in content)
    return "" if content is None else as_text(content)


def reply(response: Any) -> tuple[str, Any]:
    """The text of a response, and its finish reason if it is the whole of an API's answer."""
    if isinstance(response, str):
        return response, None
    match response:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            return _message(message).text, choice.get("finish_reason")
        case {"role": _}:
            return _message(response).text, response.get("stop_reason")
        case [*_, {"role": _} as last]:
            return _message(last).text, None
    return storable(content_text(response)), None


def tools(value: Any) -> tuple[Mapping[str, Any], ...]:
    listed = cells.structure(value)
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
    return Message(_ROLES.get(role, role), text, written.get("tool_calls"), written.get("tool_call_id"))
