"""The OpenAI chat protocol, which most servers also speak."""

from collections.abc import Sequence

from workbench.core import codecs
from workbench.core.asking import Request
from workbench.core.codecs.turns import function_of
from workbench.core.messages import ToolCall
from workbench.core.records import Reply, Token
from workbench.core.settings import ModelSettings
from workbench.models.providers.protocol import Body, Protocol, billed, count, finish_reason, last_of, with_calls

TOP_LOGPROBS = 5
_TEXTS = "content", "refusal", "reasoning", "reasoning_content"


def _body(settings: ModelSettings, request: Request) -> Body:
    # OpenAI's reasoning models need the new name, and several other servers silently ignore it.
    is_openais = settings.provider == "azure" or not settings.base_urls
    limit = "max_completion_tokens" if is_openais else "max_tokens"
    return {
        "model": settings.name,
        "messages": codecs.openai.messages(request.messages, settings.system),
        limit: settings.max_tokens,
        "temperature": settings.temperature,
        "reasoning_effort": settings.reasoning_effort or None,
        "tools": [{"type": "function", "function": function_of(tool)} for tool in request.tools] or None,
        "logprobs": request.logprobs or None,
        "top_logprobs": TOP_LOGPROBS if request.logprobs else None,
    }


def _reply(answer: Body) -> Reply:
    choice, usage = answer["choices"][0], answer.get("usage") or {}
    ended = finish_reason(choice.get("finish_reason"))
    message = choice["message"] if ended == "stop" else choice.get("message") or {}
    text = codecs.text_of(message.get("content") or message.get("refusal"))
    calls = ToolCall.load_all(message.get("tool_calls"))
    read = count(usage, "prompt_tokens")
    return Reply(
        text=with_calls(text, [(each.name, each.arguments) for each in calls]),
        tool_calls=calls,
        finish_reason="refusal" if message.get("refusal") else ended,
        reasoning=str(message.get("reasoning") or message.get("reasoning_content") or ""),
        input_tokens=read,
        output_tokens=_written(usage, read),
        cost=billed(usage),
        tokens=tuple(map(token, (choice.get("logprobs") or {}).get("content") or ())),
        cached=(
            count(usage, "prompt_tokens_details", "cached_tokens") or count(usage, "prompt_cache_hit_tokens"),
            count(usage, "prompt_tokens_details", "cache_write_tokens") or count(usage, "cache_write_tokens"),
        ),
    )


def _written(usage: Body, read: int) -> int:
    """The tokens that are billed as output. Some providers count reasoning apart, which their total shows."""
    said = count(usage, "completion_tokens")
    thought = count(usage, "completion_tokens_details", "reasoning_tokens") or count(usage, "reasoning_tokens")
    return max(said + (thought if thought > said else 0), count(usage, "total_tokens") - read if read else 0)


def token(entry: Body) -> Token:
    top = sorted((float(other["logprob"]) for other in entry.get("top_logprobs") or ()), reverse=True)
    return Token(entry["token"], float(entry["logprob"]), tuple(top))


def _joined(chunks: Sequence[Body]) -> Body:
    choices = [choice for chunk in chunks for choice in chunk.get("choices") or () if not choice.get("index")]
    deltas = [choice.get("delta") or {} for choice in choices]
    calls: dict[object, Body] = {}
    for piece in (piece for delta in deltas for piece in delta.get("tool_calls") or ()):
        call = calls.setdefault(piece.get("index", piece.get("id")), {"name": "", "arguments": ""})
        call |= {name: value for name, value in piece.items() if value and name != "function"}
        call |= {name: call[name] + ((piece.get("function") or {}).get(name) or "") for name in ("name", "arguments")}
    texts = {name: "".join(codecs.text_of(delta.get(name)) for delta in deltas) for name in _TEXTS}
    choice = {
        "message": {**texts, "tool_calls": list(calls.values())},
        "logprobs": {"content": [e for each in choices for e in (each.get("logprobs") or {}).get("content") or ()]},
        "finish_reason": last_of(choices, "finish_reason"),
    }
    return {"choices": [choice], "usage": next((each["usage"] for each in reversed(chunks) if each.get("usage")), None)}


CHAT = Protocol(
    "chat", "/chat/completions", _body, _reply, _joined, {"stream": True, "stream_options": {"include_usage": True}}
)
