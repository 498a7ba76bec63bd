"""The OpenAI chat protocol, which most servers also speak."""

from workbench.core import codecs
from workbench.core.asking import Request
from workbench.core.codecs.turns import function_of
from workbench.core.messages import ToolCall
from workbench.core.records import Reply, Token, is_number
from workbench.core.settings import ModelSettings
from workbench.models.providers.protocol import Body, Protocol, count, finish_reason, with_calls

TOP_LOGPROBS = 5


def _body(settings: ModelSettings, request: Request) -> Body:
    # OpenAI's reasoning models need the new name, and several other servers silently ignore it.
    limit = "max_tokens" if settings.base_urls else "max_completion_tokens"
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
        cost=usage["cost"] if is_number(usage.get("cost")) and usage["cost"] >= 0 else None,
        tokens=tuple(map(token, (choice.get("logprobs") or {}).get("content") or ())),
        cached=(count(usage, "prompt_tokens_details", "cached_tokens") or count(usage, "prompt_cache_hit_tokens"), 0),
    )


def _written(usage: Body, read: int) -> int:
    """The tokens that are billed as output. Some providers count reasoning apart, which their total shows."""
    said = count(usage, "completion_tokens")
    thought = count(usage, "completion_tokens_details", "reasoning_tokens") or count(usage, "reasoning_tokens")
    return max(said + (thought if thought > said else 0), count(usage, "total_tokens") - read if read else 0)


def token(entry: Body) -> Token:
    top = sorted((float(other["logprob"]) for other in entry.get("top_logprobs") or ()), reverse=True)
    return Token(entry["token"], float(entry["logprob"]), tuple(top))


CHAT = Protocol("chat", "/chat/completions", _body, _reply)
