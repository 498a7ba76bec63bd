"""The blocking half of a local model: turns requests into rows, and finished rows into replies."""

import re
from collections.abc import Mapping
from dataclasses import replace

import torch
from jinja2 import TemplateError

from workbench.core.asking import Request
from workbench.core.records import Reply, digest
from workbench.core.settings import ModelSettings
from workbench.models.local.decoding import Row
from workbench.models.local.loading import prompt_ids, split_reasoning
from workbench.models.local.tuning import start

DEFAULT_MAX_TOKENS, _ROOM_TO_THINK = 256, 8_192
_THINKS = re.compile(r"<think>|\[THINK\]|<\|channel\|>|enable_thinking")


class Engine:
    def __init__(self, settings: ModelSettings, seed: int) -> None:
        self._settings = settings
        self._seed = seed
        self._loaded, self._batch = start(settings.name)
        self._options = {"reasoning_effort": settings.reasoning_effort} if settings.reasoning_effort else {}
        self._options |= settings.extra_body.get("chat_template_kwargs") or {}
        self._rows: dict[int, Row] = {}

    @torch.inference_mode()
    def step(self, requests: Mapping[int, Request]) -> dict[int, Reply]:
        """Works on the numbered requests, forgets any others, and gives the replies that are now complete."""
        begun = {number: self._rows.get(number) or self._begin(request) for number, request in requests.items()}
        replies = {number: each for number, each in begun.items() if isinstance(each, Reply)}
        self._rows = {number: each for number, each in begun.items() if isinstance(each, Row)}
        if self._rows:
            self._batch.step(list(self._rows.values()))
        return replies | {number: self._reply(row) for number, row in self._rows.items() if row.finish_reason}

    def _reply(self, row: Row) -> Reply:
        reply = row.reply()
        reasoning, text = split_reasoning(reply.text, self._loaded.decode(row.prompt[-4:]))
        sent = {"max_tokens": row.limit, "temperature": row.temperature, "chat_template_kwargs": self._options}
        return replace(reply, text=text, reasoning=reasoning, sent=sent)

    def _begin(self, request: Request) -> Row | Reply:
        loaded, settings = self._loaded, self._settings
        if request.tools and "tool" not in str(loaded.tokenizer.chat_template):
            return _rejected("The model has no chat template that can show it tools.")
        try:
            prompt = prompt_ids(loaded, settings.system, request.messages, request.tools, self._options)
        except (TemplateError, TypeError, ValueError) as error:
            return _rejected(f"The model's chat template refused the conversation: {error}")
        thinks = self._options.get("enable_thinking", True) and _THINKS.search(str(loaded.tokenizer.chat_template))
        limit = settings.max_tokens or (_ROOM_TO_THINK if thinks else DEFAULT_MAX_TOKENS)
        if window := loaded.window:
            if len(prompt) >= window:
                return _rejected(f"The prompt has {len(prompt):,} tokens, and the context window holds {window:,}.")
            limit = min(limit, window - len(prompt))
        seed = int(digest(self._seed, prompt, request.repeat), 16)
        return Row(loaded, prompt, limit, settings.temperature or 0.0, seed, request.logprobs)


def _rejected(reason: str) -> Reply:
    return Reply("", finish_reason="rejected", reasoning=reason, cost=0.0)
