"""The OpenAI chat protocol, which most servers also speak."""

from typing import Any

import openai

from workbench.core.asking import Request
from workbench.core.messages import as_openai
from workbench.core.records import Reply, Token
from workbench.models.served import ServedModel, tool_calls_as_text

_FINISH = {"length": "length", "content_filter": "refusal"}


class OpenAIModel(ServedModel):
    sdk = openai
    client_name = "AsyncOpenAI"
    path = "/chat/completions"

    def body(self, request: Request) -> dict[str, Any]:
        settings = self.settings
        # OpenAI's reasoning models need the new name, and several other servers silently ignore it.
        limit = "max_tokens" if settings.base_urls else "max_completion_tokens"
        return {
            "model": settings.name,
            "messages": as_openai(request.messages, settings.system),
            limit: settings.max_tokens,
            "temperature": settings.temperature,
            "reasoning_effort": settings.reasoning_effort,
            "tools": [{"type": "function", "function": tool} for tool in request.tools] or None,
            "logprobs": request.logprobs or None,
            "top_logprobs": 5 if request.logprobs else None,
        }

    def reply(self, answer: dict[str, Any]) -> Reply:
        choice = answer["choices"][0]
        message, usage = choice["message"], answer.get("usage") or {}
        if choice.get("finish_reason") == "error":
            raise ValueError("a proxy reported the model's error as a choice")
        text = message.get("content") or message.get("refusal") or ""
        if isinstance(text, list):
            text = "".join(part.get("text", "") for part in text)
        if calls := message.get("tool_calls"):
            text = tool_calls_as_text([(call["function"]["name"], call["function"]["arguments"]) for call in calls])
        return Reply(
            text=str(text),
            finish_reason="refusal" if message.get("refusal") else _FINISH.get(choice.get("finish_reason"), "stop"),
            reasoning=str(message.get("reasoning") or message.get("reasoning_content") or ""),
            input_tokens=int(usage.get("prompt_tokens") or 0),
            output_tokens=int(usage.get("completion_tokens") or 0),
            tokens=tuple(map(_token, (choice.get("logprobs") or {}).get("content") or ())),
        )


def _token(entry: dict[str, Any]) -> Token:
    top = sorted((float(other["logprob"]) for other in entry.get("top_logprobs") or ()), reverse=True)
    return Token(entry["token"], float(entry["logprob"]), tuple(top))
