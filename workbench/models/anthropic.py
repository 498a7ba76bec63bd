"""The Anthropic messages protocol. It gives no logprobs."""

from workbench.core.asking import Request
from workbench.core.messages import as_anthropic, function_of
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings
from workbench.models.protocol import Body, Protocol, count, finish_reason, with_calls

# The protocol demands a limit, and thinking counts against it. It is lowered for a model that allows less.
_ROOM_TO_THINK = 32_000


def _body(settings: ModelSettings, request: Request) -> Body:
    tools = [
        {
            "name": tool["name"],
            "description": tool.get("description", ""),
            "input_schema": tool.get("parameters", {"type": "object"}),
        }
        for tool in map(function_of, request.tools)
    ]
    return {
        "model": settings.name,
        **as_anthropic(request.messages, settings.system),
        "max_tokens": settings.max_tokens or _ROOM_TO_THINK,
        "temperature": settings.temperature,
        "output_config": {"effort": settings.reasoning_effort} if settings.reasoning_effort else None,
        "tools": tools or None,
    }


def _reply(answer: Body) -> Reply:
    blocks, usage = answer["content"], answer.get("usage")
    calls = [(block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
    cached = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
    return Reply(
        text=with_calls("".join(block["text"] for block in blocks if block["type"] == "text"), calls),
        finish_reason=finish_reason(answer.get("stop_reason")),
        reasoning="".join(block["thinking"] for block in blocks if block["type"] == "thinking"),
        input_tokens=count(usage, "input_tokens") + sum(cached),
        output_tokens=count(usage, "output_tokens"),
        cached=cached,
    )


MESSAGES = Protocol("messages", "/v1/messages", _body, _reply)
