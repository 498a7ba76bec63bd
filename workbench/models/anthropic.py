"""The Anthropic messages protocol. It gives no logprobs."""

from typing import Any

import anthropic

from workbench.core.asking import Request
from workbench.core.messages import as_anthropic
from workbench.core.records import Reply
from workbench.models.served import ServedModel, tool_calls_as_text

_REQUIRED_LIMIT = 4096
_FINISH = {"max_tokens": "length", "model_context_window_exceeded": "length", "refusal": "refusal"}


class AnthropicModel(ServedModel):
    sdk = anthropic
    client_name = "AsyncAnthropic"
    path = "/v1/messages"

    def body(self, request: Request) -> dict[str, Any]:
        settings = self.settings
        tools = [
            {
                "name": tool["name"],
                "description": tool.get("description", ""),
                "input_schema": tool.get("parameters", {"type": "object"}),
            }
            for tool in request.tools
        ]
        return {
            "model": settings.name,
            **as_anthropic(request.messages, settings.system),
            "max_tokens": settings.max_tokens or _REQUIRED_LIMIT,
            "temperature": settings.temperature,
            "output_config": {"effort": settings.reasoning_effort} if settings.reasoning_effort else None,
            "tools": tools or None,
        }

    def reply(self, answer: dict[str, Any]) -> Reply:
        blocks, usage = answer["content"], answer.get("usage") or {}
        calls = [(block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
        return Reply(
            text=tool_calls_as_text(calls) if calls else "".join(b["text"] for b in blocks if b["type"] == "text"),
            finish_reason=_FINISH.get(answer.get("stop_reason") or "", "stop"),
            reasoning="".join(block["thinking"] for block in blocks if block["type"] == "thinking"),
            input_tokens=int(usage.get("input_tokens") or 0),
            output_tokens=int(usage.get("output_tokens") or 0),
        )
