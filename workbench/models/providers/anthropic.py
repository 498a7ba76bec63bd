"""The Anthropic messages protocol. It gives no logprobs."""

from workbench.core import codecs
from workbench.core.asking import Request
from workbench.core.codecs.turns import function_of
from workbench.core.messages import ToolCall
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings
from workbench.models.providers.protocol import Body, Protocol, count, finish_reason, with_calls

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
        **codecs.anthropic.request(request.messages, settings.system),
        "max_tokens": settings.max_tokens or _ROOM_TO_THINK,
        "temperature": settings.temperature,
        "output_config": {"effort": settings.reasoning_effort} if settings.reasoning_effort else None,
        "tools": tools or None,
    }


def _reply(answer: Body) -> Reply:
    blocks, usage = answer["content"], answer.get("usage")
    calls = tuple(part for part in codecs.parts(blocks) if isinstance(part, ToolCall))
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    cached = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
    return Reply(
        text=with_calls(text, [(each.name, each.named) for each in calls]),
        tool_calls=calls,
        finish_reason=finish_reason(answer.get("stop_reason")),
        reasoning="".join(block["thinking"] for block in blocks if block["type"] == "thinking"),
        input_tokens=count(usage, "input_tokens") + sum(cached),
        output_tokens=count(usage, "output_tokens"),
        cached=cached,
    )


MESSAGES = Protocol("messages", "/v1/messages", _body, _reply)
