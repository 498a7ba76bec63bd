"""Anthropic's messages, whose calls and results are blocks of their content."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

from workbench.logs.episodes.transcript import Transcript


def _kind(block: Any) -> str:
    """`tool_use` or `tool_result`, also for the tools that a server runs. Empty for any other block."""
    written = str(block.get("type")) if isinstance(block, Mapping) else ""
    return next((each for each in ("tool_use", "tool_result") if written.endswith(each)), "")


def has_tools(message: Mapping[str, Any]) -> bool:
    return isinstance(content := message.get("content"), list) and any(map(_kind, content))


def add(transcript: Transcript, message: Mapping[str, Any]) -> None:
    for kind, run in groupby(message["content"], _kind):
        blocks = list(run)
        if not kind:
            transcript.say(message.get("role"), blocks)
        for block in blocks if kind else ():
            if kind == "tool_use":
                transcript.call(block.get("id"), block.get("name"), block.get("input", block.get("arguments")))
            else:
                transcript.result(block.get("tool_use_id"), block.get("content"), block.get("is_error"))
