"""Chat messages and tool definitions, in the shapes in which they get logged."""

from collections.abc import Mapping
from typing import Any

from workbench.core import codecs
from workbench.core.messages import Image, Message, ToolCall, ToolResult
from workbench.core.records import as_text
from workbench.core.text import storable
from workbench.logs.values import cells

_ROLES = {"human": "user", "developer": "system", **dict.fromkeys(("gpt", "ai", "model", "bot"), "assistant")}
_CONTENTS = "content", "value", "parts", "prompt", "text"
_BLOCKS = "text", "input_text", "image", "image_url", "input_image"
_TYPES = "human", "ai", "system", "tool"  # LangChain gives a message's role as its type


def messages(value: Any) -> list[Message]:
    """Empty unless the value is a list of chat messages, or the text of one."""
    listed = cells.structure(value)
    if isinstance(listed, dict):
        listed = listed.get("messages")
    if isinstance(listed, list) and listed and all(isinstance(each, list) for each in listed):
        listed = listed[0] if len(listed) == 1 else None  # BFCL nests them, a list for each turn of the user
    return list(map(_message, listed)) if isinstance(listed, list) and all(map(_is_message, listed)) else []


def turn_of_blocks(value: Any) -> Message | None:
    """The user's turn, if the value is its content as a list of typed blocks."""
    is_blocks = (
        isinstance(value, list) and value and all(isinstance(e, dict) and e.get("type") in _BLOCKS for e in value)
    )
    return _message({"content": value}) if is_blocks else None


def tools(value: Any) -> tuple[Mapping[str, Any], ...]:
    listed = cells.structure(value)
    listed = [listed] if isinstance(listed, dict) else listed
    if not isinstance(listed, list):
        return ()
    functions = (tool.get("function", tool) for tool in listed if isinstance(tool, dict))
    return tuple(function for function in functions if isinstance(function, dict) and "name" in function)


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and ("role" in value or "content" in value or {"from", "value"} <= value.keys())


def _message(written: Mapping[str, Any]) -> Message:
    typed = written.get("type") if written.get("type") in _TYPES else None
    role = str(written.get("role") or written.get("from") or typed or "user").lower()
    said, images, calls, results = "", list[Image](), list[ToolCall](), list[ToolResult]()
    for part in codecs.parts(next((written[name] for name in _CONTENTS if name in written), None)):
        match part:
            case Image():
                images.append(part._replace(at=len(said.lstrip())))
            case ToolCall():
                calls.append(part)
            case ToolResult():
                results.append(part._replace(text=storable(part.text)))
            case str():
                said += part
    spelled = as_text(written["tool_calls"]) if written.get("tool_calls") else ""
    return Message(
        _ROLES.get(role, role),
        storable(said or spelled).strip(),
        ToolCall.load_all(written.get("tool_calls")) or tuple(calls) or ToolCall.load_all(written.get("function_call")),
        written.get("tool_call_id"),
        tuple(results or _dumped_results(written)),
        tuple(images or _listed_images(written)),
    )


def _dumped_results(written: Mapping[str, Any]) -> list[ToolResult]:
    """The results in a turn as `export` writes it."""
    listed = written.get("results")
    dumped = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    return [ToolResult(each.get("id"), as_text(each["text"])) for each in dumped if "text" in each]


def _listed_images(written: Mapping[str, Any]) -> list[Image]:
    """The images beside a turn's text, as `export` and Ollama write them."""
    found = []
    for each in listed if isinstance(listed := written.get("images"), list) else ():
        match each:
            case {"url": str(url), "at": int(at)}:
                found.append(Image(url, at))
            case str(url):
                found.append(Image(url))
    return found
