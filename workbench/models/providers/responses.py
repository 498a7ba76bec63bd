"""OpenAI's Responses API."""

from workbench.core import codecs
from workbench.core.asking import Request
from workbench.core.codecs.turns import function_of
from workbench.core.messages import ToolCall
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings
from workbench.models.providers.openai import TOP_LOGPROBS, token
from workbench.models.providers.protocol import Body, Protocol, count, finish_reason, with_calls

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
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    thoughts = (
        part
        for item in items
        if item["type"] == "reasoning"
        for part in item.get("content") or item.get("summary") or ()
    )
    calls = tuple(part for part in codecs.parts(items) if isinstance(part, ToolCall))
    text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
    ended = finish_reason((answer.get("incomplete_details") or {}).get("reason") or answer.get("status"))
    return Reply(
        text=with_calls(text, [(each.name, each.arguments) for each in calls]),
        tool_calls=calls,
        finish_reason="refusal" if any(part["type"] == "refusal" for part in parts) else ended,
        reasoning="\n".join(part["text"] for part in thoughts),
        input_tokens=count(usage, "input_tokens"),
        output_tokens=max(count(usage, "output_tokens"), count(usage, "total_tokens") - count(usage, "input_tokens")),
        tokens=tuple(token(entry) for part in parts for entry in part.get("logprobs") or ()),
        cached=(count(usage, "input_tokens_details", "cached_tokens"), 0),
    )


RESPONSES = Protocol("responses", "/responses", _body, _reply)
