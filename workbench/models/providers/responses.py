"""OpenAI's Responses API."""

from collections.abc import Sequence

from workbench.core import codecs
from workbench.core.asking import Request
from workbench.core.codecs.turns import function_of
from workbench.core.messages import ToolCall
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings
from workbench.models.providers.openai import TOP_LOGPROBS, token
from workbench.models.providers.protocol import Body, Protocol, billed, count, finish_reason, last_of, with_calls

_DETAILS = "input_tokens_details"
_ENDS = "response.completed", "response.incomplete", "response.failed"
_NO_PARAMETERS = {"type": "object", "properties": {}}


def _body(settings: ModelSettings, request: Request) -> Body:
    # Here, unlike in a chat, a tool is strict and a reply is stored unless the request says otherwise.
    tools = [
        {"type": "function", "strict": False, "parameters": _NO_PARAMETERS} | function_of(t) for t in request.tools
    ]
    return {
        "model": settings.name,
        "input": codecs.responses.items(request.messages, settings.system),
        "max_output_tokens": settings.max_tokens,
        "temperature": settings.temperature,
        "reasoning": {"effort": settings.reasoning_effort} if settings.reasoning_effort else None,
        "tools": tools or None,
        "include": ["message.output_text.logprobs"] if request.logprobs else None,
        "top_logprobs": TOP_LOGPROBS if request.logprobs else None,
        "store": False,
    }


def _reply(answer: Body) -> Reply:
    if answer.get("error") or answer.get("status") == "failed":
        raise ValueError("the response failed")
    items, usage = answer["output"], answer.get("usage")
    asides = [item for item in items if item["type"] == "reasoning" or item.get("phase") == "commentary"]
    said = [item["content"] for item in items if item["type"] == "message" and item not in asides]
    parts = [part for content in said for part in content]
    thoughts = (part for item in asides for part in item.get("content") or item.get("summary") or ())
    calls = tuple(part for part in codecs.parts(items) if isinstance(part, ToolCall))
    text = "\n\n".join("".join(e.get("text") or e.get("refusal") or "" for e in content) for content in said)
    ended = finish_reason((answer.get("incomplete_details") or {}).get("reason") or answer.get("status"))
    return Reply(
        text=with_calls(text, [(each.name, each.arguments) for each in calls]),
        tool_calls=calls,
        finish_reason="refusal" if any(part["type"] == "refusal" for part in parts) else ended,
        reasoning="\n".join(part.get("text") or "" for part in thoughts),
        input_tokens=count(usage, "input_tokens"),
        output_tokens=max(count(usage, "output_tokens"), count(usage, "total_tokens") - count(usage, "input_tokens")),
        tokens=tuple(token(entry) for part in parts for entry in part.get("logprobs") or ()),
        cost=billed(usage),
        cached=(count(usage, _DETAILS, "cached_tokens"), count(usage, _DETAILS, "cache_write_tokens")),
    )


def _joined(events: Sequence[Body]) -> Body:
    return dict(last_of([each for each in events if each.get("type") in _ENDS], "response"))


RESPONSES = Protocol("responses", "/responses", _body, _reply, _joined, {"stream": True})
