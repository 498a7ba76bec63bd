"""The Anthropic messages protocol. It gives no logprobs."""

import contextlib
import json
from collections.abc import Sequence

from workbench.core import codecs
from workbench.core.asking import Request
from workbench.core.codecs.turns import function_of
from workbench.core.messages import ToolCall
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings
from workbench.models.providers.protocol import Body, Protocol, billed, count, finish_reason, last_of, with_calls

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
        cost=billed(usage),
        cached=cached,
    )


def _joined(events: Sequence[Body]) -> Body:
    blocks = {each["index"]: each["content_block"] for each in events if each["type"] == "content_block_start"}
    deltas = [each for each in events if each["type"] == "content_block_delta"]
    for at, block in blocks.items():
        own = [each["delta"] for each in deltas if each["index"] == at]
        block |= {
            name: block[name] + "".join(e.get(name, "") for e in own) for name in ("text", "thinking") if name in block
        }
        with contextlib.suppress(ValueError):  # the arguments are whole, unless the reply was cut off
            block["input"] = json.loads("".join(each.get("partial_json", "") for each in own))
    ends = [each for each in events if each["type"] == "message_delta"]
    counts = [last_of(events, "message").get("usage"), *(each.get("usage") for each in ends)]
    return {
        "content": list(blocks.values()),
        "stop_reason": last_of([each["delta"] for each in ends], "stop_reason"),
        "usage": {name: value for each in counts for name, value in (each or {}).items() if value},
    }


MESSAGES = Protocol("messages", "/v1/messages", _body, _reply, _joined, {"stream": True})
