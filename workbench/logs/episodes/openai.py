"""OpenAI's chat messages and the items of its Responses API, with the spellings of Inspect and LangChain."""

from collections.abc import Mapping
from typing import Any

from workbench.core.messages import ToolCall
from workbench.logs.episodes.transcript import Transcript
from workbench.logs.values import cells


def add(transcript: Transcript, message: Mapping[str, Any]) -> None:
    role = str(message.get("role") or message.get("from") or message.get("type")).lower()
    content = message.get("content", message.get("value"))
    if role == "function_call":
        transcript.call(*ToolCall.load(message)[:3])
    elif role == "function_call_output":
        transcript.result(message.get("call_id"), message.get("output"))
    elif role in ("tool", "function", "ipython", "observation"):
        error = message.get("error")
        content = content or (error.get("message") if isinstance(error, Mapping) else error) or content
        is_error = error or message.get("is_error") or message.get("status") == "error"
        transcript.result(message.get("tool_call_id"), content, is_error)
    elif role != "reasoning":
        transcript.say(role, content or message.get("refusal"))
        calls = cells.structure(message.get("tool_calls")) or message.get("function_call") or []
        for call in calls if isinstance(calls, list) else [calls]:
            transcript.call(*ToolCall.load(call)[:3] if isinstance(call, Mapping) else (None, None, call))
